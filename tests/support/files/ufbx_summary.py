"""A script that prints what ufbx reads in a file: `ufbx_summary.py FILE TIME...`.

It runs in a process of its own, since the binding crashes Python's garbage collector.
"""

import gc
import json
import os
import sys

import ufbx

_HELD = []


def held(items):
    """The binding hands out freed objects unless each that it has made is kept."""
    _HELD.append((items, list(items)))
    return _HELD[-1][1]


def xyz(vector):
    return [vector.x, vector.y, vector.z]


def columns(matrix):
    return [xyz(column) for column in (matrix.c0, matrix.c1, matrix.c2, matrix.c3)]


def summary_of_node(scene, node, times):
    poses = [node.evaluate_transform(scene.anim, time) for time in times]
    return {
        "name": node.name,
        "is_mesh": node.mesh is not None,
        "rest": columns(node.node_to_world),
        "places": [xyz(pose.translation) for pose in poses],
        "turns": [[*xyz(pose.rotation), pose.rotation.w] for pose in poses],
        "sizes": [xyz(pose.scale) for pose in poses],
        "children": [summary_of_node(scene, child, times) for child in held(node.children)],
    }


def summary(scene, times):
    held([scene.anim, scene.settings, *held(scene.nodes), *held(scene.anim_values)])
    animated = [prop for layer in held(scene.anim_layers) for prop in held(layer.anim_props)]
    return {
        "unit_m": scene.settings.unit_meters,
        "fps": scene.settings.frames_per_second,
        "takes": {
            stack.name: stack.time_end - stack.time_begin for stack in held(scene.anim_stacks)
        },
        "bones": len(scene.bones),
        "clusters": len(scene.skin_clusters),
        "bind_pose": {
            bound.bone_node.name: columns(bound.bone_to_world)
            for pose in held(scene.poses)
            for bound in held(pose.bone_poses)
            if pose.is_bind_pose
        },
        "attributes": {
            f"{held([prop.element])[0].name}.{prop.prop_name}": [
                prop.anim_value.evaluate_real(t) for t in times
            ]
            for prop in animated
            if not prop.prop_name.startswith("Lcl")
        },
        "root": summary_of_node(scene, scene.root_node, times),
    }


if __name__ == "__main__":
    gc.disable()
    loaded = ufbx.load_file(sys.argv[1], strict=True)
    print(json.dumps(summary(loaded, list(map(float, sys.argv[2:])))), flush=True)
    os._exit(0)
