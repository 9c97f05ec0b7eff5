"""Training detectors: the small one that is bundled, and the two of the SoccerDB paper."""
