"""Props that a character's hands pick up and let go."""

from typing import Any

import numpy as np
from bpy.types import Object, Scene
from mathutils import Matrix

from ....engine.arrays import Codes, Floats
from ....engine.baking.curves import channel_curves
from ....engine.baking.rotation_modes import continuous_channels, rotation_property
from ....engine.body.skeleton import joints
from ....engine.errors import InputError
from ....engine.stage.grip import Grip, palm_matrices
from ....engine.stage.settings import GripSettings
from ...baking.keys import assign_action
from ...properties.declared import read_settings
from ...puppets.casting import armature_of_or_none
from ..body import BodyPose, MappedBody
from ..owned import has_own_keys, remove_own_keys, replace_own_keys


def add_prop(armature: Object, prop: Object | None) -> None:
    if prop is None or armature_of_or_none(prop) is not None:
        raise InputError("Select the object to pick up first. It cannot be part of a character.")
    entries = armature.livebody.stage.props
    if all(entry.prop != prop for entry in entries):
        entries.add().prop = prop


def remove_prop(armature: Object, index: int) -> None:
    entries = armature.livebody.stage.props
    if index < len(entries):
        unkey_prop(entries[index])
        entries.remove(index)


def prop_entries(scene: Scene, armature: Object) -> list[Any]:
    entries = armature.livebody.stage.props
    return [entry for entry in entries if entry.prop and entry.prop.name in scene.objects]


def unkey_prop(entry: Any) -> None:
    """Back to how it was before any bake."""
    if (prop := entry.prop) and has_own_keys(prop):
        remove_own_keys(prop)
        animation = prop.animation_data
        if entry.earlier_action:
            assign_action(prop, entry.earlier_action)
        elif not animation.drivers and not animation.nla_tracks:
            prop.animation_data_clear()
        _put(prop, entry.home, animated=entry.was_animated_body)


class Handling:
    """One prop through one live session or bake."""

    def __init__(self, prop: Object) -> None:
        self._grip = Grip()
        self._home: Matrix | None = None  # known once it has been picked up
        self._was_animated_body = bool(prop.rigid_body and prop.rigid_body.kinematic)
        self.history: list[tuple[Matrix, bool]] = []

    def step(self, entry: Any, body: MappedBody, pose: BodyPose, hand_states: Codes) -> None:
        prop, hands = entry.prop, joints("Hand")
        palms = palm_matrices(pose.positions[hands], pose.rotations[hands], body.size)
        was_held = self._grip.side is not None
        held = self._grip.step(
            read_settings(entry, GripSettings),
            palms,
            hand_states,
            np.array(prop.matrix_world),
            np.array(prop.bound_box),
        )
        if held is not None:
            if self._home is None:
                self._home = prop.matrix_basis.copy()
            prop.matrix_world = Matrix(held.tolist())
        if prop.rigid_body and was_held != (held is not None):
            prop.rigid_body.kinematic = not was_held or self._was_animated_body

    def note_frame(self, prop: Object) -> None:
        self.history.append((prop.matrix_basis.copy(), self._grip.side is not None))

    def put_back(self, prop: Object) -> None:
        if self._home is not None:
            _put(prop, self._home, animated=self._was_animated_body)

    def key(self, entry: Any, frames: Floats) -> None:
        """What `note_frame` saw, if the prop was ever picked up."""
        prop, held = entry.prop, np.array([is_held for _, is_held in self.history])
        self.put_back(prop)
        if self._home is None:
            return
        entry.home = [value for column in self._home.col for value in column]
        entry.was_animated_body = self._was_animated_body
        entry.earlier_action = prop.animation_data.action if prop.animation_data else None
        places = np.array([matrix.translation for matrix, _ in self.history])
        turns = np.array([matrix.to_quaternion() for matrix, _ in self.history])
        mode = prop.rotation_mode
        channels = {"location": places, rotation_property(mode): continuous_channels(turns, mode)}
        if prop.rigid_body and not self._was_animated_body:
            channels["rigid_body.kinematic"] = held[:, None].astype(float)
        curves = [
            c for path, rows in channels.items() for c in channel_curves(path, "", frames, rows)
        ]
        replace_own_keys(prop, curves)


def _put(prop: Object, basis: Matrix, *, animated: bool) -> None:
    prop.matrix_basis = basis
    if prop.rigid_body:
        prop.rigid_body.kinematic = animated
