"""The figures that exports are meant for, from published measurements and real files.

Nothing here comes from the product's presets.
"""

from dataclasses import dataclass, field

import numpy as np
from scipy.spatial.transform import Rotation

from ..shared_data import shared_path
from .bvh_oracle import Bvh, Skeleton

ROLES = ("arm", "elbow", "wrist", "thigh", "knee", "ankle", "ball", "finger")


@dataclass
class Figure:
    skeleton: Skeleton
    names: str  # a pattern for each of ROLES, with * or # for the side and ~ for a space
    sides: tuple
    chest: str
    head: str
    hip_height: float
    arm_drop: float = 0  # degrees by which the flat hand is turned down from level
    leg_spread: float = 0
    axes: dict = field(default_factory=dict)  # DAZ's bone orientations, left side
    unit_cm: float = 1

    def role(self, role, side):
        name = self.names.split()[ROLES.index(role)].replace("~", " ")
        return name.replace("*", self.sides[side]).replace("#", ("Left", "Right")[side])


def both_sides(skeleton, sides, parent, *links):
    for side, sign in zip(sides, (1, -1), strict=True):
        own = [(name.replace("*", side), np.multiply(way, (sign, 1, 1))) for name, way in links]
        skeleton.add(parent.replace("*", side), *own)


def links(names, offsets):
    return list(zip(names.split(), offsets, strict=True))


# Collar, upper arm, forearm, hand, middle finger, thigh, shin and foot.
GENESIS_DIRECTIONS = {
    2: "0.91 0.24 -0.34 1 -0.03 0.08 0.9 0 0.45 0.89 0.02 0.46 0.89 0 0.47 0.05 -1 -0.01 "
    "0.01 -1 -0.06 0.24 -0.32 0.92",
    3: "1 0.03 -0.06 1 -0.06 0.03 0.96 0.01 0.29 1 0.02 0.02 1 -0.05 0.07 0.03 -1 -0.01 "
    "0.03 -1 -0.08 0.23 -0.4 0.89",
    9: "1 0.03 -0.06 0.67 -0.74 0.02 0.72 -0.65 0.24 0.72 -0.65 0.24 0.67 -0.74 0.07 "
    "0.04 -1 -0.03 0.03 -1 -0.07 0.23 -0.35 0.91",
}
GENESIS_8_LENGTHS = np.array([12, 26.1, 26.4, 8.2, 4.4, 46.3, 42.9, 13.4])
GENESIS_3_AND_8 = "*ShldrBend *ForearmBend *Hand *ThighBend *Shin *Foot *Toe *Mid1"
POSER = "*Shldr *ForeArm *Hand *Thigh *Shin *Foot *Foot~end *Mid1"
LR = ("l", "r")


def genesis_8():
    body = Skeleton()
    body.add(None, ("hip", (0, 0, 0)), ("pelvis", (0, 1.86, 0.05)))
    leg = [(7.91, -10.63, -1.48), (2.88, -20.75, -0.43), (3.51, -25.03, -1.72)]
    leg += [(6.21, -42.31, -2.89), (0.11, -0.54, -0.77), (4.01, -4.69, 12.46)]
    both_sides(
        body, LR, "pelvis", *links("*ThighBend *ThighTwist *Shin *Foot *Metatarsals *Toe", leg)
    )
    spine = "abdomenLower abdomenUpper chestLower chestUpper neckLower neckUpper head"
    body.add("hip", *links(spine, [(0, 9, 0)] * 7))
    arm = [(3.47, 10.89, -1.63), (11.94, -1.34, -0.81), (7.75, -8.7, 0.25), (9.69, -10.72, -0.26)]
    arm += [(8.35, -8.09, 3.44), (9.76, -9.67, 3.7), (0.78, -0.17, 0.24), (5.13, -5.4, 0.79)]
    names = "*Collar *ShldrBend *ShldrTwist *ForearmBend *ForearmTwist *Hand *Carpal2 *Mid1 *Mid2"
    both_sides(body, LR, "chestUpper", *links(names, [*arm, (2.94, -3.2, 0.25)]))
    axes = {"Shldr": (1.2, -1.2, -48.6), "Forearm": (1.2, -16.4, -44.8), "Thigh": (1.2, 4.9, 7.9)}
    return Figure(body, GENESIS_3_AND_8, LR, "chestUpper", "head", 105.18, 45, 6, axes)


