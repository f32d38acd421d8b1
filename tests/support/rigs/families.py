"""Skeletons of the common rig families, with their twist bones and traps, and ways to abuse them.

A family is a list of chains, "parent: bone=place bone=place". A place is a landmark, or two with
the point halfway between ("Arm/ForeArm"), and may be shifted ("Head+0,-0.1,0"). `~` marks a bone
that is not that joint, and `!` one with no skin. A chain with {L} or {l} is made for both sides.
"""

# ruff: noqa: E501
import random
from dataclasses import replace

import numpy as np

from livebody.engine.body.names import JOINTS
from livebody.engine.body.skeleton import MEAN_OFFSETS, rest_positions
from livebody.engine.retarget.rig import Rig

_REST = dict(zip(JOINTS, rest_positions(MEAN_OFFSETS), strict=True))
PLACES = {name.removeprefix("Left"): at for name, at in _REST.items() if "Right" not in name} | {
    "floor": (0, 0, 0), "crown": (0, 0, 1.76), "tiptoe": (0.09, -0.2, 0.02),
    "knuckle": (0.88, 0, 1.43), "pole": (0.09, -0.5, 0.5), "eye": (0.03, -0.08, 1.66),
}  # fmt: skip
_FINGERS = ("Thumb", "Index", "Middle", "Ring", "Pinky")


def finger_chains(hand, pattern, words=_FINGERS):
    return [
        f"{hand}: "
        + " ".join(f"{pattern.replace('*', word).replace('#', n)}=Hand{finger}{n}" for n in "123")
        for finger, word in zip(_FINGERS, words, strict=True)
    ]


