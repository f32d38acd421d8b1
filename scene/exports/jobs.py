"""From the choices in the Export panel to files."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import bpy
from bpy.types import Object, Scene

from ...engine.baking.settings import TrackingSource
from ...engine.body.motion import Motion
from ...engine.errors import InputError, OutputError
from ...engine.exports.presets.catalogue import DEFAULT_PRESET, find_preset
from ...engine.exports.settings import ExportSettings, Format, format_of
from ...engine.exports.targets import Target, free_path, path_key
from ...engine.exports.writing import Outcome, check_ahead, export_motions, export_raw_take
from ...engine.files import safe_file_stem
from ...engine.pipeline import solve_take, take_settings
from ...engine.progress import Progress, progress_between
from ...engine.retarget.transfer.binding import bind_motions
from ...engine.takes.take import Take
from ..clips.actions import animated_frames, motion_from_armature
from ..jobs import Work
from ..live.timeline import frames_per_second
from ..properties.capture import tracking_settings
from ..properties.characters import character_settings
from ..properties.declared import read_settings
from ..properties.exports import Content, SourceChoices
from ..puppets.cast import active_character, cast_armatures
from ..puppets.casting import armature_of_or_none
from ..takes.library import take_of
from .character import OwnAnimation, export_character
from .rigged import export_skeletons
from .workshop import copy_character, workshop


def target_for(scene: Scene, choices: Any, path: Path, preset_name: str = "") -> Target:
    """`choices` has the preset and content. Options that the panel greys out are dropped."""
    preset = find_preset(preset_name or choices.preset or DEFAULT_PRESET)
    settings = preset.without_refused(read_settings(scene.livebody.exports, ExportSettings))
    file_format = format_of(path)
    settings = replace(settings, raw=settings.raw and file_format is Format.CSV)
    with_character = file_format.needs_blender and choices.content == Content.CHARACTER
    # The user has agreed to replace this file alone, or else all that its last export wrote.
    others = (path.with_stem(safe_file_stem(take.name)) for take in scene.livebody.takes.entries)
    reserved = set(map(path_key, others)) if path.exists() else files_in(path.parent)
    return Target(path, preset, settings, frozenset(reserved), with_character)


def target_in_folder(
    scene: Scene, choices: Any, folder: Path, name: str, taken: set[str]
) -> Target:
    """Named after the take, but never as one of `taken`, to which it is added."""
    path = free_path(folder / f"{safe_file_stem(name)}.{choices.format}", taken)
    taken.add(path_key(path))
    target = target_for(scene, choices, path)
    return replace(target, reserved=target.reserved | taken)


def files_in(folder: Path) -> set[str]:
    return set(map(path_key, folder.glob("*")))


def takes_job(
    scene: Scene, orders: Sequence[tuple[Take, Sequence[Target]]], outcome: Outcome
) -> Work:
    """The part that needs no bpy. Each take is solved once, for all of its targets."""
    choices = read_settings(scene.livebody.exports, SourceChoices)
    current = tracking_settings(scene)

    def export_take(take: Take, wanted: Sequence[Target], progress: Progress) -> None:
        targets = []
        for target in wanted:
            with outcome.noting_errors():
                check_ahead(take, target)
                targets.append(target)
        tracking = current if choices.tracking is TrackingSource.CURRENT else take_settings(take)
        is_raw = all(target.holds_raw_take for target in targets)
        solving, writing = progress_between(progress, 0, 0.8), progress_between(progress, 0.8, 1)
        motions = [] if is_raw else solve_take(take, tracking, choices.quality, solving)
        for target in targets:
            with outcome.noting_errors():
                if target.holds_raw_take:
                    export_raw_take(take, tracking, target, outcome)
                else:
                    export_motions(motions, target, outcome, writing)

    def work(progress: Progress) -> Outcome:
        for index, (take, targets) in enumerate(orders):
            part = progress_between(progress, index / len(orders), (index + 1) / len(orders))
            with outcome.noting_errors():
                export_take(take, targets, part)
        return outcome

    return work


def all_takes_job(scene: Scene, folder: Path, *, overwrite: bool) -> Work:
    exports, outcome, orders = scene.livebody.exports, Outcome(), []
    taken = set() if overwrite else files_in(folder)
    for entry in scene.livebody.takes.entries:
        with outcome.noting_errors():
            target = target_in_folder(scene, exports, folder, entry.name, taken)
            orders.append((take_of(entry), target))
    reserved = frozenset(taken)  # by now it holds the later takes' names too
    return takes_job(
        scene, [(take, [replace(target, reserved=reserved)]) for take, target in orders], outcome
    )


def export_action(scene: Scene, armature: Object, target: Target) -> Outcome:
    if target.format is Format.TAKE:
        raise OutputError("An action cannot be exported as a take. Choose another format.")
    frames, outcome = animated_frames(scene, armature), Outcome()
    if target.with_character:
        first, last, fps = float(frames[0]), float(frames[-1]), frames_per_second(scene)
        export_character(armature, OwnAnimation(first, (last - first) / fps, fps), target)
        outcome.written.append(target.path)
    else:
        # Stepping through the user's own timeline would wipe poses that are not yet keyed.
        with workshop(frames_per_second(scene)) as own_scene:
            motion = motion_from_armature(own_scene, copy_character(own_scene, armature)[armature])
        export_motions([replace(motion, name=armature.name)], target, outcome)
    return outcome


def chosen_armature(scene: Scene) -> Object:
    """The one that is selected, else the character."""
    return armature_of_or_none(bpy.context.view_layer.objects.active) or active_character(scene)


def finish_exports(scene: Scene, outcome: Outcome) -> None:
    """Write what needs Blender. Then raise whatever went wrong along the way."""
    for motions, target in outcome.left_to_blender:
        with outcome.noting_errors():
            if target.with_character:
                _export_cast(scene, motions, target, outcome)
            else:
                export_skeletons(motions, target, outcome)
    if outcome.errors:
        rest = f" Files written all the same: {len(outcome.written)}." if outcome.written else ""
        raise OutputError("\n".join(dict.fromkeys(outcome.errors)) + rest)


def _export_cast(scene: Scene, motions: Sequence[Motion], first: Target, outcome: Outcome) -> None:
    """Each person on their own character, as a bake would pair them."""
    armatures = cast_armatures(scene) or [active_character(scene)]
    bindings = [character_settings(armature).binding for armature in armatures]
    bound = zip(armatures, bind_motions(bindings, motions), strict=True)
    pairs = [(armature, motion) for armature, motion in bound if motion]
    if not pairs:
        raise InputError("No character follows anybody in this take. Change Follows in Characters.")
    for place, (armature, motion) in enumerate(pairs, 1):
        target = first.for_person(place)
        export_character(armature, motion, target)
        outcome.written.append(target.path)
