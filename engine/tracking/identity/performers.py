"""Knowing people by their saved profiles."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Final

from ...arrays import Floats
from ...body.proportions import misfit
from ...profiles.profile import Profile
from ...profiles.store import find_profile, saved_profiles
from ...solving.shape import BodyShape
from ..appearances import Appearance
from ..settings import TrackingSettings
from .matching import best_pairs

_RECOGNISED_MISFIT: Final = 9.0  # strict, because a wrong name brings a wrong skeleton
_KEEPING_BONUS: Final = 4.0  # so that a name does not flicker between two people of a size
_CHOSEN_GAIN: Final = 1e6  # the chosen profile goes to somebody, however badly it fits


@dataclass(frozen=True)
class Performer:
    name: str = ""
    shape: BodyShape | None = None  # None: the solver learns it


@dataclass(frozen=True)
class Company:
    """The profiles that are in play."""

    chosen: Profile | None = None
    others: tuple[Profile, ...] = ()

    @staticmethod
    def of(settings: TrackingSettings) -> "Company":
        chosen = find_profile(settings.profile) if settings.profile.strip() else None
        saved = saved_profiles().values() if settings.recognise else ()
        others = (p for p in saved if not p.members and not (chosen and p.name == chosen.name))
        return Company(chosen, tuple(others))

    def __bool__(self) -> bool:
        return bool(self.chosen or self.others)

    def recognise(self, people: Sequence[Floats], names_so_far: Sequence[str]) -> list[Performer]:
        """One for each person's proportions. A troupe's mean skeleton goes to everybody."""
        troupe = self.chosen if self.chosen and self.chosen.members else None
        profiles = [*([self.chosen] if self.chosen and not troupe else []), *self.others]
        gains = [
            [self._gain(profile, proportions, name) for profile in profiles]
            for proportions, name in zip(people, names_so_far, strict=True)
        ]
        known = {person: profiles[column] for person, column in best_pairs(gains).items()}
        performers = []
        for person in range(len(people)):
            own = known.get(person)
            skeleton = troupe or own
            performers.append(
                Performer(own.name if own else "", skeleton.shape if skeleton else None)
            )
        return performers

    def performers_of(self, people: Sequence[Appearance]) -> list[Performer]:
        if not self:
            return [Performer()] * len(people)
        return self.recognise([person.proportions() for person in people], [""] * len(people))

    def _gain(self, profile: Profile, proportions: Floats, name_so_far: str) -> float:
        allowed = _CHOSEN_GAIN if profile is self.chosen else _RECOGNISED_MISFIT
        kept = _KEEPING_BONUS if profile.name == name_so_far else 0.0
        return allowed + kept - misfit(profile.proportions, proportions)
