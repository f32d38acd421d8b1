"""Baking from one file to another, as the command does."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Final

import bpy
from bpy.types import Object

from ...engine.baking.settings import BakeSettings, Destination
from ...engine.body.motion import Motion
from ...engine.errors import InputError
from ...engine.exports.presets.catalogue import DEFAULT_PRESET, find_preset
from ...engine.exports.settings import ExportSettings
from ...engine.exports.targets import Target
from ...engine.retarget.transfer.binding import bind_motions
from ...engine.retarget.transfer.settings import CharacterSettings
from ..exports.character import OwnAnimation, export_character
from ..files import save_blend_copy
from ..live.timeline import frames_per_second
from ..properties.characters.character import character_settings
from ..properties.declared import write_settings
from ..rigs.bone_map import load_mapping
from ..rigs.loading import open_character
from .bake import is_layered
from .cast import bake_pairs
from .leftovers import set_aside_imported_clip, set_aside_own_animation

_FPS_RANGE: Final = (1, 1000)


def open_for_baking(
    path: Path, armature_name: str | None, mapping: Path | None, fps: float
) -> Object:
    """Replace the open file with the character's, set to start on frame 1 at this rate."""
    if not _FPS_RANGE[0] <= fps <= _FPS_RANGE[1]:
        raise InputError("The frame rate must be from {} to {}.".format(*_FPS_RANGE))
    armature = open_character(path, armature_name)
    scene = bpy.context.scene
    if path.suffix.lower() != ".blend":
        set_aside_imported_clip(scene, armature)
    if mapping is not None:
        load_mapping(armature, mapping)
    scene.render.fps, scene.render.fps_base = round(fps), round(fps) / fps
    scene.render.frame_map_new = scene.render.frame_map_old
    scene.frame_start = scene.frame_end = 1
    scene.use_preview_range = False
    return armature


def change_settings(
    armature: Object, changed: Callable[[CharacterSettings], CharacterSettings]
) -> None:
    stored = character_settings(armature)
    if (settings := changed(stored)) != stored:
        write_settings(armature.livebody.character, settings)


def bake_and_save(
    armature: Object, motions: Sequence[Motion], settings: BakeSettings, name: str, output: Path
) -> None:
    scene = bpy.context.scene
    (motion,) = bind_motions([character_settings(armature).binding], motions)
    if motion is None:
        raise InputError(
            f"The person whom {armature.name} follows is not in {name}. "
            "Choose another with --binding-follow."
        )
    if settings.destination == Destination.NEW_ACTION and not is_layered(armature, motion):
        set_aside_own_animation(armature)
    bake_pairs(scene, [(armature, motion)], settings, name, scene.frame_start)
    scene.frame_set(scene.frame_start)
    if output.suffix.lower() == ".blend":
        bpy.data.use_autopack = False  # with it, a missing texture makes saving fail
        save_blend_copy(output)
        return
    fps = frames_per_second(scene)
    baked = OwnAnimation(scene.frame_start, (scene.frame_end - scene.frame_start) / fps, fps)
    target = Target(output, find_preset(DEFAULT_PRESET), ExportSettings(fps=fps))
    export_character(armature, baked, target)
