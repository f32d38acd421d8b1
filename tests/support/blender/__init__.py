"""Sessions, stages and windows for tests that need Blender."""
