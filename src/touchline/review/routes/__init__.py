"""The HTTP API. Each route is a thin call of the Python API."""
