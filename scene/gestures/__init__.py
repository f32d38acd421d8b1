"""Gestures in Blender: setting them from a character, watching for them, and their effects."""
