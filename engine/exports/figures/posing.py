"""A motion, retargeted onto a preset's figure."""

import re
import unicodedata
from dataclasses import dataclass
from itertools import pairwise
from typing import Final

import numpy as np

from ...arrays import Floats
from ...body.motion import Motion
from ...body.poses import Poses
from ...body.skeleton import INDEX
from ...maths import quaternions
from ...progress import Progress, no_progress
from ..presets.preset import Preset
from ..sampling import export_frames, frame_count
from ..settings import ExportSettings
from .alignment import t_pose_from_zero_pose
from .figure import NO_JOINT, Figure, build_figure
from .grounding import ground
from .locks import respect_locks

MAX_NAMESPACE_LETTERS: Final = 32  # leaves room for the joint in Blender's 63 bytes

_TRUNK_STRETCHES: Final = (("Spine", "Spine1", "Spine2"), ("Neck", "Head"))


@dataclass(frozen=True, eq=False)
class FigureMotion:
    figure: Figure
    names: tuple[str, ...]  # with their prefix or namespace
    hips: Floats  # (frames, 3) in world space
    local: Floats  # (frames, bones, 4) within the parent, away from the zero pose

    def moving_offsets(self) -> dict[int, Floats]:
        """The (frames, 3) offset from its parent of each bone that carries the travel."""
        figure = self.figure
        down_to_hips = figure.chain(-1, figure.bone_of["Hips"])
        carrier = max((bone for bone in down_to_hips if figure.bones[bone].position), default=0)
        travel = self.hips - figure.head_of("Hips")
        shares = {carrier: travel}
        if figure.preset.root_motion and carrier:
            shares = {0: travel * (1, 1, 0), carrier: travel * (0, 0, 1)}
        return {bone: figure.offsets[bone] + share for bone, share in shares.items()}


def pose_figure(
    motion: Motion, preset: Preset, settings: ExportSettings, progress: Progress = no_progress
) -> FigureMotion:
    figure = build_figure(preset, motion.offsets, settings.finger_joints)
    aligned = t_pose_from_zero_pose(figure, motion.offsets)
    count = frame_count(motion, settings)
    hips, local = np.empty((count, 3)), empty_by_bone(count, len(figure.bones), 4)
    done = 0
    for poses in export_frames(motion, settings):
        block = slice(done, done + len(poses))
        hips[block] = _posed(figure, aligned, poses, local[block])
        done = block.stop
        progress(done / count)
    if settings.in_place:
        hips[:, :2] = 0.0
    respect_locks(figure, local)
    prefix = preset.prefix if settings.prefix else ""
    prefix = f"{namespace_of(motion.name, motion.number)}:" if settings.namespace else prefix
    return FigureMotion(figure, tuple(prefix + bone.name for bone in figure.bones), hips, local)


def empty_by_bone(frames: int, bones: int, values: int) -> Floats:
    """(frames, bones, values), with each bone's frames side by side in memory and in the cache."""
    return np.empty((bones, frames, values)).swapaxes(0, 1)


def namespace_of(performer: str, number: int = 1) -> str:
    """The performer's name in the letters that every program takes."""
    letters = unicodedata.normalize("NFKD", performer).encode("ascii", "ignore").decode()
    name = re.sub(r"[^A-Za-z0-9]+", "_", letters).strip("_")[:MAX_NAMESPACE_LETTERS]
    return name if name[:1].isalpha() else f"Performer{name or number}"


def _posed(figure: Figure, aligned: Floats, poses: Poses, local: Floats) -> Floats:
    """Fill in `local`, and return the hips."""
    world, blends = {}, _trunk_blends(figure)
    for bone, joint in enumerate(figure.joints.tolist()):
        if bone in blends:
            start, end, share = blends[bone]
            turn = quaternions.slerp(poses.rotations[:, start], poses.rotations[:, end], share)
        elif joint != NO_JOINT:
            turn = poses.rotations[:, joint]
        else:
            continue
        world[bone] = turn @ quaternions.multiply(np.eye(4), aligned[bone])  # turn * aligned
    hips = poses.root if figure.preset.performer_sized else ground(figure, poses, world)
    for bone, parent in enumerate(figure.parents.tolist()):
        if bone in world and parent in world:
            local[:, bone] = quaternions.multiply(quaternions.inverse(world[parent]), world[bone])
        elif bone in world:
            local[:, bone] = world[bone]
        else:
            local[:, bone] = quaternions.IDENTITY
            if parent in world:
                world[bone] = world[parent]
    return hips


def _trunk_blends(figure: Figure) -> dict[int, tuple[int, int, float]]:
    """Spine and neck bones that lie between two joints: those joints, and the share."""
    blends = {}
    for stretch in _TRUNK_STRETCHES:
        played = [joint for joint in stretch if joint in figure.bone_of]
        for low, high in pairwise(played):
            bones = figure.chain(figure.bone_of[low], figure.bone_of[high])
            for step, bone in enumerate(bones[:-1], 1):
                blends[bone] = (INDEX[low], INDEX[high], step / len(bones))
            if (low, high, len(bones)) == ("Spine", "Spine2", 1):  # one bone stands for two
                blends[figure.bone_of[low]] = (INDEX["Spine"], INDEX["Spine1"], 0.5)
    return blends
