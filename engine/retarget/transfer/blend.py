"""Weighted sums of rotations, which in most rigs only pick one each."""

from typing import Final

import numpy as np

from ...arrays import Floats
from ...maths.vectors import unit_or_zero

_LEAST_WEIGHT: Final = 1e-6


class Blend:
    def __init__(self, weights: Floats) -> None:
        """`weights` are (characters, results, terms)."""
        characters, count, terms = weights.shape
        self._weights = weights
        self.mixes = bool(((np.abs(weights) > _LEAST_WEIGHT).sum(axis=2) > 1).any())
        self._picks = (weights.argmax(axis=2) + terms * np.arange(characters)[:, None]).ravel()
        self._all_terms, self._results = characters * terms, count

    def of(self, rotations: Floats) -> Floats:
        """(poses, terms, 4) to (poses, results, 4). To mix well, the terms' signs must agree."""
        if self.mixes:
            return unit_or_zero(self._weights @ rotations)
        picked = rotations.reshape(-1, self._all_terms, 4).take(self._picks, 1)
        return picked.reshape(len(rotations), self._results, 4)
