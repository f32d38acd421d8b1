"""The point cloud in a scene: finding the floor, recording and playing back."""
