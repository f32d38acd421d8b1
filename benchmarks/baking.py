"""Retargeting and baking 1,000 frames onto 65 bones, against bare key writing and Bake Action."""

import bpy
import numpy as np
from measure import best_seconds, finish, report
from rigs import add_65_bone_rig, bake_by_constraints

import livebody
from livebody.engine.baking.curves import Curve
from livebody.engine.simulation.troupe import Troupe
from livebody.scene.baking.bake import bake_motion
from livebody.scene.baking.keys import assign_action, new_action, write_curves
from livebody.scene.rigs.bone_map import store_found_mapping

FRAMES, FPS = 1000, 30


def write_bare_keys(rig: bpy.types.Object, values: np.ndarray) -> None:
    """A location and a quaternion for every bone, as Bake Action writes, with no maths at all."""
    frames = np.arange(1.0, FRAMES + 1)
    assign_action(rig, action := new_action("Bare"))
    curves = (
        Curve(bone.path_from_id(channel), index, bone.name, frames, values)
        for bone in rig.pose.bones
        for channel, count in (("location", 3), ("rotation_quaternion", 4))
        for index in range(count)
    )
    write_curves(rig, action, curves)


def main() -> None:
    livebody.register()
    bpy.ops.wm.read_homefile(use_empty=True)
    scene = bpy.context.scene
    scene.render.fps = FPS
    motion = Troupe().motions((FRAMES - 1) / FPS)[0]
    rig, values = add_65_bone_rig("Rig"), np.sin(np.arange(FRAMES) / 10)
    bare = best_seconds(lambda: write_bare_keys(rig, values), 7)
    unmapped = best_seconds(lambda: bake_motion(scene, rig, motion), 7)
    store_found_mapping(rig)
    ours = best_seconds(lambda: bake_motion(scene, rig, motion), 7)
    report("Retarget and bake, against bare key writing", ours, bare, at_most=2)
    report("  and finding the mapping as well", unmapped, bare)
    follower = add_65_bone_rig("Constrained")
    constraints = best_seconds(lambda: bake_by_constraints(follower, rig, FRAMES), 1)
    report("Constraints and Bake Action, against ours", constraints, ours, at_least=15)
    finish()


if __name__ == "__main__":
    main()
