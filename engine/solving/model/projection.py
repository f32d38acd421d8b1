"""Moving joints onto constant bone lengths, each as far as it is likely to be wrong."""

from typing import Final

import numpy as np

from ...arrays import Floats
from ...maths.vectors import TINY, length
from ..sensing.landmarks import BONES, LANDMARK_COUNT, RIGHT_HIP

_DISTINCT: Final = np.delete(np.arange(LANDMARK_COUNT), RIGHT_HIP)
_BONES: Final = BONES[_DISTINCT]
_STEPS: Final = 3
_GIVE_M2: Final = 1e-9 * np.eye(len(_DISTINCT))  # keeps coincident joints solvable


def onto_bone_lengths(points: Floats, lengths_m: Floats, covariance: Floats) -> Floats:
    """(n, landmarks, 3), (n, landmarks) and (n, landmarks, landmarks). No variance, no move.

    Each step is the likeliest move that makes every length right to first order. Bones are only
    pushed and pulled along themselves, so a straight limb that is too long does not buckle.
    """
    lengths_m = lengths_m[:, _DISTINCT]
    moves = covariance @ _BONES.T
    coupling = _BONES @ moves
    for _ in range(_STEPS):
        bones = _BONES @ points
        now = length(bones)
        ways = bones / (now + TINY)[..., None]
        system = coupling * (ways @ ways.swapaxes(1, 2).copy()) + _GIVE_M2
        points = points + moves @ (ways * np.linalg.solve(system, (lengths_m - now)[..., None]))
    return points
