"""Finding a humanoid in a rig."""

import re

from ...body.skeleton import JOINTS
from ...errors import RigError
from ..rig import BoneMap, Rig


def find_bone_map(rig: Rig) -> BoneMap:
    plain = {re.split("[:_]", name)[-1]: name for name in rig.names}
    bones = {joint: plain[joint] for joint in JOINTS if joint in plain}
    if "LeftUpLeg" not in bones:
        raise RigError("No humanoid was found in this armature. Map its bones by hand.")
    return BoneMap(bones)
