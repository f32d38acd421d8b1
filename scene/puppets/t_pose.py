"""Showing the T-pose that a character is driven from, so that the user can check or correct it."""

from typing import Final

import numpy as np
from bpy.types import Object

from ...engine.body.poses import Poses
from ...engine.retarget.transfer.apply import transfer
from ...engine.retarget.transfer.settings import CharacterSettings, Posture, PostureSettings
from .posing import Poser
from .puppet import puppet_with, study_armature

_MATCHING: Final = CharacterSettings(
    plant_feet=False,
    posture=PostureSettings(arms=Posture.MATCH, legs=Posture.MATCH, fingers=Posture.MATCH),
)

_posers: dict[int, Poser] = {}  # by the `session_uid` of each armature that shows its T-pose


def shows_t_pose(armature: Object) -> bool:
    return armature.session_uid in _posers


def show_t_pose(armature: Object) -> None:
    hide_t_pose(armature)
    puppet = puppet_with(armature, study_armature(armature), _MATCHING, {})
    poser = _posers[armature.session_uid] = Poser(armature, puppet)
    poser.pose(armature, transfer(puppet.plan.tables, Poses.at_rest(), np.zeros(3)))


def hide_t_pose(armature: Object) -> None:
    if poser := _posers.pop(armature.session_uid, None):
        poser.put_back(armature)
