"""A performer's measurements: what the solvers learn by themselves and a profile stores."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Final

import numpy as np

from ..arrays import Floats
from ..body.frames import Bodies
from ..body.kinect_joints import kinect_joints
from ..body.skeleton import MEAN_OFFSETS, height_m, joints
from ..errors import InputError
from ..maths.vectors import length

LEARNING_SECONDS: Final = 4.0

_SEGMENTS: Final = {
    "upper_arm": ("Shoulder", "Elbow", "ForeArm"),
    "forearm": ("Elbow", "Wrist", "Hand"),
    "thigh": ("Hip", "Knee", "Leg"),
    "shin": ("Knee", "Ankle", "Foot"),
}
_MEAN_LENGTHS_M: Final = np.array([0.29, 0.25, 0.43, 0.41])


@dataclass(frozen=True, eq=False)
class BodyShape:
    lengths_m: Floats = field(default_factory=_MEAN_LENGTHS_M.copy)

    @property
    def offsets(self) -> Floats:
        """The rest skeleton."""
        offsets = MEAN_OFFSETS.copy()
        for scale, (*_, kind) in zip(
            self.lengths_m / _MEAN_LENGTHS_M, _SEGMENTS.values(), strict=True
        ):
            offsets[joints(kind)] *= scale
        offsets[0, 2] += (self.lengths_m - _MEAN_LENGTHS_M)[2:].sum()
        return offsets

    @property
    def height_m(self) -> float:
        return float(height_m(self.offsets))

    def stored(self) -> dict[str, dict[str, float]]:
        """Plain values by name, for JSON."""
        return {"lengths_m": dict(zip(_SEGMENTS, self.lengths_m.tolist(), strict=True))}

    @staticmethod
    def from_stored(stored: object) -> "BodyShape":
        if not isinstance(stored, dict) or not isinstance(stored.get("lengths_m"), dict):
            raise InputError("The body measurements are missing. Measure the performer again.")
        return BodyShape(np.array([float(stored["lengths_m"][name]) for name in _SEGMENTS]))


def measure_shape(bodies: Bodies) -> BodyShape:
    """Segment lengths from one person's rows in world space, whatever they do."""
    points = bodies["positions"].astype(float)
    lengths = _MEAN_LENGTHS_M.copy()
    for index, (start, end, _) in enumerate(_SEGMENTS.values()):
        seen = length(points[:, kinect_joints(start)] - points[:, kinect_joints(end)])
        if (seen > 0.1).any():
            lengths[index] = np.median(seen[seen > 0.1])
    return BodyShape(lengths)


def opening_shape(times: Floats, bodies: Bodies) -> BodyShape:
    """What the live solver knows once it has finished learning."""
    return measure_shape(bodies[times <= times[0] + LEARNING_SECONDS])


def mean_shape(shapes: Sequence[BodyShape]) -> BodyShape:
    return BodyShape(np.mean([shape.lengths_m for shape in shapes], axis=0))
