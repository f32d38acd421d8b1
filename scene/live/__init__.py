"""The live session, which joins a capture to the scene."""
