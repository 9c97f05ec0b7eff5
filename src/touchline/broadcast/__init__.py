"""Reads a broadcast's editing: shots from pictures, then events and replays from shots."""
