"""Another program's bones as our poses, by the same rules as a clip's."""

from typing import Final

import numpy as np

from ..arrays import Floats
from ..body.poses import Poses
from ..body.skeleton import JOINT_COUNT, PARENTS, leg_length_m
from ..clips.skeletal import motion_from_bones
from ..maths import quaternions
from ..maths.vectors import length
from ..retarget.rig import BoneMap, Rig
from ..retarget.tpose.axes import find_world_from_figure
from .wire_skeleton import BonePoses, WireSkeleton

_LEAST_BONE_M: Final = 1e-4  # a shorter bone is one that the sender's model lacks
_LEG_SEGMENT_M: Final = (0.01, 100.0)  # outside this, the stream does not hold true offsets
# Fitting takes milliseconds and some senders' bone lengths wobble, so it is not done every frame.
_REFIT_BEYOND_M: Final = 0.01
_FRAMES_BETWEEN_FITS: Final = 30


class PoseReader:
    """Follows one actor, whose size is learned from the stream."""

    def __init__(self, skeleton: WireSkeleton) -> None:
        self._skeleton = skeleton
        self._fitted: Floats | None = None
        self._frames_since_fit = 0

    def pose_of(self, local: BonePoses) -> Poses:
        """(bones, n) within their parents, the first in world space, to (1,) poses."""
        self._frames_since_fit += 1
        if self._fitted is None or (
            self._frames_since_fit >= _FRAMES_BETWEEN_FITS
            and np.abs(local.positions[1:] - self._fitted).max() > _REFIT_BEYOND_M
        ):
            self._fitted, self._frames_since_fit = local.positions[1:].copy(), 0
            self._fit(self._believable(local.positions))
        world = self._skeleton.world_rotations(local.rotations)
        rotations = quaternions.multiply(world[self.bones], self._unrotated)
        return Poses.of(local.positions[:1].copy(), rotations[None], self._offsets)

    def _believable(self, offsets: Floats) -> Floats:
        """Senders of rotations alone, such as gloves, get the mean body."""
        legs, (least, most) = length(offsets[self._skeleton.leg_bones]), _LEG_SEGMENT_M
        if ((least < legs) & (legs < most)).all():
            return offsets
        return self._skeleton.in_parents(Poses.at_rest()).positions

    def _fit(self, offsets: Floats) -> None:
        skeleton, count = self._skeleton, len(offsets)
        world_from_bone = np.tile(np.eye(4), (count, 1, 1))
        heads = world_from_bone[:, :3, 3] = skeleton.rest_positions(offsets)
        everywhere, nowhere = np.ones(count, bool), np.zeros(count)
        rig = Rig(skeleton.names, skeleton.parents, world_from_bone, heads, everywhere, nowhere)
        lacking = {skeleton.names[bone] for bone in range(1, count) if _is_void(offsets[bone])}
        bone_map = BoneMap({j: b for j, b in skeleton.bone_of_joint.items() if b not in lacking})
        turns = quaternions.identity(1, count)
        rest = motion_from_bones(rig, bone_map, np.zeros(1), heads[None], turns).poses[0]
        self.bones = bone_map.indices(rig)  # by joint: the bone that it turns with
        # A clip is turned to face our way and scaled to a human size. A stream keeps its own.
        world_from_figure = find_world_from_figure(rig, self.bones)
        self._unrotated = quaternions.multiply(world_from_figure, rest.rotations)
        leg_m = length(offsets[skeleton.leg_bones]).sum() / 2
        self._offsets = rest.offsets * leg_m / leg_length_m(rest.offsets)
        for joint in range(1, JOINT_COUNT):
            if self.bones[joint] < 0:
                self.bones[joint] = self.bones[PARENTS[joint]]


def _is_void(offset: Floats) -> bool:
    return bool(length(offset) < _LEAST_BONE_M)
