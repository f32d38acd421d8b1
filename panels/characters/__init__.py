"""The panels of characters and their mappings."""
