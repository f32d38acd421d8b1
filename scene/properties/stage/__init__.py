"""What is stored of the stage: tools, gestures, the swarm and the augmented view."""
