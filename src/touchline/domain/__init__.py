"""Values in football's own words. Nothing here reads, writes or runs a model."""
