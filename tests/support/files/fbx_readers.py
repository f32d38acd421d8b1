"""Joint positions as ufbx, assimp and Blender read them: by name, (frames, 3), metres, Y up."""

import json
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from scipy.spatial.transform import Rotation, Slerp


def read_ufbx(path, times=(0,)):
    script = Path(__file__).with_name("ufbx_summary.py")
    command = [sys.executable, "-I", script, path, *map(str, times)]
    return json.loads(subprocess.run(command, check=True, stdout=subprocess.PIPE).stdout)


def nodes_below(node):
    return [each for child in node["children"] for each in (child, *nodes_below(child))]


def ufbx_places(path, times):
    def local(node):
        turns, sizes = Rotation.from_quat(node["turns"]), np.array(node["sizes"])
        return node["name"], _matrices(node["places"], turns, sizes)

    scene = read_ufbx(path, times)
    places = _walk(scene["root"], local, lambda node: node["children"])
    return {name: place * scene["unit_m"] for name, place in places.items()}


def assimp_places(path, times, unit_m=0.01):
    if not shutil.which("assimp"):
        pytest.skip("the assimp command (Debian: assimp-utils) is not installed")
    dump = path.with_suffix(".json")
    command = ["assimp", "export", path, dump, "-fassjson"]
    subprocess.run(command, check=True, capture_output=True, timeout=120)
    scene = json.loads(dump.read_text())
    (take,) = scene["animations"]
    channels = {channel["name"]: channel for channel in take["channels"]}
    ticks = np.array(times) * take["tickspersecond"]

    def blended(keys):
        at, values = zip(*keys, strict=True)
        return np.array([np.interp(ticks, at, part) for part in np.array(values).T]).T

    def local(node):
        if node["name"] not in channels:
            return node["name"], np.tile(
                np.reshape(node["transformation"], (4, 4)), (len(ticks), 1, 1)
            )
        keys = channels[node["name"]]
        at, turns = zip(*keys["rotationkeys"], strict=True)
        turns = Rotation.from_quat(np.roll([*turns, turns[-1]], -1, axis=1))
        turns = Slerp([*at, at[-1] + 1e9], turns)(np.maximum(ticks, at[0]))
        return node["name"], _matrices(
            blended(keys["positionkeys"]), turns, blended(keys["scalingkeys"])
        )

    places = _walk(scene["rootnode"], local, lambda node: node.get("children", ()))
    return {name: place * unit_m for name, place in places.items()}


def blender_places(bpy, path, frames, unit_m=0.01):
    """Imported into the open scene. The file's first frame is frame 0."""
    scene, before = bpy.context.scene, set(bpy.data.objects)
    scene.render.fps = 30
    if path.suffix == ".bvh":
        bpy.ops.import_anim.bvh(filepath=str(path), global_scale=unit_m)
        frames = frames + 1  # this importer cannot begin on frame 0
    elif path.suffix == ".fbx":
        bpy.ops.import_scene.fbx(filepath=str(path), anim_offset=0)
    else:
        bpy.ops.import_scene.gltf(filepath=str(path))
    armature = next(new for new in set(bpy.data.objects) - before if new.type == "ARMATURE")
    return bone_places(scene, armature, frames)


def bone_places(scene, armature, frames):
    places = {bone.name: [] for bone in armature.pose.bones}
    for frame in frames:
        scene.frame_set(int(frame))
        for bone in armature.pose.bones:
            x, y, z = armature.matrix_world @ bone.head
            places[bone.name].append((x, z, -y))
    return {name: np.array(rows) for name, rows in places.items()}


def read_gltf(path):
    data = path.read_bytes()
    return json.loads(data[20 : 20 + int.from_bytes(data[12:16], "little")])


def gltf_seconds(gltf):
    (animation,) = gltf["animations"]
    return max(gltf["accessors"][sampler["input"]]["max"][0] for sampler in animation["samplers"])


def worst_mm(found, wanted):
    return 1000 * max(np.linalg.norm(found[name] - wanted[name], axis=-1).max() for name in wanted)


def _matrices(places, turns, sizes):
    matrices = np.tile(np.eye(4), (len(places), 1, 1))
    matrices[:, :3, :3], matrices[:, :3, 3] = turns.as_matrix() * sizes[:, None], places
    return matrices


def _walk(node, local, children, above=None):
    name, matrices = local(node)
    matrices = matrices if above is None else above @ matrices
    places = {name: matrices[:, :3, 3]}
    for child in children(node):
        places |= _walk(child, local, children, matrices)
    return places
