"""SoccerDB's networks on clips: SlowFast, Non-local I3D, MRTS and the highlight detectors."""
