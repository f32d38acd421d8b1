"""From sensor frames to people: floor, identity, modes and fingers."""
