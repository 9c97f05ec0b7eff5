"""The review room: a local web app over the public API."""
