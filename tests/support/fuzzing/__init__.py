"""Damaging inputs, under a cap on memory."""
