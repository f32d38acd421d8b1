"""The rotations of each part of the body, within its limits."""
