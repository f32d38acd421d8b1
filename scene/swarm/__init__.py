"""The swarm in the scene: shown by geometry nodes, flown live, and baked."""
