"""The panels of takes: the list, baking, exports and the report."""
