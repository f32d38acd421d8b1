"""The two descriptions of a person: the sensor's joints and the unified skeleton."""