def genesis(generation):
    """The lengths of these were never measured, so they are Genesis 8's, at their own height."""
    hip_height = {2: 105.9, 3: 105.2, 9: 97.1}[generation]
    size = hip_height / 105.18
    ways = np.array(GENESIS_DIRECTIONS[generation].split(), float).reshape(-1, 3)
    ways *= (size * GENESIS_8_LENGTHS / np.linalg.norm(ways, axis=1))[:, None]
    collar, upper, fore, hand, finger, thigh, shin, foot = ways
    spine, arm, leg, names = {
        2: (
            "abdomen abdomen2 chest neck head",
            "*Collar *Shldr *ForeArm *Hand *Carpal1 *Mid1 *Mid2",
            "*Thigh *Shin *Foot *Toe",
            POSER.replace("*Foot~end", "*Toe"),
        ),
        3: (
            "abdomenLower abdomenUpper chestLower chestUpper neckLower neckUpper head",
            "*Collar *ShldrBend *ShldrTwist *ForearmBend *ForearmTwist *Hand *Carpal2 *Mid1 *Mid2",
            "*ThighBend *ThighTwist *Shin *Foot *Toe",
            GENESIS_3_AND_8,
        ),
        9: (
            "spine1 spine2 spine3 spine4 neck1 neck2 head",
            "*_shoulder *_upperarm *_forearm *_hand *_midmetacarpal *_mid1 *_mid2",
            "*_thigh *_shin *_foot *_toes",
            "*_upperarm *_forearm *_hand *_thigh *_shin *_foot *_toes *_mid1",
        ),
    }[generation]
    parts = 2 if generation == 3 else 1
    chest, body = spine.split()[2 if generation == 2 else 3], Skeleton()
    body.add(None, ("hip", (0, 0, 0)), ("pelvis", (0, 1.86 * size, 0)))
    body.add("hip", *[(name, (0, 9, 0)) for name in spine.split()])
    arm_ways = [(3, 11, 0), collar, *[upper / parts] * parts, *[fore / parts] * parts]
    both_sides(body, LR, chest, *links(arm, [*arm_ways, hand * 0.1, hand * 0.9, finger]))
    socket = np.array((7.91, -10.63, -1.48)) * size
    both_sides(body, LR, "pelvis", *links(leg, [socket, *[thigh / parts] * parts, shin, foot]))
    axes = {"Shldr": (0.1, -1.7, -3.6), "Forearm": (-0.1, -16.8, 0.6), "Thigh": (0.6, 5, 1.9)}
    return Figure(body, names, LR, chest, "head", hip_height, 45 * (generation == 9), axes=axes)


def mixamo():
    body, sides = Skeleton(), ("mixamorig:Left", "mixamorig:Right")
    trunk = " ".join(
        f"mixamorig:{name}" for name in ("Hips", "Spine", "Spine1", "Spine2", "Neck", "Head")
    )
    body.add(None, *links(trunk, [(0, 12, 0)] * 6))
    arm = [
        (6.1, 9.1, 0.7),
        (12.7, -0.3, -2.6),
        (27.4, -1, -1.4),
        (27.6, -0.7, 1.6),
        (10, 0, 0),
        (4, 0, 0),
    ]
    names = "*Shoulder *Arm *ForeArm *Hand *HandMiddle1 *HandMiddle2"
    both_sides(body, sides, "mixamorig:Spine2", *links(names, arm))
    leg = [(9.1, -6.7, -0.1), (0, -40.6, -1.8), (-0.5, -42, -3.4), (0.4, -10.5, 12.6)]
    both_sides(body, sides, "mixamorig:Hips", *links("*UpLeg *Leg *Foot *ToeBase", leg))
    return Figure(body, HUMAN_IK, sides, "mixamorig:Spine2", "mixamorig:Head", 99.8)


HUMAN_IK = "*Arm *ForeArm *Hand *UpLeg *Leg *Foot *ToeBase *HandMiddle1"


def own_figure(bvh, names=HUMAN_IK, sides=("Left", "Right"), chest="Spine2", head="Head", **more):
    """For targets that build their skeleton from the file."""
    return Figure(bvh.skeleton, names, sides, chest, head, np.nan, **more)


def sample(file_name, hip_height, unit_cm, finger="*Mid1"):
    skeleton = Bvh(shared_path(f"data/bvh/{file_name}")).skeleton
    return Figure(
        skeleton, POSER.replace("*Mid1", finger), LR, "chest", "head", hip_height, unit_cm=unit_cm
    )


def orientation(figure, bone):
    degrees = next(way for part, way in figure.axes.items() if part in bone)
    mirror = (1, 1, 1) if bone[0] == "l" else (1, -1, -1)
    return Rotation.from_euler("xyz", np.multiply(degrees, mirror), degrees=True)
