"""Shape keys that follow the live face, or a previewed one."""

from dataclasses import dataclass, field
from typing import Final

import bpy
import numpy as np
from bpy.app.handlers import persistent
from bpy.types import Object, Scene

from ...engine.arrays import Floats
from ...engine.body.kinect_joints import FaceProperty
from ...engine.body.people import People
from ...engine.face.easing import eased_live
from ...sensor.capture import Moment
from ..live.listener import LiveListener
from ..live.session import LiveSession, session_or_none
from ..properties.characters import Edits
from ..properties.face import face_settings
from ..puppets.cast import cast_armatures
from ..puppets.live import puppeteer_or_none
from .keys import driven_blocks

_LOOK_OVER_S: Final = 3.0  # how often a character is checked for new meshes and shape keys
_UNSEEN_CHANGE: Final = 0.002  # every write has Blender deform the mesh again

_BlockId = tuple[int, str]  # the owner's session_uid, and the shape key's name


@dataclass
class _Face:
    shown: Floats = field(default_factory=lambda: np.zeros(len(FaceProperty)))
    weights: dict[_BlockId, Floats] = field(default_factory=dict)
    earlier: dict[_BlockId, float] = field(default_factory=dict)
    looked_at: float = -np.inf


class FaceListener(LiveListener):
    """A character's shape keys are left alone until its person's face first moves."""

    order = 20
    shows_previews = True

    def __init__(self) -> None:
        self._faces: dict[int, _Face] = {}
        self._people: People | None = None
        self._time = 0.0
        self._edits = Edits.count

    def ticked(self, session: LiveSession, scene: Scene, moments: list[Moment]) -> None:
        people, now, puppeteer = session.people, session.capture.clock(), puppeteer_or_none()
        if people is self._people or puppeteer is None:
            return
        self._people, elapsed_s, self._time = people, now - self._time, now
        if not self._faces and not people.poses.face.any():
            return
        if self._edits != Edits.count:
            self._edits = Edits.count
            self.put_back()
        for armature in cast_armatures(scene):
            character = puppeteer.characters.get(armature.session_uid)
            wanted = np.zeros(len(FaceProperty))
            if character and character.person in people.numbers:
                wanted = people.poses.face[people.numbers.index(character.person)]
            if armature.session_uid in self._faces or wanted.any():
                face = self._faces.setdefault(armature.session_uid, _Face())
                _follow(face, armature, wanted, elapsed_s, now)

    def stopped(self, session: LiveSession, scene: Scene | None) -> None:
        self.put_back()

    def put_back(self) -> None:
        for face in self._faces.values():
            _write(face.earlier)
            face.earlier, face.looked_at = {}, -np.inf


@persistent
def put_faces_back(*_file: object) -> None:
    """Take the live values off every shape key, until the next tick."""
    session = session_or_none()
    for listener in session.listeners if session else ():
        if isinstance(listener, FaceListener):
            listener.put_back()


def _follow(face: _Face, armature: Object, wanted: Floats, elapsed_s: float, now: float) -> None:
    if now - face.looked_at > _LOOK_OVER_S:
        face.looked_at, face.weights = now, {}
        for key, block, weights in driven_blocks(armature, face_settings(armature)):
            face.weights[key.session_uid, block.name] = weights
            face.earlier.setdefault((key.session_uid, block.name), block.value)
    if face.weights:
        face.shown = eased_live(face.shown, wanted, elapsed_s)
        values = {block: float(face.shown @ weights) for block, weights in face.weights.items()}
        _write(values, _UNSEEN_CHANGE)


def _write(values: dict[_BlockId, float], tolerance: float = 0.0) -> None:
    keys = {key.session_uid: key for key in bpy.data.shape_keys}
    for (owner, name), value in values.items():
        block = keys[owner].key_blocks.get(name) if owner in keys else None
        if block and abs(block.value - value) > tolerance:
            block.value = value