FAMILIES = {
    "humanik": [
        ": Reference=floor! Hips=Hips Spine=Spine Spine1=Spine1 Spine2=Spine2 Neck=Neck Head=Head HeadTop_End=crown!",
        "Spine2: {Left}Shoulder=Shoulder {Left}Arm=Arm {Left}ArmRoll=Arm/ForeArm {Left}ForeArm=ForeArm {Left}ForeArmRoll=ForeArm/Hand {Left}Hand=Hand",
        "Hips: {Left}UpLeg=UpLeg {Left}UpLegRoll=UpLeg/Leg {Left}Leg=Leg {Left}Foot=Foot {Left}ToeBase=ToeBase {Left}Toe_End=tiptoe!",
        *finger_chains("{Left}Hand", "{Left}Hand*#"),
    ],
    "unreal": [
        ": root=floor! pelvis=Hips spine_01=Spine spine_02=Spine1 spine_03=Spine2 neck_01=Neck neck_02=Neck/Head head=Head",
        "spine_03: clavicle_{l}=Shoulder upperarm_{l}=Arm lowerarm_{l}=ForeArm hand_{l}=Hand",
        "pelvis: thigh_{l}=UpLeg calf_{l}=Leg foot_{l}=Foot ball_{l}=ToeBase",
        "upperarm_{l}: upperarm_twist_01_{l}=Arm/ForeArm", "lowerarm_{l}: lowerarm_twist_01_{l}=ForeArm/Hand",
        "thigh_{l}: thigh_twist_01_{l}=UpLeg/Leg", "calf_{l}: calf_twist_01_{l}=Leg/Foot",
        "root: ik_foot_root=floor! ik_hand_root=floor!", "ik_foot_root: ik_foot_{l}=~Foot!", "ik_hand_root: ik_hand_{l}=~Hand!",
        *finger_chains("hand_{l}", "*_0#_{l}", [word.lower() for word in _FINGERS]),
    ],
    "vrchat": [
        ": Hips=Hips Spine=Spine Chest=Spine2 Neck=Neck Head=Head", "Head: {Left}Eye=eye",
        "Chest: {Left}_shoulder=Shoulder {Left}_arm=Arm {Left}_elbow=ForeArm {Left}_wrist=Hand",
        "Hips: {Left}_leg=UpLeg {Left}_knee=Leg {Left}_ankle=Foot {Left}_toe=ToeBase",
    ],
    "auto-rig-pro": [
        ": c_traj=floor! root.x=Hips spine_01.x=Spine spine_02.x=Spine2 neck.x=Neck head.x=Head",
        "spine_02.x: shoulder.{l}=Shoulder arm_stretch.{l}=Arm forearm_stretch.{l}=ForeArm hand.{l}=Hand",
        "root.x: thigh_stretch.{l}=UpLeg leg_stretch.{l}=Leg foot.{l}=Foot toes_01.{l}=ToeBase",
        "c_traj: c_foot_ik.{l}=~Foot! c_leg_pole.{l}=pole!", "root.x: c_thigh_fk.{l}=~UpLeg! c_leg_fk.{l}=~Leg! c_foot_fk.{l}=~Foot!",
        "shoulder.{l}: c_arm_fk.{l}=~Arm! c_forearm_fk.{l}=~ForeArm! c_hand_fk.{l}=~Hand!",
    ],
    "genesis-8": [
        ": hip=Hips! abdomenLower=Spine abdomenUpper=Spine1 chestUpper=Spine2 neckLower=Neck neckUpper=Neck/Head head=Head",
        "hip: pelvis=~Hips",
        "chestUpper: {l}Collar=Shoulder {l}ShldrBend=Arm {l}ShldrTwist=Arm/ForeArm {l}ForearmBend=ForeArm {l}ForearmTwist=ForeArm/Hand {l}Hand=Hand",
        "pelvis: {l}ThighBend=UpLeg {l}ThighTwist=UpLeg/Leg {l}Shin=Leg {l}Foot=Foot {l}Toe=ToeBase",
        *finger_chains("{l}Hand", "{l}*#", ("Thumb", "Index", "Mid", "Ring", "Pinky")),
    ],
    "poser": [
        ": BODY=floor! hip=Hips abdomen=Spine chest=Spine2 neck=Neck head=Head",
        "chest: {l}Collar=Shoulder {l}Shldr=Arm {l}ForeArm=ForeArm {l}Hand=Hand",
        "hip: {l}Buttock=Hips/UpLeg {l}Thigh=UpLeg {l}Shin=Leg {l}Foot=Foot {l}Toe=ToeBase",
    ],
    "character-creator": [
        ": BoneRoot=floor! Hip=Hips! Waist=Spine Spine01=Spine1 Spine02=Spine2 NeckTwist01=Neck NeckTwist02=Neck/Head Head=Head",
        "Hip: Pelvis=~Hips",
        "Spine02: {L}_Clavicle=Shoulder {L}_Upperarm=Arm! {L}_Forearm=ForeArm! {L}_Hand=Hand",
        "Pelvis: {L}_Thigh=UpLeg! {L}_Calf=Leg! {L}_Foot=Foot {L}_ToeBase=ToeBase",
        "{L}_Upperarm: {L}_UpperarmTwist01=~Arm {L}_UpperarmTwist02=Arm/ForeArm",
        "{L}_Forearm: {L}_ForearmTwist01=~ForeArm {L}_ForearmTwist02=ForeArm/Hand", "{L}_Forearm: {L}_ElbowShareBone=~ForeArm",
        "{L}_Thigh: {L}_ThighTwist01=~UpLeg {L}_ThighTwist02=UpLeg/Leg", "{L}_Calf: {L}_CalfTwist01=~Leg {L}_CalfTwist02=Leg/Foot",
        *finger_chains("{L}_Hand", "{L}_*#", ("Thumb", "Index", "Mid", "Ring", "Pinky")),
    ],
    "biped": [
        ": Bip01_Pelvis=Hips Bip01_Spine=Spine Bip01_Spine1=Spine1 Bip01_Spine2=Spine2 Bip01_Neck=Neck Bip01_Head=Head Bip01_HeadNub=crown!",
        "Bip01_Neck: {L}_Clavicle=Shoulder {L}_UpperArm=Arm {L}_Forearm=ForeArm {L}_Hand=Hand",
        "Bip01_Spine: {L}_Thigh=UpLeg {L}_Calf=Leg {L}_Foot=Foot {L}_Toe0=ToeBase {L}_Toe0Nub=tiptoe!",
        "{L}_Forearm: {L}_Ulna=ForeArm/Hand", "{L}_Forearm: {L}_Wrist=~Hand",
        *finger_chains("{L}_Hand", "{L}_Finger*#", "01234"),
    ],
    "mmd": [
        ": 全ての親=floor! センター=Hips! 上半身=Spine 上半身2=Spine2 首=Neck 頭=Head", "センター: 下半身=~Spine",
        "上半身2: {左}肩=Shoulder {左}腕=Arm {左}腕捩=Arm/ForeArm {左}ひじ=ForeArm {左}手捩=ForeArm/Hand {左}手首=Hand",
        "下半身: {左}足=UpLeg {左}ひざ=Leg {左}足首=Foot {左}つま先=ToeBase", "全ての親: {左}足IK=~Foot! {左}つま先IK=~ToeBase!",
        *finger_chains("{左}手首", "{左}*#", ("親指", "人指", "中指", "薬指", "小指")),
    ],
    "second-life": [
        ": mPelvis=Hips mTorso=Spine mChest=Spine2 mNeck=Neck mHead=Head mSkull=crown!",
        "mChest: mCollar{Left}=Shoulder mShoulder{Left}=Arm mElbow{Left}=ForeArm mWrist{Left}=Hand",
        "mPelvis: mHip{Left}=UpLeg mKnee{Left}=Leg mAnkle{Left}=Foot mFoot{Left}=ToeBase mToe{Left}=tiptoe!",
        "mShoulder{Left}: {L}_UPPER_ARM=Arm/ForeArm", "mHip{Left}: {L}_UPPER_LEG=UpLeg/Leg",
    ],
    "german-with-feet-on-the-root": [
        ": Wurzel=floor! Becken=Hips Rücken=Spine Brust=Spine2 Hals=Neck Kopf=Head",
        "Brust: Schulter.{L}=Shoulder Oberarm.{L}=Arm Unterarm.{L}=ForeArm Hand.{L}=Hand",
        "Becken: Oberschenkel.{L}=UpLeg Unterschenkel.{L}=Leg Unterschenkel.{L}_end=~Foot!", "Wurzel: Fuß.{L}=Foot Zehen.{L}=ToeBase",
    ],
}  # fmt: skip


