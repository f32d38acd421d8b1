"""Poses as their reflection would hold them."""

from typing import Final

import numpy as np

from ...body.hands import MIRROR_ROTATION
from ...body.kinect_joints import ClippedEdge, FaceProperty
from ...body.poses import Poses
from ...body.skeleton import OTHER_SIDE
from ...maths import quaternions
from ...maths.vectors import Z_AXIS, dot
from ..settings import FloorSettings

_FLIP_X: Final = np.array([-1.0, 1.0, 1.0])
_EYES: Final = [FaceProperty.LEFT_EYE_CLOSED, FaceProperty.RIGHT_EYE_CLOSED]
_LEFT, _RIGHT = ClippedEdge.LEFT.value, ClippedEdge.RIGHT.value


def mirrored(poses: Poses, floor: FloorSettings) -> Poses:
    """Reflected in the upright plane through the sensor's line of sight."""
    turn = floor.rotation[2]
    across = np.array([np.cos(turn), np.sin(turn), 0.0])
    rotations = poses.rotations[..., OTHER_SIDE, :] * MIRROR_ROTATION
    if turn:
        # Reflecting in x = 0 and then in the turned plane is a rotation by twice the turn.
        rotations = quaternions.multiply(quaternions.from_axis_angle(Z_AXIS, 2 * turn), rotations)
    face, edges = poses.face.copy(), poses.clipped_edges
    face[..., _EYES] = poses.face[..., _EYES[::-1]]
    one_side_clipped = ((edges & _LEFT) > 0) != ((edges & _RIGHT) > 0)
    return Poses(
        root=poses.root - 2 * dot(poses.root - floor.position, across)[..., None] * across,
        rotations=rotations,
        offsets=poses.offsets[..., OTHER_SIDE, :] * _FLIP_X,
        confidence=poses.confidence[..., OTHER_SIDE],
        contacts=poses.contacts[..., ::-1, :],
        hand_states=poses.hand_states[..., ::-1],
        hand_confidence=poses.hand_confidence[..., ::-1],
        lean=poses.lean * _FLIP_X[:2],
        clipped_edges=np.where(one_side_clipped, edges ^ (_LEFT | _RIGHT), edges).astype(np.uint8),
        face=face,
    )
