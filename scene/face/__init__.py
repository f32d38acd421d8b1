"""Shape keys that follow the performer's face."""
