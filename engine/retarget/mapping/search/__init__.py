"""Finding each part of a body in a rig's shape and skin."""
