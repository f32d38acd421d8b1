"""Copies of a character's meshes, at rest and in the space of the exported file."""

from collections.abc import Mapping

import bpy
from bpy.types import Mesh, Object, Scene
from mathutils import Matrix

from ..rigs.skin import meshes_of
from .armature import add_skinned
from .workshop import copy_into


def shown_meshes(character: Object, scene: Scene) -> list[Object]:
    shown = (m for m in meshes_of(character) if m.name in scene.objects and not m.hide_render)
    # Blender crashes on moving shape keys that have no points.
    return [mesh for mesh in shown if mesh.data.vertices or not mesh.data.shape_keys]


def add_mesh_copy(
    scene: Scene,
    armature: Object,
    original: Object,
    character: Object,
    file_from_world: Matrix,
    bone_names: Mapping[str, str],
) -> Object:
    """Skinned to `armature`, even where the original hangs from a bone."""
    mesh = _with_modifiers_applied(scene, original)
    for index, slot in enumerate(original.material_slots):
        if index < len(mesh.materials):
            mesh.materials[index] = slot.material
    carrier = _carrier_or_none(original, character)
    world_from_mesh = original.matrix_world
    if carrier is not None:
        posed, rest = (
            character.matrix_world @ m for m in (carrier.matrix, carrier.bone.matrix_local)
        )
        world_from_mesh = rest @ posed.inverted_safe() @ world_from_mesh
    mesh.transform(file_from_world @ world_from_mesh, shape_keys=True)
    if world_from_mesh.is_negative:
        mesh.flip_normals()
    copy = add_skinned(scene, armature, mesh)
    if carrier is not None:
        copy.vertex_groups.clear()
        copy.vertex_groups.new(name=carrier.name).add(range(len(mesh.vertices)), 1.0, "REPLACE")
    for group in copy.vertex_groups:
        group.name = bone_names.get(group.name, group.name)
    return copy


def _with_modifiers_applied(scene: Scene, original: Object) -> Mesh:
    """Shape keys cannot pass through modifiers, so a mesh that has them keeps them instead."""
    shaping = [m for m in original.modifiers if m.type != "ARMATURE" and m.show_viewport]
    if original.data.shape_keys or not shaping:
        mesh = original.data.copy()
        if mesh.shape_keys:
            mesh.shape_keys.animation_data_clear()
        return mesh
    double = copy_into(scene, original)
    for modifier in double.modifiers:
        modifier.show_viewport &= modifier.type != "ARMATURE"
    layer = scene.view_layers[0]
    layer.update()
    mesh = bpy.data.meshes.new_from_object(
        double.evaluated_get(layer.depsgraph),
        preserve_all_data_layers=True,
        depsgraph=layer.depsgraph,
    )
    bpy.data.objects.remove(double)
    return mesh


def _carrier_or_none(part: Object, character: Object) -> bpy.types.PoseBone | None:
    if part.find_armature() == character:
        return None
    while part.parent not in (None, character):
        part = part.parent
    return character.pose.bones.get(part.parent_bone)
