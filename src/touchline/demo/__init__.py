"""A generated match whose events, shots and boxes are known: for the demo, and for tests."""

from touchline.demo.match import GeneratedMatch

__all__ = ["GeneratedMatch"]
