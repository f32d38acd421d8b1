"""Driving the cast from the live session's newest people."""

from collections.abc import Iterator
from typing import Final

import bpy
import numpy as np
from bpy.types import Object, Scene

from ...engine.body.kinect_joints import SENSOR_FPS
from ...engine.body.people import People
from ...engine.errors import LivebodyError
from ...engine.retarget.transfer.apply import ChannelValues, Transfer, origins_of
from ...engine.retarget.transfer.binding import Binder
from ...engine.retarget.transfer.fallback import stands_untracked
from ...sensor.capture import Moment
from ..live.listener import LiveListener
from ..live.session import LiveSession, listener_or_none
from ..properties.characters import Edits
from ..rigs.bone_map import mapping_signature
from .cast import cast_armatures
from .live_character import LiveCharacter

_LOOK_OVER_S: Final = 0.25  # how often some character is checked for changes to its rig


class Puppeteer(LiveListener):
    """Characters are known by their `session_uid`, which outlasts undo and renaming."""

    order = 10
    shows_previews = True

    def __init__(self) -> None:
        self.characters: dict[int, LiveCharacter] = {}
        self._refused: dict[int, object] = {}  # each with its mapping at the time
        self._binder = Binder()
        self._people: People | None = None
        self._preview: object = None
        self._posed_at = self._looked_at = -np.inf
        self._looks = 0
        self._edits = Edits.count
        self._transfer: Transfer | None = None

    def started(self, session: LiveSession, scene: Scene) -> None:
        self._follow_cast(session, scene, session.capture.clock())

    def ticked(self, session: LiveSession, scene: Scene, moments: list[Moment]) -> None:
        now = session.capture.clock()
        is_due = session.people is not self._people or Edits.count != self._edits
        if not is_due and now - self._posed_at >= 1 / SENSOR_FPS:
            is_due = any(each.fader.is_moving(now) for each in self.characters.values())
        if not is_due:
            return
        if session.preview is not self._preview:
            self._preview = session.preview
            self.recentre()
        self._people, self._posed_at = session.people, now
        self._pose(scene, self._follow_cast(session, scene, now), session.people, now)

    def stopped(self, session: LiveSession, scene: Scene | None) -> None:
        self.put_back(scene)
        self.characters.clear()

    def recentre(self) -> None:
        """Let wherever each person is next seen count as their character's own spot."""
        self._binder = Binder()
        for character in self.characters.values():
            character.person = None

    def put_back(self, scene: Scene | None) -> None:
        """Take the live pose off every character, until the next tick."""
        self._people = None
        for character, armature in self._with_armatures():
            character.put_back(scene, armature)

    def pose_again(self) -> None:
        for character, armature in self._with_armatures():
            character.pose_again(armature)

    def _with_armatures(self) -> Iterator[tuple[LiveCharacter, Object]]:
        for each in bpy.data.objects:
            if each.session_uid in self.characters:
                yield self.characters[each.session_uid], each

    def _follow_cast(self, session: LiveSession, scene: Scene, now: float) -> dict[int, Object]:
        """Bring the characters up to date, and return the armatures that can be driven."""
        cast = {each.session_uid: each for each in cast_armatures(scene) if each.mode != "EDIT"}
        if not self.characters.keys() <= cast.keys():
            for leaving, armature in self._with_armatures():
                if armature.session_uid not in cast:
                    leaving.put_back(scene, armature)
            self.characters = {key: each for key, each in self.characters.items() if key in cast}
        was_edited, self._edits = Edits.count != self._edits, Edits.count
        self._refused = {k: v for k, v in self._refused.items() if k in cast and not was_edited}
        looked_at = None
        if cast and now - self._looked_at > _LOOK_OVER_S:
            self._looked_at, self._looks = now, self._looks + 1
            looked_at = list(cast)[self._looks % len(cast)]
        for key, armature in cast.items():
            character = self.characters.get(key)
            try:
                if character is None:
                    if self._refused.get(key) != mapping_signature(armature):
                        self.characters[key] = LiveCharacter(scene, armature)
                elif was_edited or key == looked_at or not character.fits(armature):
                    character.catch_up(scene, armature, with_settings=was_edited)
            except LivebodyError as error:
                self.characters.pop(key, None)
                self._refused[key] = mapping_signature(armature)
                session.warn(str(error))
        return {key: armature for key, armature in cast.items() if key in self.characters}

    def _pose(self, scene: Scene, cast: dict[int, Object], people: People, now: float) -> None:
        bindings = {key: self.characters[key].puppet.settings.binding for key in cast}
        places = self._binder.bind(now, bindings, people)
        upper_body_only = bool(places) and stands_untracked(people.poses)
        for key, place in places.items():
            character = self.characters[key]
            if character.upper_body_only != upper_body_only:
                character.upper_body_only = upper_body_only
                character.plan_again(scene, cast[key])
            if character.person != people.numbers[place]:
                character.person = people.numbers[place]
                character.origin = origins_of(people.poses[place])
                character.fader.change_person(now)
        live = self._transferred(places, people)
        for key, armature in cast.items():
            character = self.characters[key]
            confidence = people.poses.confidence[places[key]] if key in places else None
            if shown := character.fader.step(now, live.get(key), confidence):
                character.pose(scene, armature, shown)

    def _transferred(self, places: dict[int, int], people: People) -> dict[int, ChannelValues]:
        """All bound characters in one go."""
        if not places:
            return {}
        bound = [self.characters[key] for key in places]
        tables = tuple(character.puppet.plan.tables for character in bound)
        if self._transfer is None or self._transfer.characters != tables:
            self._transfer = Transfer(*tables)
        order = list(places.values())
        poses = people.poses if order == list(range(len(people))) else people.poses[order]
        values = self._transfer.of(poses, np.array([each.origin for each in bound]))
        counts = [len(character.puppet.owners) for character in bound]
        return {
            key: ChannelValues(
                values.rotations[n, :count], values.locations[n, :count], values.travel[n]
            )
            for n, (key, count) in enumerate(zip(places, counts, strict=True))
        }


def puppeteer_or_none() -> Puppeteer | None:
    return listener_or_none(Puppeteer)
