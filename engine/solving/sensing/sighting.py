"""What the sensor reported, in the form that the solvers work on."""

from typing import Final, NamedTuple

import numpy as np

from ...arrays import Bools, Floats, all_of, any_of
from ...body.frames import Bodies
from ...body.kinect_joints import KINECT_JOINT_COUNT, KINECT_OTHER_SIDE, JointState, kinect_joints
from .landmarks import HIPS, KINECT_JOINT, LANDMARK_COUNT, LIMB_ENDS

INFERRED_TRUST: Final = 0.15  # in the direction of a hand, thumb or foot that is not tracked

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
_IS_FOOT: Final = np.isin(_IN_ORDER, kinect_joints("Foot"))
_SHOULDERS: Final = kinect_joints("Shoulder")
_CHEST: Final = int(kinect_joints("SpineShoulder")[0])
_TRACKED: Final = np.full((1, KINECT_JOINT_COUNT), JointState.TRACKED, np.uint8)
_NOT_TRACKED: Final = int(JointState.NOT_TRACKED)
_END_JOINTS: Final = KINECT_JOINT[LIMB_ENDS]
# The sensor puts its hips on the front of the pelvis, and its spine base behind the joints.
_HIPS_TOWARDS_SPINE_BASE: Final = 0.22


def joint_weights(*kinds: str) -> Floats:
    """(k, 25) rows that each pick one joint. Sums of them go to `Sighting.vectors`."""
    return np.eye(KINECT_JOINT_COUNT)[kinect_joints(*kinds)]


_LANDMARK_SHIFTS: Final = np.zeros((LANDMARK_COUNT, KINECT_JOINT_COUNT))
_LANDMARK_SHIFTS[HIPS] = _HIPS_TOWARDS_SPINE_BASE * (
    joint_weights("SpineBase") - joint_weights("Hip").mean(axis=0)
)


class Sighting(NamedTuple):
    joints: Floats  # (n, 25, 3) in world space; NaN where absent or not tracked
    tracked: Bools  # (n, 25) seen, not inferred
    head_rotation: Floats  # (n, 4) in world space; all zeros with no face

    @staticmethod
    def of(bodies: Bodies) -> "Sighting":
        joints, states = bodies["positions"].astype(np.float64), bodies["states"]
        tracked, is_finite = states == _TRACKED, np.isfinite(joints)
        head_rotation = bodies["head_rotation"].astype(np.float64)
        if not all_of(has_part := np.isfinite(head_rotation)):
            head_rotation[~has_part.all(axis=-1)] = 0
        if all_of(is_finite) and _NOT_TRACKED not in states.tobytes():
            return Sighting(joints, tracked, head_rotation)
        absent = (states == _NOT_TRACKED) | ~(
            is_finite[..., 0] & is_finite[..., 1] & is_finite[..., 2]
        )
        joints[absent] = np.nan
        tracked &= ~absent
        if any_of(no_chest := absent[:, _CHEST]):
            joints[no_chest, _CHEST] = joints[no_chest][:, _SHOULDERS].mean(axis=1)
            tracked[no_chest, _CHEST] = tracked[no_chest][:, _SHOULDERS].all(axis=1)
        return Sighting(joints, tracked, head_rotation)

    def vectors(self, weights: Floats) -> Floats:
        """(n, k, 3) sums of joints by (k, 25) weights; zero where one of those joints is absent."""
        absent = np.isnan(self.joints)
        if not any_of(absent):
            return weights @ self.joints
        sums = weights @ np.where(absent, 0.0, self.joints)
        sums[np.abs(weights) @ absent.astype(np.float64) > 0.0] = 0.0
        return sums

    def landmarks(self) -> tuple[Floats, Bools]:
        """(n, landmarks, 3), NaN where absent, and (n, landmarks) which are tracked."""
        points = self.joints.take(KINECT_JOINT, 1) + self.vectors(_LANDMARK_SHIFTS)
        return points, self.tracked.take(KINECT_JOINT, 1)

    def with_sides_swapped(self, swapped: Bools) -> "Sighting":
        """`swapped` is (n, 4): shoulders, hips, arms, legs."""
        rows = np.arange(len(swapped))[:, None]
        order = np.where(swapped.take(_GROUP_OF, 1), KINECT_OTHER_SIDE, _IN_ORDER)
        joints = self.joints[rows, order]
        # Seen from behind, the sensor invents toes that point at it.
        joints[swapped[:, 1:2] & _IS_FOOT] = np.nan
        return Sighting(joints, self.tracked[rows, order], self.head_rotation)

    def without(self, landmarks: Bools) -> "Sighting":
        """With no wrist or ankle where (n, landmarks) says so, and thus no hand or foot."""
        ends = landmarks[:, LIMB_ENDS]
        if not any_of(ends):
            return self
        joints = self.joints.copy()
        rows, limbs = ends.nonzero()
        joints[rows, _END_JOINTS[limbs]] = np.nan
        return Sighting(joints, self.tracked, self.head_rotation)
