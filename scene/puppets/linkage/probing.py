"""Measuring how a rig answers to each control, by nudging a copy of it.

The copy stands alone in a scene of its own, so the rig is untouched and no mesh is evaluated.
"""

from typing import Any, Final, Self

import bpy
import numpy as np
from bpy.types import Object
from mathutils import Matrix

from ....engine.arrays import Floats
from ....engine.maths import quaternions
from ....engine.retarget.transfer.linkage import Linkage
from .machinery import Machinery, is_passive

_NUDGE_ANGLE: Final = 0.02
_NUDGE_DISTANCE: Final = 0.002  # of the rig's size
_NOISE: Final = 0.02  # a share this near to 0 or 1 is taken as exactly that


class Probe:
    def __init__(
        self,
        armature: Object,
        bone_names: tuple[str, ...],
        machinery: Machinery,
        world_from_armature: Floats,
    ) -> None:
        self._armature, self._bone_names = armature, bone_names
        self._targets, self._world_from_armature = machinery.outside_targets, world_from_armature

    def __enter__(self) -> Self:
        self._scene = bpy.data.scenes.new("Livebody Probe")
        self._copies = {each: each.copy() for each in (*self._targets, self._armature)}
        try:
            self._set_up()
        except BaseException:
            self.__exit__()
            raise
        return self

    def __exit__(self, *_: object) -> None:
        bpy.data.batch_remove([*self._copies.values()])
        bpy.data.scenes.remove(self._scene)

    def _set_up(self) -> None:
        self._rig = rig = self._copies[self._armature]
        for copy in self._copies.values():
            self._scene.collection.objects.link(copy)
            copy.hide_viewport = False
            if copy.animation_data:
                copy.animation_data.use_tweak_mode = copy.animation_data.use_nla = False
                copy.animation_data.action = None
            copy.parent = self._copies.get(copy.parent, copy.parent)
        for bone in rig.pose.bones:
            bone.matrix_basis = Matrix()
            bone.custom_shape = None
            for constraint in bone.constraints:
                self._redirect(constraint)
        bones = rig.pose.bones
        self._order = [bones.find(name) for name in self._bone_names]
        self._owners = [*(bones[index] for index in self._order), *self._copies.values()]
        self._neutral = self.matrices()
        self._size = float(np.ptp(self._neutral[self._order, :3, 3], axis=0).max())

    def _redirect(self, constraint: Any) -> None:
        if is_passive(constraint):
            path, animation = constraint.path_from_id(), self._rig.animation_data
            for driver in list(animation.drivers) if animation else ():
                if driver.data_path.startswith(path):
                    animation.drivers.remove(driver)
            constraint.enabled = False
        for each in getattr(constraint, "targets", [constraint]):
            if getattr(each, "target", None) in self._copies:
                each.target = self._copies[each.target]

    def matrices(self) -> Floats:
        """(nodes, 4, 4) as they are now."""
        layer = self._scene.view_layers[0]
        layer.update()
        rig = self._rig.evaluated_get(layer.depsgraph)
        bones = np.empty((len(self._order), 4, 4), np.float32)
        rig.pose.bones.foreach_get("matrix", bones.ravel())
        armature_from_world = rig.matrix_world.inverted()
        objects = [
            armature_from_world @ copy.evaluated_get(layer.depsgraph).matrix_world
            for copy in self._copies.values()
        ]
        in_armature = np.concatenate([bones[self._order].swapaxes(1, 2), np.array(objects)])
        return self._world_from_armature @ in_armature

    def measure(self, linkage: Linkage, node: int) -> None:
        """Fill in the node's column of turns, levers and, if it can move, shifts."""
        nodes = linkage.nodes
        # Seen in a mirror, a turn about a bone's axis goes the other way.
        axes = nodes.axes[node].T * np.sign(np.linalg.det(nodes.axes[node]))
        nudged = np.array(
            [self._nudged(node, Matrix.Rotation(_NUDGE_ANGLE, 4, axis)) for axis in "XYZ"]
        )
        after = nudged[..., :3, :3] / np.linalg.norm(nudged[..., :3, :3], axis=-2, keepdims=True)
        turns = after @ nodes.axes.swapaxes(1, 2)
        sines = (turns - turns.swapaxes(-1, -2))[..., (2, 0, 1), (1, 2, 0)] / 2
        shares = np.einsum("ani,ai->n", sines, axes) / (3 * np.sin(_NUDGE_ANGLE))
        linkage.turns[:, node] = _snapped(shares)
        swings = quaternions.to_matrix(quaternions.from_axis_angle(axes, _NUDGE_ANGLE)) - np.eye(3)
        moves = (nudged[..., :3, 3] - nodes.heads).swapaxes(0, 1).reshape(-1, 9)
        linkage.levers[:, node] = moves @ np.linalg.pinv(swings.reshape(9, 3)).T
        if nodes.can_move[node]:
            linkage.shifts[:, node] = self._shifts(linkage, node)

    def _shifts(self, linkage: Linkage, node: int) -> Floats:
        owner, axes = self._owners[node], linkage.nodes.location_axes[node]
        step = np.full(3, _NUDGE_DISTANCE * self._size / np.linalg.norm(axes[:, 0]))
        before = owner.location.copy()
        owner.location = np.array(before) + step
        moves = self.matrices()[:, :3, 3] - linkage.nodes.heads
        owner.location = before
        wanted = axes @ step
        return _snapped(moves @ wanted / (wanted @ wanted))

    def _nudged(self, node: int, nudge: Matrix) -> Floats:
        owner = self._owners[node]
        before = owner.matrix_basis.copy()
        owner.matrix_basis = before @ nudge
        matrices = self.matrices()
        owner.matrix_basis = before
        return matrices


def _snapped(shares: Floats) -> Floats:
    whole = np.round(shares)
    return np.where(np.abs(shares - whole) < _NOISE, whole, shares)
