"""Touchline: a video assistant for football."""
