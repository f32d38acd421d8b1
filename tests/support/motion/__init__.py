"""Performers and poses whose truth a test knows."""
