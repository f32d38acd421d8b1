"""The columns of the joint CSV, and the other names that loggers give them."""

import re
from dataclasses import dataclass
from functools import cache
from typing import Final

from ..body.kinect_joints import KINECT_JOINTS
from ..errors import InputError
from ..text.words import plain_name

POSITION_COLUMNS: Final = [f"{joint}.{axis}" for joint in KINECT_JOINTS for axis in "xyz"]
STATE_COLUMNS: Final = [f"{joint}.state" for joint in KINECT_JOINTS]
HAND_COLUMNS: Final = ["hand_left", "hand_right"]
FLOOR_COLUMNS: Final = [f"floor.{part}" for part in "xyzw"]

# Where a header has several, the first is taken.
_TIME_NAMES: Final = ("time", "relativetime", "timestamp", "frametime", "elapsed", "elapsedtime")
_BODY_NAMES: Final = ("body", "trackingid", "bodyid", "skeletonid", "person", "bodyindex", "user")
_TIME_UNITS: Final = {
    "seconds": ("", "s", "sec", "seconds"),
    "milliseconds": ("ms", "msec", "millis", "milliseconds"),
    "microseconds": ("us", "μs", "usec", "microseconds"),
    "ticks of 100 ns": ("ticks", "100ns"),
    "nanoseconds": ("ns", "nanoseconds"),
}
_NOTE_IN_BRACKETS: Final = re.compile(r"[(\[](?![xyzw][)\]]).*?[)\]]", re.IGNORECASE)
_JOINT_PART: Final = re.compile(
    r"(?:jointtype|joints?)?(?P<joint>[a-z]+?)(?:position|pos|camera|tracking)?"
    r"(?P<part>[xyz]|state)(?:m|cm|mm)?"
)
_SIDE_FIRST: Final = re.compile(r"(left|right)(.+)")
_FLOOR_PART: Final = re.compile(r"floor(?:clip)?(?:plane)?([xyzw])")
_JOINT_BY_PLAIN_NAME: Final = {plain_name(joint): joint for joint in KINECT_JOINTS}
_ESSENTIAL_JOINTS: Final = ("ShoulderLeft", "ShoulderRight")


@dataclass(frozen=True)
class TimeColumn:
    place: int
    name: str  # as the header has it
    unit: str


@dataclass(frozen=True)
class Columns:
    places: dict[str, int]  # by our own name
    time_unit: str
    other_times: list[TimeColumn]  # the surest first

    def of(self, names: list[str]) -> list[int | None]:
        return [self.places.get(name) for name in names]


def is_header(cells: list[str]) -> bool:
    return sum(_meaning_or_none(cell) is not None for cell in cells) >= 4


def columns_in(header: list[str], file_name: str) -> Columns:
    found: dict[str, list[tuple[int, int]]] = {}
    for place, cell in enumerate(header):
        if meaning := _hand_state_or_none(cell, header) or _meaning_or_none(cell):
            found.setdefault(meaning[0], []).append((meaning[1], place))
    for name, candidates in found.items():
        if [rank for rank, _ in candidates].count(min(candidates)[0]) > 1:
            raise InputError(f"{file_name} has two columns named {name}. Delete one.")
    places = {name: min(candidates)[1] for name, candidates in found.items()}
    begun = [joint for joint in KINECT_JOINTS if any(f"{joint}.{a}" in places for a in "xyz")]
    needed = ["time"] + [f"{joint}.{a}" for joint in (*_ESSENTIAL_JOINTS, *begun) for a in "xyz"]
    if missing := [name for name in dict.fromkeys(needed) if name not in places]:
        raise InputError(
            f"{file_name} lacks the column {', '.join(missing[:6])}. "
            "Check its header, and that the file is not cut off."
        )
    time, *other_times = (_time_column(header, place) for _, place in sorted(found["time"]))
    return Columns(places, time.unit, other_times)


def _time_column(header: list[str], place: int) -> TimeColumn:
    _, unit = _time_names().get(plain_name(header[place]), (0, "seconds"))
    return TimeColumn(place, header[place], unit)


def _meaning_or_none(cell: str) -> tuple[str, int] | None:
    """Our name for the column, and a rank: the lower, the surer."""
    name = plain_name(_NOTE_IN_BRACKETS.sub("", cell[:100]))
    if name in _time_names():
        return "time", _time_names()[name][0]
    if name in _BODY_NAMES:
        return "body", _BODY_NAMES.index(name)
    if floor := _FLOOR_PART.fullmatch(name):
        return f"floor.{floor[1]}", 0
    if (hand := _joint_or_none(name)) in ("HandLeft", "HandRight"):
        return HAND_COLUMNS[hand == "HandRight"], 0
    if (part := _JOINT_PART.fullmatch(name)) and (joint := _joint_or_none(part["joint"])):
        column = f"{joint}.{part['part']}"
        return column, int(name != plain_name(column))
    return None


def _hand_state_or_none(cell: str, header: list[str]) -> tuple[str, int] | None:
    """The SDK's HandLeftState says open or closed, unless other joints have columns named so."""
    if plain_name(cell) in ("handleftstate", "lefthandstate", "handrightstate", "righthandstate"):
        spelled = cell.casefold()
        if "." not in cell and spelled.replace("hand", "shoulder") not in map(str.casefold, header):
            return HAND_COLUMNS["right" in spelled], 1
    return None


def _joint_or_none(name: str) -> str | None:
    return _JOINT_BY_PLAIN_NAME.get(_SIDE_FIRST.sub(r"\2\1", name) if name[:1] in "lr" else name)


@cache
def _time_names() -> dict[str, tuple[int, str]]:
    """To each plain name its rank and its unit."""
    names = [
        (stem + ending, unit)
        for stem in (*_TIME_NAMES, "t", "")
        for unit, endings in _TIME_UNITS.items()
        for ending in endings
        if stem or len(ending) > 1
    ]
    return {name: (rank, unit) for rank, (name, unit) in enumerate(names)}
