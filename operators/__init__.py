"""Thin verbs: check, call the scene, report."""
