"""Exports from the scene, and the formats that Blender writes."""
