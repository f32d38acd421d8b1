"""The stages of the refiner, which know the whole take."""