def family(name):
    """The rig, and which of its bones are which joints."""
    rows, truth, _ = parse_chains(FAMILIES[name], PLACES)
    return rig_of(rows), truth


def parse_chains(chains, places):
    """Rows for `rig_of`, joints to bones, and for each bone its first landmark and its side's sign."""
    rows, truth, landmarks = {}, {}, []
    for chain in chains:
        sides = (("Left", "左", 1), ("Right", "右", -1)) if "{" in chain else (("Left", "", 1),)
        for side, kanji, sign in sides:
            words = {"Left": side, "L": side[:1], "l": side[:1].lower(), "左": kanji}
            parent, links = chain.format(**words).split(":")
            for link in links.split():
                bone, place = link.split("=")
                marks, _, shift = place.strip("~!").partition("+")
                at = np.mean([places[mark] for mark in marks.split("/")], axis=0)
                at += np.array(shift.split(",") if shift else 0, float)
                rows[bone] = (parent, at * (sign, 1, 1), "!" not in place)
                landmarks.append(("" if shift else marks.split("/")[0], sign))
                for joint in {side + place.strip("!"), place.strip("!")}.intersection(JOINTS):
                    truth[joint] = bone
                parent = bone
    return rows, truth, landmarks


def rig_of(rows):
    """From {bone: (parent, head, is skinned)}. Skin lies along each bone, and a head is bulky."""
    names = tuple(rows)
    parents = np.array([names.index(up) if up else -1 for up, _, _ in rows.values()])
    heads = np.array([head for _, head, _ in rows.values()], float)
    tails = heads + 0.4 * (heads - heads[parents]) * (parents >= 0)[:, None]
    for bone in reversed(np.flatnonzero(parents >= 0)):
        tails[parents[bone]] = heads[bone]
    is_head = (heads == PLACES["Head"]).all(axis=1)
    tails[is_head] = PLACES["crown"]
    skin = np.array([row[2] for row in rows.values()]) * np.linalg.norm(tails - heads, axis=1)
    skin[is_head] *= 3
    matrices = np.tile(np.eye(4), (len(names), 1, 1))
    matrices[:, :3, 3] = heads
    deforms = np.ones(len(names), bool)
    return Rig(names, parents, matrices, tails, deforms, skin / skin.sum(), (heads + tails) / 2)


def nameless(rig):
    numbers = random.Random(1).sample(range(len(rig.names)), len(rig.names))
    return replace(rig, names=tuple(f"Bone.{number:03}" for number in numbers))


