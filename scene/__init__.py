"""The only place where arrays meet Blender data."""
