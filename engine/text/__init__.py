"""Text files as people and their programs save them: encodings, tables and edited JSON."""
