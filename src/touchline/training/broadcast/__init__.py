"""Trains the model that reads events and replays from a broadcast's editing."""
