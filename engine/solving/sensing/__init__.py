"""What the sensor reported, and how far each part of it can be believed."""
