"""Players, ball and goal: detection, tracks, teams, and pictures of them."""
