"""The geometry of the augmented view: the matched lens, and the cut-out that hides things."""
