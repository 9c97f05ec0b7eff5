"""Other people's files, one module to a format."""
