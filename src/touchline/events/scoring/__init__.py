"""A model's or a file's answers, marked as in SoccerDB's tables."""
