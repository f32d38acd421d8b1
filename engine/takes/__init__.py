"""The take: an append-only file of what the sources said."""
