"""Armatures: opening them, reading them and keeping their mapping."""
