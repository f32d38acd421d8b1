"""Going live: the session, its timer, the sensor, the floor and the performers."""
