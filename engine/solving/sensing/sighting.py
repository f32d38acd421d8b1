"""What the sensor reported, in the form that the solvers work on."""

from dataclasses import dataclass
from typing import Final

import numpy as np

from ...arrays import Bools, Floats
from ...body.frames import Bodies
from ...body.kinect_joints import KINECT_JOINT_COUNT, KINECT_OTHER_SIDE, JointState, kinect_joints
from .landmarks import KINECT_JOINT, LIMB_ENDS

_GROUPS: Final = (
    ("Shoulder",),
    ("Hip",),
    ("Elbow", "Wrist", "Hand", "HandTip", "Thumb"),
    ("Knee", "Ankle", "Foot"),
)
_IN_ORDER: Final = np.arange(KINECT_JOINT_COUNT)
_GROUP_OF: Final = sum(
    group * np.isin(_IN_ORDER, kinect_joints(*kinds)) for group, kinds in enumerate(_GROUPS)
)
_FEET: Final = kinect_joints("Foot")
_SHOULDERS: Final = kinect_joints("Shoulder")
_CHEST: Final = int(kinect_joints("SpineShoulder")[0])
_TRACKED: Final = int(JointState.TRACKED)
_NOT_TRACKED: Final = int(JointState.NOT_TRACKED)


@dataclass(frozen=True, eq=False)
class Sighting:
    joints: Floats  # (n, 25, 3) in world space; NaN where absent or not tracked
    tracked: Bools  # (n, 25) seen, not inferred
    head_rotation: Floats  # (n, 4) in world space; all zeros with no face

    @staticmethod
    def of(bodies: Bodies) -> "Sighting":
        joints, states = bodies["positions"].astype(np.float64), bodies["states"]
        absent = (states == _NOT_TRACKED) | ~np.isfinite(joints).all(axis=-1)
        joints[absent] = np.nan
        head_rotation = bodies["head_rotation"].astype(np.float64)
        head_rotation[~np.isfinite(head_rotation).all(axis=-1)] = 0
        tracked = (states == _TRACKED) & ~absent
        if np.count_nonzero(no_chest := absent[:, _CHEST]):
            joints[no_chest, _CHEST] = joints[no_chest][:, _SHOULDERS].mean(axis=1)
            tracked[no_chest, _CHEST] = tracked[no_chest][:, _SHOULDERS].all(axis=1)
        return Sighting(joints, tracked, head_rotation)

    def with_sides_swapped(self, swapped: Bools) -> "Sighting":
        """`swapped` is (n, 4): shoulders, hips, arms, legs."""
        if not swapped.any():
            return self
        rows = np.arange(len(swapped))[:, None]
        order = np.where(swapped[:, _GROUP_OF], KINECT_OTHER_SIDE, _IN_ORDER)
        joints = self.joints[rows, order]
        # Seen from behind, the sensor invents toes that point at it.
        joints[rows[swapped[:, 1]], _FEET] = np.nan
        return Sighting(joints, self.tracked[rows, order], self.head_rotation)

    def without(self, landmarks: Bools) -> "Sighting":
        """With no wrist or ankle where (n, landmarks) says so, and thus no hand or foot."""
        ends = landmarks[:, LIMB_ENDS]
        if not ends.any():
            return self
        joints = self.joints.copy()
        rows, limbs = ends.nonzero()
        joints[rows, KINECT_JOINT[LIMB_ENDS][limbs]] = np.nan
        return Sighting(joints, self.tracked, self.head_rotation)
