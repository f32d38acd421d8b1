"""Joint positions to rotations of the unified skeleton."""

import numpy as np

from ..arrays import Floats
from ..body.kinect_joints import kinect_joints
from ..body.poses import Poses
from ..body.skeleton import JOINT_COUNT, LINEAGE, MEAN_OFFSETS, joints
from ..maths import quaternions
from ..maths.vectors import X_AXIS, Z_AXIS, unit_or_zero, without_part_along

_BONES = (
    ("Arm", "ForeArm", "Shoulder", "Elbow"),
    ("ForeArm", "Hand", "Elbow", "Wrist"),
    ("UpLeg", "Leg", "Hip", "Knee"),
    ("Leg", "Foot", "Knee", "Ankle"),
)


def poses_from_points(points: Floats, offsets: Floats) -> Poses:
    points = np.nan_to_num(points)
    hips, shoulders = points[:, kinect_joints("Hip")], points[:, kinect_joints("Shoulder")]
    up = unit_or_zero(shoulders.mean(1) - hips.mean(1) + 1e-6 * Z_AXIS)
    left = unit_or_zero(without_part_along(shoulders[:, 0] - shoulders[:, 1] + 1e-6 * X_AXIS, up))
    trunk = quaternions.from_matrix(np.stack([left, np.cross(up, left), up], axis=-1))
    rotations = np.repeat(trunk[:, None], JOINT_COUNT, axis=1)
    for bone, child, start, end in _BONES:
        now = rotations[:, joints(bone)]
        rest = quaternions.rotate(now, unit_or_zero(MEAN_OFFSETS[joints(child)]))
        wanted = unit_or_zero(points[:, kinect_joints(end)] - points[:, kinect_joints(start)])
        turned = quaternions.multiply(quaternions.shortest_arc(rest, wanted), now)
        for side, joint in enumerate(joints(bone)):
            rotations[:, LINEAGE[:, joint] > 0] = turned[:, side, None]
    rotations[:, joints("Foot", "ToeBase")] = trunk[:, None]
    return Poses.of(hips.mean(1) + 0.06 * up, rotations, offsets)
