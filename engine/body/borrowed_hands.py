"""One person from two sources: the body from one and the hands from another."""

from dataclasses import replace
from typing import Final

import numpy as np

from ..maths import quaternions
from .names import BODY_JOINT_COUNT, JOINTS
from .poses import Poses
from .skeleton import joints

_FINGER_JOINTS: Final = slice(BODY_JOINT_COUNT, None)
_WRIST_OF_FINGER: Final = joints("Hand")[
    [int(name.startswith("Right")) for name in JOINTS[_FINGER_JOINTS]]
]


def with_hands_of(body: Poses, gloves: Poses) -> Poses:
    """The gloves' fingers on the body's wrists. Both have the same leading shape.

    The wrists stay the body's, since gloves share no heading with the sensor.
    """
    in_hand = quaternions.multiply(
        quaternions.inverse(gloves.rotations[..., _WRIST_OF_FINGER, :]),
        gloves.rotations[..., _FINGER_JOINTS, :],
    )
    rotations, confidence = np.array(body.rotations), np.array(body.confidence)
    wrists = rotations[..., _WRIST_OF_FINGER, :]
    rotations[..., _FINGER_JOINTS, :] = quaternions.multiply(wrists, in_hand)
    confidence[..., _FINGER_JOINTS] = gloves.confidence[..., _FINGER_JOINTS]
    return replace(body, rotations=rotations, confidence=confidence)
