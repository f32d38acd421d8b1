"""What live tracking knew beyond the frames. A take keeps it among its notes."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, Final

import numpy as np

from ..arrays import Floats
from ..body.names import MAX_PEOPLE

_FLOOR_NOTE: Final = "floor_plane"
_NUMBERS_NOTE: Final = "person_numbers"
_MAX_ID_DIGITS: Final = 20


@dataclass(frozen=True, eq=False)
class Hints:
    floor: Floats | None = None  # a plane that beats the sensor's, as from the depth image
    numbers: Mapping[int, int] = field(default_factory=dict)  # each tracking id's number, live

    def as_notes(self) -> dict[str, Any]:
        notes = {_NUMBERS_NOTE: {str(key): number for key, number in self.numbers.items()}}
        return notes if self.floor is None else {**notes, _FLOOR_NOTE: self.floor.tolist()}

    @staticmethod
    def from_notes(notes: Mapping[str, Any]) -> "Hints":
        """A take solves without hints too, so whatever is malformed is left out."""
        plane, stored = notes.get(_FLOOR_NOTE), notes.get(_NUMBERS_NOTE)
        numbers = {
            int(key): number
            for key, number in (stored.items() if isinstance(stored, dict) else ())
            if key.isdecimal() and len(key) <= _MAX_ID_DIGITS
            if type(number) is int and 1 <= number <= MAX_PEOPLE
        }
        is_plane = isinstance(plane, list) and [type(part) for part in plane] == [float] * 4
        return Hints(np.array(plane) if is_plane else None, numbers)


NO_HINTS: Final = Hints()
