"""Running SlowFast, Non-local I3D and MRTS on clips."""
