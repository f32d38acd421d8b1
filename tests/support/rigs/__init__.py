"""Skeletons and rigs to map and to drive."""
