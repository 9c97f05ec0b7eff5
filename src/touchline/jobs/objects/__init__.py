"""Players, the ball and goals: finding and following them, and their detectors."""
