"""Results as text for people, one module to a kind of result."""
