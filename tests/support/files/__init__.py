"""Files of our own making, and other people's readers."""
