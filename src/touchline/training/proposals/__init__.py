"""BMN: where events start and end, from a recognition model's features."""
