"""The default event model: features that are cheap on a laptop, and a small network over time."""
