"""Events from the play itself: the light default model, and SoccerDB's video models."""
