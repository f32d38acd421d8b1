"""Choosing, mapping and adjusting characters."""
