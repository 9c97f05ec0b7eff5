"""Sounds that may point to something worth a look. They are cues, never events."""

from touchline.cues.listener import find_cues

__all__ = ["find_cues"]
