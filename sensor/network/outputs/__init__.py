"""Sending the people in view to other programs."""
