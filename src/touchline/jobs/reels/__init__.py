"""Highlight reels and clips, as video or as an edit."""
