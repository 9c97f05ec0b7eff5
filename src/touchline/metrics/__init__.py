"""The papers' and the challenges' scores."""
