"""Sockets and packets."""
