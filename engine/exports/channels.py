"""What a pose holds beside its joints, under the names that every export gives it."""

from typing import Final

import numpy as np

from ..arrays import Floats
from ..body.kinect_joints import ClippedEdge, FaceProperty
from ..body.motion import Motion
from ..body.poses import Poses
from .sampling import export_frames
from .settings import ExportSettings

CHANNELS: Final = (
    "hand_left",
    "hand_right",
    "hand_left_confidence",
    "hand_right_confidence",
    "lean_right",
    "lean_forward",
    *(f"clipped_{str(edge.name).lower()}" for edge in ClippedEdge),
    *(f"face_{value.name.lower()}" for value in FaceProperty),
    *(f"contact_{side}_{part}" for side in ("left", "right") for part in ("heel", "toe")),
)
# Codes and flags, between whose values nothing may be blended.
STEPPED_CHANNELS: Final = frozenset(
    name
    for name in CHANNELS
    if name in ("hand_left", "hand_right") or name.startswith(("clipped_", "face_"))
)


def channel_values(poses: Poses) -> Floats:
    """(frames, len(CHANNELS))."""
    clipped = (poses.clipped_edges[:, None] & np.array([int(edge) for edge in ClippedEdge])) > 0
    contacts = poses.contacts.reshape(len(poses), -1)
    return np.hstack(
        [poses.hand_states, poses.hand_confidence, poses.lean, clipped, poses.face, contacts]
    )


def sampled_channels(motion: Motion, settings: ExportSettings) -> Floats:
    """(frames, len(CHANNELS)) for a whole export."""
    return np.vstack([channel_values(poses) for poses in export_frames(motion, settings)])