def meshless(rig):
    return replace(rig, skin=0 * rig.skin, skin_centres=None, skin_spreads=None)


def transformed(rig, matrix):
    whole = np.eye(4)
    whole[:3, :3] = matrix = np.array(matrix, float)
    centres = None if rig.skin_centres is None else rig.skin_centres @ matrix.T
    return replace(
        rig, world_from_bone=whole @ rig.world_from_bone, tails=rig.tails @ matrix.T,
        skin_centres=centres, skin_spreads=None,
    )  # fmt: skip


def with_chain(rig, name, parent, start, step, count, skin=0.008):
    """A chain of skinned bones added at the end, so that the others keep their numbers."""
    first, heads = len(rig.names), start + np.arange(count)[:, None] * step
    matrices = np.tile(np.eye(4), (count, 1, 1))
    matrices[:, :3, 3] = heads
    return replace(
        rig,
        names=rig.names + tuple(f"{name}{link}" for link in range(count)),
        parents=np.append(rig.parents, [parent, *range(first, first + count - 1)]),
        world_from_bone=np.concatenate([rig.world_from_bone, matrices]),
        tails=np.concatenate([rig.tails, heads + step]),
        deforms=np.append(rig.deforms, [True] * count),
        skin=np.append(rig.skin, [skin * rig.skin.any()] * count),
        skin_centres=np.concatenate([rig.skin_centres, heads + step / 2]),
        skin_spreads=None,
    )


def dressed_up(rig, truth):
    """With a tail, wings, long hair, a skirt and a staff."""
    bone = {joint: rig.names.index(name) for joint, name in truth.items()}
    at = {joint: rig.heads[index] for joint, index in bone.items()}
    up = np.array([0, 0, 1.0]) * (at["Head"] - at["LeftFoot"])[2]
    left = (at["LeftUpLeg"] - at["RightUpLeg"]) * (1, 1, 0)
    left *= up[2] / np.linalg.norm(left)
    back = np.cross(up, left) / up[2]
    rig = with_chain(rig, "tail", bone["Hips"], at["Hips"] + back / 12, (back - up) / 14, 6)
    rig = with_chain(rig, "staff", bone["LeftForeArm"], at["LeftForeArm"] - back / 9, up / 5, 2)
    for side, out in (("L", left), ("R", -left)):
        chest, head, hips = (bone[joint] for joint in ("Spine2", "Head", "Hips"))
        wing = at["Spine2"] + back / 12 + out / 20
        rig = with_chain(rig, f"wing_{side}", chest, wing, out / 6 + back / 14 + up / 20, 4)
        rig = with_chain(
            rig, f"hair_{side}", head, at["Head"] + (out + up) / 12, out / 50 - up / 9, 5
        )
        for name, way in (("f", out - back), ("b", out + back)):
            step = way / 60 + (at["LeftFoot"] - at["LeftUpLeg"])[2] * np.array([0, 0, 0.22])
            rig = with_chain(rig, f"skirt_{name}_{side}", hips, at["Hips"] + way / 14, step, 4)
    return rig


def without(rig, names):
    """The named bones are gone; their children and their skin go to their parents."""
    kept = np.array([name not in names for name in rig.names])
    parents, skin = rig.parents.copy(), rig.skin.copy()
    centres = rig.skin_centres.copy()
    for bone in np.flatnonzero(~kept)[::-1]:
        up, total = parents[bone], skin[[bone, parents[bone]]].sum()
        centres[up] += (centres[bone] - centres[up]) * skin[bone] / max(total, 1e-9)
        skin[up], parents[parents == bone] = total, up
    numbers = np.append(np.cumsum(kept) - 1, -1)
    return Rig(
        tuple(np.array(rig.names)[kept].tolist()), numbers[parents[kept]],
        rig.world_from_bone[kept], rig.tails[kept], rig.deforms[kept], skin[kept], centres[kept],
    )  # fmt: skip


def pruned(rig, names):
    """The named bones are gone with all that hangs from them."""
    gone = set(names)
    for name, parent in zip(rig.names, rig.parents, strict=True):
        if parent >= 0 and rig.names[parent] in gone:
            gone.add(name)
    return without(rig, gone)
