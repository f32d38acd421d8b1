"""The Kinect v2, read in a child process so that its driver cannot take Blender down."""
