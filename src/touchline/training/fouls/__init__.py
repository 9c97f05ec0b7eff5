"""Multi-view foul models in VARS's form: an encoder, pooling over views, and a head a task."""
