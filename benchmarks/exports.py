"""A minute of motion to BVH and FBX, against Blender's own exporters on the same skeleton."""

import tempfile
from pathlib import Path

import bpy
from measure import best_seconds, finish, report

from livebody.engine.exports.bvh import export_bvh
from livebody.engine.exports.presets.catalogue import find_preset
from livebody.engine.exports.settings import ExportSettings
from livebody.engine.exports.targets import Target
from livebody.engine.simulation.troupe import Troupe
from livebody.scene.exports.rigged import export_skeleton
from livebody.scene.files import open_empty_file, quiet

SECONDS = 60.0


def main() -> None:
    motion, settings = Troupe(1, 0).motions(SECONDS)[0], ExportSettings()
    generic = find_preset("generic")
    open_empty_file()
    with tempfile.TemporaryDirectory() as folder:
        bvh, fbx = Path(folder, "take.bvh"), Path(folder, "take.fbx")
        genesis_s = best_seconds(
            lambda: export_bvh(motion, bvh, find_preset("daz-genesis8"), settings)
        )
        generic_s = best_seconds(lambda: export_bvh(motion, bvh, generic, settings))
        fbx_s = best_seconds(lambda: export_skeleton(motion, Target(fbx, generic, settings)), 3)
        with quiet():
            bpy.ops.import_anim.bvh(
                filepath=str(bvh), update_scene_fps=True, update_scene_duration=True
            )
            stock_bvh_s = best_seconds(
                lambda: bpy.ops.export_anim.bvh(filepath=str(bvh), root_transform_only=True), 3
            )
            stock_fbx_s = best_seconds(
                lambda: bpy.ops.export_scene.fbx(
                    filepath=str(fbx),
                    add_leaf_bones=False,
                    bake_anim_use_all_actions=False,
                    bake_anim_use_nla_strips=False,
                ),
                1,
            )
    report("BVH export, Blender's against ours", stock_bvh_s, generic_s, at_least=10)
    report("BVH export, Blender's against ours for Genesis 8", stock_bvh_s, genesis_s)
    report("FBX export, Blender's against ours", stock_fbx_s, fbx_s)
    finish()


if __name__ == "__main__":
    main()
