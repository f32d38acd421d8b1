"""A user's character with its meshes. Only copies are baked, played and exported."""

import math
from dataclasses import dataclass, replace

import bpy
import numpy as np
from bpy.types import Object, Scene
from mathutils import Matrix

from ...engine.arrays import Floats, Ints
from ...engine.body.motion import Motion
from ...engine.body.poses import Poses
from ...engine.exports.channels import sampled_channels
from ...engine.exports.figures.posing import namespace_of
from ...engine.exports.rigged.performance import performance_of_samples
from ...engine.exports.targets import Target
from ...engine.maths.timeline import frame_times
from ..baking.bake import bake_motion
from ..rigs.bone_map import bone_map_of
from .meshes import add_mesh_copy, shown_meshes
from .rigged import export_performance
from .workshop import copy_character, workshop


@dataclass(frozen=True)
class OwnAnimation:
    """A stretch of the timeline, over which a character plays what it has already."""

    first_frame: float
    seconds: float
    scene_fps: float


def export_character(character: Object, source: Motion | OwnAnimation, target: Target) -> None:
    """As FBX or glTF, moved over the floor so that its origin is the file's."""
    settings, meshes = target.settings, shown_meshes(character, bpy.context.scene)
    hips_name = bone_map_of(character).bones["Hips"]
    names, parents = _exported_bones(character, hips_name)
    hips = names.index(hips_name)
    centring = Matrix.Translation(-character.matrix_world.translation.xy.to_3d())
    placed, bones = centring @ character.matrix_world, character.data.bones
    rest = np.array([placed @ bones[name].matrix_local for name in names])
    lengths = np.array([bones[name].length for name in names]) * placed.median_scale
    with workshop(settings.fps) as scene:
        times = frame_times(source.seconds, settings.fps)
        if isinstance(source, Motion):
            channels = sampled_channels(source, settings)
            namespace = namespace_of(source.name, source.number)
            posed = _played(scene, character, names, times * settings.fps, source)
        else:
            channels, namespace = None, namespace_of(character.name)
            posed = _played(scene, character, names, source.first_frame + times * source.scene_fps)
        if settings.tpose:
            standing = Motion(np.zeros(1), Poses.at_rest(1), seconds=0.0)
            posed = np.concatenate([_played(scene, character, names, np.zeros(1), standing), posed])
        posed = np.array(centring) @ posed
        if settings.in_place:
            _keep_in_place(posed, rest, parents, hips)
        performance = performance_of_samples(names, parents, hips, rest, lengths, posed)
        if settings.namespace:
            performance = replace(
                performance, names=tuple(f"{namespace}:{n.rpartition(':')[2]}" for n in names)
            )

        def add_meshes(armature: Object, new_names: list[str], space: Floats) -> dict[Object, str]:
            into_file = Matrix(space.tolist()) @ centring
            renamed = dict(zip(names, new_names, strict=True))
            return {
                add_mesh_copy(scene, armature, mesh, character, into_file, renamed): mesh.name
                for mesh in meshes
            }

        export_performance(scene, performance, channels, add_meshes, target)


def _exported_bones(character: Object, hips: str) -> tuple[tuple[str, ...], Ints]:
    """Those that carry anything, and their ancestors, parents first. Controls stay behind."""
    carriers = {hips, *(child.parent_bone for child in character.children)}
    needed = [bone for bone in character.data.bones if bone.use_deform or bone.name in carriers]
    lineages = ((*reversed(bone.parent_recursive), bone) for bone in needed)
    bones = list(dict.fromkeys(bone for lineage in lineages for bone in lineage))
    index = {bone: number for number, bone in enumerate(bones)}
    return tuple(bone.name for bone in bones), np.array([index.get(b.parent, -1) for b in bones])


def _played(
    scene: Scene,
    character: Object,
    names: tuple[str, ...],
    frames: Floats,
    motion: Motion | None = None,
) -> Floats:
    """(frames, bones, 4, 4) in world space, of a copy that performs `motion` from frame 0."""
    double = copy_character(scene, character)
    if motion is not None:
        bake_motion(scene, double, motion, start_frame=0)
    rows = [double.pose.bones.find(name) for name in names]
    transposed = np.empty((len(double.pose.bones), 4, 4), np.float32)
    posed = np.empty((len(frames), len(rows), 4, 4))
    for place, frame in enumerate(frames.round(4).tolist()):
        scene.frame_set(math.floor(frame), subframe=frame % 1)
        evaluated = double.evaluated_get(scene.view_layers[0].depsgraph)
        evaluated.pose.bones.foreach_get("matrix", transposed.ravel())
        posed[place] = np.array(evaluated.matrix_world) @ transposed[rows].swapaxes(1, 2)
    bpy.data.objects.remove(double)
    return posed


def _keep_in_place(posed: Floats, rest: Floats, parents: Ints, hips: int) -> None:
    posed[..., :2, 3] -= (posed[:, hips, :2, 3] - rest[hips, :2, 3])[:, None]
    above = parents[hips]
    while above >= 0:  # a root that never travelled must not now travel backwards
        posed[:, above, :2, 3] = rest[above, :2, 3]
        above = parents[above]
