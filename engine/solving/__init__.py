"""The live solver and the refiner, which fit one body model to joint positions."""
