"""What is done with takes: listing, baking, exporting and reporting."""
