"""Sockets that never block, come back by themselves and hold bounded memory."""
