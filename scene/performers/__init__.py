"""Performers in the live session: their measurements and profiles."""
