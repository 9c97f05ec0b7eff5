"""Events to and from other tools."""
