"""Starting one of our own modules in a child Python, from pip or from an installed extension."""
