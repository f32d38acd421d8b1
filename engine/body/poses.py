"""Poses of the unified skeleton: the one type that everything after tracking sees."""

from collections.abc import Sequence
from dataclasses import dataclass, fields
from typing import Any, Final

import numpy as np

from ..arrays import Codes, Floats
from ..maths import quaternions
from .kinect_joints import FaceProperty
from .skeleton import JOINT_COUNT, LINEAGE, MEAN_OFFSETS, PARENTS

_PARENT_OR_SELF: Final = np.maximum(PARENTS, 0)
_FACE_VALUES: Final = len(FaceProperty)
_LEVELS: Final = [
    np.flatnonzero(LINEAGE.sum(axis=1) == depth)
    for depth in range(2, int(LINEAGE.sum(1).max()) + 1)
]


@dataclass(frozen=True, eq=False)
class Poses:
    """Any number of poses. The leading axes (...) are none, people or frames."""

    root: Floats  # (..., 3) the hips, in world space
    rotations: Floats  # (..., joints, 4) in world space, away from the T-pose
    offsets: Floats  # (..., joints, 3) the rest skeleton, laid out as MEAN_OFFSETS
    confidence: Floats  # (..., joints) 0 to 1
    contacts: Floats  # (..., 2, 2) 0 to 1; left and right foot, by heel and toe
    hand_states: Codes  # (..., 2) HandState; left, right
    hand_confidence: Floats  # (..., 2) 0 to 1
    lean: Floats  # (..., 2) to the right, forward; -1 to 1
    clipped_edges: Codes  # (...) ClippedEdge
    face: Floats  # (..., 8) by FaceProperty; 0 no or unknown, 0.5 maybe, 1 yes

    @staticmethod
    def of(
        root: Floats,
        rotations: Floats,
        offsets: Floats = MEAN_OFFSETS,
        confidence: Floats | None = None,
        contacts: Floats | None = None,
    ) -> "Poses":
        """With no hand states, lean or face; unless given, fully confident and with no contacts."""
        shape = root.shape[:-1]
        if offsets.shape[:-2] != shape:
            offsets = np.broadcast_to(offsets, (*shape, JOINT_COUNT, 3))
        return Poses(
            root=root,
            rotations=rotations,
            offsets=offsets,
            confidence=np.ones((*shape, JOINT_COUNT)) if confidence is None else confidence,
            contacts=np.zeros((*shape, 2, 2)) if contacts is None else contacts,
            hand_states=np.zeros((*shape, 2), np.uint8),
            hand_confidence=np.zeros((*shape, 2)),
            lean=np.zeros((*shape, 2)),
            clipped_edges=np.zeros(shape, np.uint8),
            face=np.zeros((*shape, _FACE_VALUES)),
        )

    @staticmethod
    def at_rest(*shape: int, offsets: Floats = MEAN_OFFSETS) -> "Poses":
        root = np.broadcast_to(offsets[..., 0, :], (*shape, 3)).copy()
        return Poses.of(root, quaternions.identity(*shape, JOINT_COUNT), offsets)

    @staticmethod
    def joined(parts: Sequence["Poses"]) -> "Poses":
        """End to end along the first axis."""
        return Poses(*(np.concatenate([getattr(part, name) for part in parts]) for name in _FIELDS))

    def __len__(self) -> int:
        return len(self.root)

    def __getitem__(self, index: Any) -> "Poses":
        return Poses(*(getattr(self, name)[index] for name in _FIELDS))

    def overwrite(self, index: Any, poses: "Poses") -> None:
        """In place. The rest skeleton stays, so that a long take can share one."""
        for name in _FIELDS:
            if name != "offsets":
                getattr(self, name)[index] = getattr(poses, name)

    def positions(self) -> Floats:
        """(..., joints, 3) in world space."""
        bones = quaternions.rotate(self.rotations[..., _PARENT_OR_SELF, :], self.offsets)
        bones[..., 0, :] = self.root
        return LINEAGE @ bones


_FIELDS: Final = tuple(field.name for field in fields(Poses))


def local_from_world(rotations: Floats) -> Floats:
    """(..., joints, 4) in world space to each joint's rotation within its parent."""
    parents = quaternions.inverse(rotations[..., _PARENT_OR_SELF, :])
    parents[..., 0, :] = quaternions.IDENTITY
    return quaternions.multiply(parents, rotations)


def world_from_local(rotations: Floats) -> Floats:
    world = rotations.copy()
    for level in _LEVELS:
        world[..., level, :] = quaternions.multiply(
            world[..., PARENTS[level], :], rotations[..., level, :]
        )
    return world
