"""The scene's list of takes."""
