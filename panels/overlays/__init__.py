"""Drawing into the viewport. Nothing here may touch the GPU until it is asked to draw."""
