"""Looking at a swarm as Blender has evaluated it."""

import numpy as np


def flyer_matrices(bpy):
    """(flyers, 4, 4) of everything that is instanced in the viewport."""
    instances = bpy.context.evaluated_depsgraph_get().object_instances
    return np.array([np.array(each.matrix_world) for each in instances if each.is_instance])


def flyer_places(bpy):
    """The middle of each flyer's bounds."""
    return np.array([(box.min(axis=0) + box.max(axis=0)) / 2 for box in _boxes(bpy)])


def _boxes(bpy):
    for each in bpy.context.evaluated_depsgraph_get().object_instances:
        if each.is_instance:
            world = np.array(each.matrix_world)
            yield np.array(each.object.bound_box) @ world[:3, :3].T + world[:3, 3]


def median_distance_m(places, point):
    return np.median(np.linalg.norm(places - np.asarray(point), axis=-1))
