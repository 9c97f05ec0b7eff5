"""Running BMN, which finds where events start and end."""
