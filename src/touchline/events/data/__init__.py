"""Video with known events, from a data set or a project, cut into segments and split."""
