"""The parts of the soak: its source, its readings, and the three ways in which it wears."""
