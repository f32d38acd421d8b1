"""Where frames come from: the Kinect, recordings, the simulator and the network."""
