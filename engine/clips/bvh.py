"""A BVH file as a source of motion."""

from pathlib import Path

import numpy as np

from ..body.motion import Motion
from ..bvh.clip import BvhClip
from ..bvh.reader import read_bvh
from ..retarget.mapping.find import find_bone_map
from ..retarget.rig import Rig
from .skeletal import motion_from_bones


def motion_from_bvh(path: Path) -> Motion:
    clip = read_bvh(path)
    rig = rig_from_bvh(clip)
    times = np.arange(len(clip.values)) * clip.frame_seconds
    return motion_from_bones(rig, find_bone_map(rig), times, *clip.world_poses())


def rig_from_bvh(clip: BvhClip) -> Rig:
    """The skeleton with every channel at zero, in the file's own unit and axes."""
    heads, count = clip.rest_positions(), len(clip.names)
    world_from_bone = np.tile(np.eye(4), (count, 1, 1))
    world_from_bone[:, :3, 3] = heads
    tails = heads.copy()
    for joint in range(count - 1, -1, -1):
        if clip.parents[joint] >= 0:
            tails[clip.parents[joint]] = heads[joint]
    for joint, offset in clip.end_sites.items():
        tails[joint] = heads[joint] + offset
    return Rig(
        clip.names, clip.parents, world_from_bone, tails, np.ones(count, bool), np.zeros(count)
    )
