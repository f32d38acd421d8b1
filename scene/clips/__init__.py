"""Actions and animation files as sources of motion."""
