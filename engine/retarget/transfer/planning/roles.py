"""What a bone is asked to do, in terms of the performer's joints.

A bone's rotation is a blend of *sources*, then a share of some *twists* about its own length.
The sources are the joints, then each limb segment without its twist, and last the identity.
"""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Final

import numpy as np

from ....arrays import Floats, Ints
from ....body.names import BODY_JOINT_COUNT, JOINTS
from ....body.skeleton import JOINT_COUNT, joints

SEGMENTS: Final = joints("Arm", "UpLeg", "ForeArm", "Leg")
SEGMENT_ENDS: Final = joints("ForeArm", "Leg", "Hand", "Foot")
LIMB_COUNT: Final = 4
SEGMENT_COUNT: Final = len(SEGMENTS)
# The twists: of each segment within its parent, then of each hand and foot about the segment above.
TWISTED: Final = np.append(SEGMENTS, SEGMENT_ENDS[LIMB_COUNT:])
UNTURNED: Final = JOINT_COUNT + SEGMENT_COUNT
SOURCE_COUNT: Final = UNTURNED + 1


@dataclass(frozen=True, eq=False)
class Role:
    bone: int  # the bone that must turn so; in a control rig another one gets the keys
    joint: int  # the joint that it is, or lies next below
    blend: Mapping[int, float]  # weights by source
    twists: Mapping[int, float] = field(default_factory=dict)  # shares by place in TWISTED
    twist_axis: Floats = field(default_factory=lambda: np.zeros(3))  # in the T-pose
    shown_by: int | None = None  # the node whose axes the bone will copy, where IK does that


def blend_along(sources: Ints, place: float) -> dict[int, float]:
    """Between two neighbours of `sources`, at a place counted from 0."""
    lower = min(int(place), len(sources) - 2)
    share = place - lower
    return {int(sources[lower]): 1 - share, int(sources[lower + 1]): share}


def part_of(joint: int) -> str:
    """The switch, of PartSwitches, that a joint obeys."""
    name = JOINTS[joint].lower()
    if joint >= BODY_JOINT_COUNT:
        return "fingers"
    for side in ("left", "right"):
        if name.startswith(side):
            kinds = {"shoulder": "arm", "arm": "arm", "forearm": "arm", "hand": "hand"}
            return f"{side}_{kinds.get(name.removeprefix(side), 'leg')}"
    return {"hips": "hips", "neck": "head", "head": "head"}.get(name, "spine")
