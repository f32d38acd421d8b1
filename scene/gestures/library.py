"""The scene's list of gestures, and their way to and from a character."""

import math
import zlib
from typing import Any, Final

import numpy as np
from bpy.types import Object, Scene

from ...engine.arrays import Floats
from ...engine.body.motion import Motion
from ...engine.body.poses import Poses
from ...engine.errors import InputError
from ...engine.gestures.gesture import MAX_GESTURE_SECONDS, Gesture
from ...engine.maths import quaternions
from ...engine.retarget.transfer.apply import transfer
from ..baking.bake import bake_motion
from ..live.timeline import frames_per_second
from ..puppets.posing import Poser
from ..puppets.puppet import make_puppet, study_armature
from ..stage.body import MappedBody

_LONGEST_ACTION_SECONDS: Final = 3 * MAX_GESTURE_SECONDS  # stillness at its ends is cut off


def add_gesture(scene: Scene, name: str = "") -> Any:
    gestures = scene.livebody.gestures
    entry = gestures.entries.add()
    entry.name, gestures.active = (
        name or f"Gesture {len(gestures.entries)}",
        len(gestures.entries) - 1,
    )
    return entry


def selected_gesture_or_none(scene: Scene) -> Any | None:
    gestures = scene.livebody.gestures
    return gestures.entries[gestures.active] if gestures.active < len(gestures.entries) else None


def remove_selected_gesture(scene: Scene) -> None:
    gestures = scene.livebody.gestures
    gestures.entries.remove(gestures.active)
    gestures.active = max(min(gestures.active, len(gestures.entries) - 1), 0)


def set_shape(entry: Any, gesture: Gesture) -> None:
    entry.shape, entry.seconds = gesture.stored(), gesture.seconds
    entry.checksum = 1 + zlib.crc32(entry.shape.encode()) % 2**30  # 0 means no shape yet


def gesture_from_pose(armature: Object) -> Gesture:
    return Gesture.of_pose(_upright_rotations(MappedBody(armature), armature))


def gesture_from_action(scene: Scene, armature: Object) -> Gesture:
    """The whole action, or the timeline's preview range if that is on."""
    action = armature.animation_data and armature.animation_data.action
    if not action:
        raise InputError(f"{armature.name} has no action. Key a movement, or bake a take, first.")
    first, last = action.frame_range
    if scene.use_preview_range:
        first, last = scene.frame_preview_start, scene.frame_preview_end
    frames = np.arange(math.floor(first), math.ceil(last) + 1)
    times = (frames - frames[0]) / frames_per_second(scene)
    if times[-1] > _LONGEST_ACTION_SECONDS:
        raise InputError(
            f"{action.name} is too long for a gesture. Mark up to {MAX_GESTURE_SECONDS:g} seconds "
            "of it with the timeline's preview range."
        )
    body, playhead, rotations = MappedBody(armature), scene.frame_current, []
    for frame in frames.tolist():
        scene.frame_set(frame)
        rotations.append(_upright_rotations(body, armature))
    scene.frame_set(playhead)
    poses = Poses.of(np.zeros((len(frames), 3)), np.array(rotations))
    return Gesture.of_motion(Motion(times, poses, float(times[-1])))


def show_on_character(scene: Scene, entry: Any, armature: Object) -> None:
    """As its pose or as a new action, to look at or to edit and set again."""
    gesture = Gesture.from_stored(entry.shape)
    if gesture.is_pose:
        puppet = make_puppet(armature, study_armature(armature))
        values = transfer(puppet.plan.tables, gesture.motion().poses[0], np.zeros(3))
        Poser(armature, puppet).pose(armature, values)
    else:
        bake_motion(scene, armature, gesture.motion(), name=entry.name)


def _upright_rotations(body: MappedBody, armature: Object) -> Floats:
    figure_from_world = quaternions.inverse(body.reference.world_from_figure)
    return quaternions.multiply(figure_from_world, body.read(armature).rotations)
