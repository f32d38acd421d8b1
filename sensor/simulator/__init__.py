"""The simulator as a source of joints and images."""
