"""Fouls: incidents from events, their views on one clock, and a model's verdict on them."""
