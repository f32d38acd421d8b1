"""Evidence of which way a person faces, and of which limbs the sensor has mixed up.

The sensor takes everyone to face it, so from behind it calls the left side right. A heading
is the turn about Z away from facing -Y. Level directions are complex numbers, x + iy.
"""

from typing import Final

import numpy as np
from numpy.typing import NDArray

from ...arrays import Floats
from ...body.kinect_joints import kinect_joints
from ...maths.vectors import TINY, Z_AXIS, dot, length, unit_or_zero, without_part_along
from ..model.curves import clamp, ease
from .landmarks import or_zero
from .sighting import Sighting

Level = NDArray[np.complex128]

# The sensor tends to lose people whose back is turned. After this long, they come back facing it.
BRIEF_ABSENCE_SECONDS: Final = 1.5

_PAIRS: Final = kinect_joints("Shoulder", "Hip", "Elbow", "Knee", "Wrist", "Ankle")
_SHOULDERS, _HIPS, _KNEES, _WRISTS, _ANKLES = (
    kinect_joints(kind) for kind in ("Shoulder", "Hip", "Knee", "Wrist", "Ankle")
)
_XY: Final = np.array([1, 1j, 0])
_SHOULDERS_AND_HIPS_SAY: Final = np.array([0.65, 0.35])
_USUAL_WIDTHS_M: Final = np.array([0.3, 0.14])
_COLLAPSED_SHARE: Final = (0.35, 0.8)
_ON_THE_SIDE_SINE: Final = (0.6, 0.85)  # of the slope of the line from right to left

# A limb pair changes sides when two of three votes say so: no vote outweighs the other two.
_LABEL_VOTE: Final = 1.0
_CONTINUITY_VOTE: Final = 2.0
_UNCROSSED_VOTE: Final = 2.5
_CLEAR_CONTINUITY_M2: Final = 0.02
_CLEARLY_UNCROSSED_M: Final = 0.1

_BENT_KNEE_M: Final = (0.03, 0.08)
_REACHING_HAND_M: Final = (0.25, 0.4)
_FACE_SAYS: Final = 3.0


def level(vectors: Floats) -> Level:
    return vectors @ _XY


def pair_spans(sighting: Sighting) -> Floats:
    """(n, 6, 3) from right to left: shoulders, hips, elbows, knees, wrists, ankles; else zero."""
    pairs = sighting.joints[:, _PAIRS]
    spans = or_zero(pairs[:, 0::2] - pairs[:, 1::2])
    trunk = or_zero(pairs[:, 0] + pairs[:, 1] - pairs[:, 2] - pairs[:, 3])
    return stood_up(spans, spans[:, 0] + spans[:, 1], trunk)


def stood_up(vectors: Floats, leftward: Floats, trunk: Floats) -> Floats:
    """(n, k, 3) as they would be if whoever lies on their side stood up.

    Seen from above, such a person has no left and right, and so no heading.
    """
    slope = np.abs(leftward[:, 2]) / (length(leftward) + TINY)
    share = ease(slope, *_ON_THE_SIDE_SINE)
    if not share.any():
        return vectors
    up = unit_or_zero(without_part_along(trunk, unit_or_zero(leftward)))[:, None]
    # The shortest arc from `up` to Z is a reflection across their sum, and one across Z.
    halfway = unit_or_zero(up + Z_AXIS)
    turned = (vectors - 2 * dot(vectors, halfway)[..., None] * halfway) * (1.0, 1.0, -1.0)
    return vectors + share[:, None, None] * (turned - vectors)


def doubled_heading(spans: Floats) -> Level:
    """(n,) twice the heading, which a swap leaves alone. Its size, 0 to 1, is how sure it is."""
    across = level(spans[:, :2])
    width = np.abs(across) + TINY
    sure = _SHOULDERS_AND_HIPS_SAY * ease(width / _USUAL_WIDTHS_M, *_COLLAPSED_SHARE)
    return (sure * (across / width) ** 2).sum(axis=1)


def side_votes(spans: Floats, spans_before: Floats, heading: Floats) -> tuple[Floats, Floats]:
    """Votes for leaving the labels as they are.

    Returns (n, 4) for shoulders, hips, arms and legs by where they lie, and (n, 2) for arms and
    legs by how well they follow on from `spans_before`.
    """
    leftward = (level(spans[:, :4]) * np.exp(-1j * heading)[:, None]).real
    labels = np.where(leftward[:, :2] < 0, -_LABEL_VOTE, _LABEL_VOTE)
    leftward[:, 2:] = labels + _UNCROSSED_VOTE * clamp(
        leftward[:, 2:] / _CLEARLY_UNCROSSED_M, -1.0, 1.0
    )
    alike = np.einsum("nji,nji->nj", spans[:, 2:], spans_before[:, 2:])
    continuity = clamp((alike[:, :2] + alike[:, 2:]) / _CLEAR_CONTINUITY_M2, -1.0, 1.0)
    return leftward, _CONTINUITY_VOTE * continuity


def towards_sensor(sighting: Sighting, sensor: Floats) -> Level:
    """(n,) unit directions, or zero where no hip is seen."""
    way = level(or_zero(sensor - sighting.joints[:, _HIPS]).sum(axis=1))
    return way / (np.abs(way) + TINY)


def forward_evidence(sighting: Sighting, to_sensor: Level) -> Level:
    """(n,) where the front is by bent knees, reaching hands and a face, whatever the labels say."""
    joints, tracked = sighting.joints, sighting.tracked
    knees = level(or_zero(joints[:, _KNEES] - (joints[:, _HIPS] + joints[:, _ANKLES]) / 2))
    hands = level(or_zero(joints[:, _WRISTS] - joints[:, _SHOULDERS]))
    evidence = _FACE_SAYS * to_sensor * sighting.head_rotation.any(axis=1)
    for ways, seen, clear_m in (
        (knees, tracked[:, _KNEES] & tracked[:, _ANKLES], _BENT_KNEE_M),
        (hands, tracked[:, _WRISTS], _REACHING_HAND_M),
    ):
        size = np.abs(ways) + TINY
        evidence += (seen * ease(size, *clear_m) * ways / size).mean(axis=1)
    return evidence


def along_forward(ways: Level, heading: Floats) -> Floats:
    return -(ways * np.exp(-1j * heading)).imag
