"""Finding each part of the body among the bones."""
