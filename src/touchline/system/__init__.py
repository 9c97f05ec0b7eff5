"""What every job needs from the machine: safe outputs, progress and optional extras."""
