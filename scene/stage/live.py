"""Moving what follows the characters while live."""

import bpy
import numpy as np
from bpy.types import Object, Scene

from ...engine.body.kinect_joints import HandState
from ...engine.body.people import People
from ...sensor.capture import Moment
from ..baking.keys import assign_action
from ..live.listener import LiveListener
from ..live.session import LiveSession, session_or_none
from ..puppets.cast import cast_armatures
from ..puppets.live import puppeteer_or_none
from .body import MappedBody
from .owned import has_own_keys, owned
from .tools.first_person import FIRST_PERSON, LiveFirstPerson
from .tools.held import Handling, prop_entries
from .tools.physics import LivePhysics
from .tools.trails import TRAIL, LiveTrails, clear_live_trails


class _Followers:
    def __init__(self, armature: Object) -> None:
        self.body = MappedBody(armature)
        self.trails, self.camera = LiveTrails(), LiveFirstPerson()


class Stagehand(LiveListener):
    """Objects are known by their `session_uid`."""

    order = 30
    shows_previews = True

    def __init__(self) -> None:
        self._followers: dict[int, _Followers] = {}
        self._handlings: dict[tuple[int, int], Handling] = {}  # by prop and armature
        self._set_aside: dict[int, int] = {}  # each object's baked action
        self._physics = LivePhysics()
        self._people: People | None = None

    def ticked(self, session: LiveSession, scene: Scene, moments: list[Moment]) -> None:
        now = session.capture.clock()
        if session.people is not self._people:
            self._people = session.people
            followed = [each for each in cast_armatures(scene) if needs_poses(scene, each)]
            if followed:
                bpy.context.view_layer.update()
            for armature in followed:
                self._follow(scene, armature, session.people, now)
        self._physics.step(scene, now)

    def recording_started(self, session: LiveSession, scene: Scene) -> None:
        """A take begins with everything in its place, as its bake will."""
        self._put_props_back()
        self._physics.restart(scene, session.capture.clock())

    def stopped(self, session: LiveSession, scene: Scene | None) -> None:
        self.put_back(scene)

    def put_back(self, scene: Scene | None) -> None:
        """Until the next tick."""
        self._put_props_back()
        actions = {action.session_uid: action for action in bpy.data.actions}
        for each in bpy.data.objects:
            if action := actions.get(self._set_aside.get(each.session_uid)):
                assign_action(each, action)
                action.use_fake_user = False
        self._set_aside.clear()
        for followers in self._followers.values():
            followers.camera.put_back()
        if scene is not None:
            clear_live_trails(scene)
            self._physics.put_back(scene)

    def _follow(self, scene: Scene, armature: Object, people: People, now: float) -> None:
        puppeteer, key = puppeteer_or_none(), armature.session_uid
        character = puppeteer.characters.get(key) if puppeteer else None
        if character is None:
            return
        if key not in self._followers or not self._followers[key].body.fits(armature):
            self._followers[key] = _Followers(armature)
        followers, entries = self._followers[key], prop_entries(scene, armature)
        for moved in (*owned(scene, FIRST_PERSON, armature), *(entry.prop for entry in entries)):
            self._set_keys_aside(moved)
        pose = followers.body.read(armature)
        followers.trails.step(scene, armature, now, pose)
        followers.camera.step(scene, armature, followers.body, now, pose)
        hand_states = np.full(2, HandState.OPEN, np.uint8)
        if character.person in people.numbers:
            hand_states = people.poses.hand_states[people.numbers.index(character.person)]
        for entry in entries:
            if (pair := (entry.prop.session_uid, key)) not in self._handlings:
                self._handlings[pair] = Handling(entry.prop)
            self._handlings[pair].step(entry, followers.body, pose, hand_states)

    def _set_keys_aside(self, moved: Object) -> None:
        """Baked keys would put the object back at every change of frame."""
        if has_own_keys(moved):
            action = moved.animation_data.action
            self._set_aside[moved.session_uid], action.use_fake_user = action.session_uid, True
            moved.animation_data.action = None

    def _put_props_back(self) -> None:
        objects = {each.session_uid: each for each in bpy.data.objects} if self._handlings else {}
        for (prop, _), handling in reversed(self._handlings.items()):
            if prop in objects:
                handling.put_back(objects[prop])
        self._handlings.clear()


def needs_poses(scene: Scene, armature: Object) -> bool:
    return any(owned(scene, role, armature) for role in (TRAIL, FIRST_PERSON)) or bool(
        hasattr(armature, "livebody") and prop_entries(scene, armature)
    )


def stagehand_or_none() -> Stagehand | None:
    session = session_or_none()
    listeners = session.listeners if session else ()
    return next((each for each in listeners if isinstance(each, Stagehand)), None)
