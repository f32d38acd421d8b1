"""Where the floor is, and so where the sensor stands in the world."""
