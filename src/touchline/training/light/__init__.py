"""Training the light event model."""
