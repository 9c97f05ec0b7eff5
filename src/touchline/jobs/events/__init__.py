"""The models that learn events from the play: their data, training, running and scoring."""
