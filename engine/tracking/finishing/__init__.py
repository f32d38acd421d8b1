"""What is added to solved poses: fingers, the body mode and mirroring."""
