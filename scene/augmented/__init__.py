"""The augmented view: the scene seen through the colour camera of the sensor, in the room."""
