"""A recording and its project: making, analysing and describing it."""
