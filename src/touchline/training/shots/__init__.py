"""Trains the shots model: wide or close from stills, and transitions from stills set moving."""
