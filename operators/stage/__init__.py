"""The stage: avatars, tools, gestures, the augmented view and the swarm."""
