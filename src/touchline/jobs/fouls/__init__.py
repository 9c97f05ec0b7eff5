"""Incidents: aligning, judging and sharing them, and foul models with their data."""
