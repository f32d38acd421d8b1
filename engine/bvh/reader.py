"""Reading BVH files as programs really write them."""

import math
import re
from dataclasses import dataclass, field
from pathlib import Path
from typing import Final

import numpy as np

from ..arrays import Floats
from ..errors import InputError
from ..files import read_text
from .clip import BvhClip

MAX_FILE_BYTES: Final = 500_000_000
MAX_JOINTS: Final = 2000

_MAX_HIERARCHY_CHARACTERS: Final = 2_000_000
_MAX_VALUE: Final = 1e9
_DEFAULT_FRAME_SECONDS: Final = 1 / 30
_FRAME_SECONDS_RANGE: Final = (1e-4, 60.0)
_COMMON_RATES: Final = (30, 60, 120, 24, 25, 50, 100, 15, 90, 240, 48, 12, 125, 200)
_MOTION_HEADER: Final = re.compile(
    r"\bMOTION\s+(?:Frames\s*:?\s*(?P<frames>\S+)\s+)?Frame\s*Time\s*:?[ \t]*(?P<time>\S*)",
    re.IGNORECASE,
)
# A name runs to the end of its line, or to the brace of a file written on one line.
_STATEMENT: Final = re.compile(
    r"""\s*(?:
        (?:ROOT|JOINT)\b[ \t]*(?P<name>[^\n]*?)(?=\s{1,80}\{\s|\{\s|\n|$)
      | (?P<end>End[ \t_]*Site\b[^\n{]*)
      | OFFSET\s+(?P<offset>[^\s{}]+\s+[^\s{}]+\s+[^\s{}]+)
      | CHANNELS\s+(?P<count>\d{1,3})(?P<channels>(?:\s+[XYZ](?:position|rotation|scale))*)
      | (?P<brace>[{}])
      | HIERARCHY | (?:\#|//)[^\n]*
    )""",
    re.IGNORECASE | re.VERBOSE,
)


class _DamageError(Exception):
    """What is wrong with the text; `parse_bvh` adds the file's name and the remedy."""


def read_bvh(path: Path) -> BvhClip:
    return parse_bvh(read_text(path, MAX_FILE_BYTES), path.name)


def parse_bvh(text: str, file_name: str) -> BvhClip:
    """A skeleton with no MOTION part is a clip with no frames."""
    head = text[:_MAX_HIERARCHY_CHARACTERS]
    header = _MOTION_HEADER.search(head)
    try:
        skeleton = _Skeleton()
        skeleton.read(head[: header.start()] if header else head)
        width = sum(map(len, skeleton.channels))
        values = _frames(text, header, width) if header else np.empty((0, width))
        frame_seconds = _frame_seconds(header["time"] if header else "0")
    except _DamageError as damage:
        raise InputError(
            f"{file_name} cannot be read as BVH: {damage}. Export it again, or choose another file."
        ) from None
    return BvhClip(
        names=_told_apart(skeleton.names),
        parents=np.array(skeleton.parents),
        offsets=np.array(skeleton.offsets),
        end_sites=skeleton.end_sites,
        channels=tuple(skeleton.channels),
        values=values,
        frame_seconds=frame_seconds,
    )


@dataclass
class _Skeleton:
    names: list[str] = field(default_factory=list)
    parents: list[int] = field(default_factory=list)
    offsets: list[Floats] = field(default_factory=list)
    channels: list[tuple[str, ...]] = field(default_factory=list)
    end_sites: dict[int, Floats] = field(default_factory=dict)
    # The joints whose braces are open. An End Site stands there as None.
    _open: list[int | None] = field(default_factory=list)
    _declared: list[int | None] = field(default_factory=list)

    def read(self, text: str) -> None:
        place, text = 0, text.rstrip()
        while place < len(text):
            statement = _STATEMENT.match(text, place)
            if statement is None or not self._take(statement):
                found = text[place:].lstrip()
                line = text.count("\n", 0, len(text) - len(found)) + 1
                raise _DamageError(f"line {line} has {found.splitlines()[0][:40]!r} out of place")
            place = statement.end()
        if not self.names:
            raise _DamageError("it has no ROOT joint")
        if self._open or self._declared:
            raise _DamageError("its skeleton is cut short")

    def _take(self, statement: re.Match[str]) -> bool:
        """False if the statement cannot stand here."""
        if statement["brace"] == "{":
            self._open += self._declared
            return bool(self._declared) and self._declared.pop() is self._open[-1]
        if statement["name"] is not None:
            return self._add_joint(statement["name"].strip())
        if statement.lastgroup is None:
            return True
        if not self._open or self._declared:
            return False
        joint = self._open[-1]
        if statement["brace"]:
            self._open.pop()
        elif statement["end"]:
            self._declared.append(None)
            return joint is not None
        elif statement["offset"]:
            self._set_offset(np.array([_number(word) for word in statement["offset"].split()]))
        else:
            names = tuple(name.capitalize() for name in statement["channels"].split())
            if joint is not None:
                self.channels[joint] = names
            return len(names) == int(statement["count"])
        return True

    def _add_joint(self, name: str) -> bool:
        parent = self._open[-1] if self._open else -1
        if parent is None or self._declared:
            return False
        if len(self.names) == MAX_JOINTS:
            raise _DamageError(f"it has more than the limit of {MAX_JOINTS} joints")
        self._declared.append(len(self.names))
        self.names.append(name or "Joint")
        self.parents.append(parent)
        self.offsets.append(np.zeros(3))
        self.channels.append(())
        return True

    def _set_offset(self, offset: Floats) -> None:
        joint = next(joint for joint in reversed(self._open) if joint is not None)
        if self._open[-1] is None:
            self.end_sites[joint] = offset
        else:
            self.offsets[joint] = offset


def _told_apart(names: list[str]) -> tuple[str, ...]:
    """Joints are mapped by name, so one that repeats gets a number."""
    taken: dict[str, None] = {}
    for name in names:
        unique, number = name, 0
        while unique in taken:
            number += 1
            unique = f"{name}.{number:03}"
        taken[unique] = None
    return tuple(taken)


def _number(word: str) -> float:
    try:
        number = float(word.strip(",").replace(",", "."))
    except ValueError:
        number = math.nan
    if not abs(number) < _MAX_VALUE:
        raise _DamageError(f"{word[:40]!r} stands where a number belongs")
    return number


def _frame_seconds(word: str) -> float:
    """A time that is a common rate's, rounded or cut to the digits written, is made exact."""
    seconds = _number(word)
    if seconds == 0:
        return _DEFAULT_FRAME_SECONDS
    if not _FRAME_SECONDS_RANGE[0] <= seconds <= _FRAME_SECONDS_RANGE[1]:
        raise _DamageError(f"a frame time of {word[:40]} seconds is out of range")
    digits = len(f"{seconds:.12f}".rstrip("0").partition(".")[2])
    step = 10.0**-digits
    near = [rate for rate in _COMMON_RATES if -step / 2 <= 1 / rate - seconds < step]
    if digits < 2 or not near:
        return seconds
    return 1 / min(near, key=lambda rate: abs(1 / rate - seconds))


def _frames(text: str, header: re.Match[str], width: int) -> Floats:
    """The rows are believed over the declared count, which is often wrong."""
    lines = text[header.end() :].replace(", ", " ").replace(",", ".").split("\n")
    rows = [line for line in lines if line.strip(" \t\x00\x1a")]
    if not rows or not width:
        return np.empty((0, width))
    declared = int(header["frames"]) if re.fullmatch(r"\d{1,9}", header["frames"] or "") else 0
    if len(rows[0].split()) != width:
        return _wrapped_frames(rows, declared, width)
    whole = len(rows)
    while len(rows[whole - 1].split()) != width:
        whole -= 1
    try:
        values = np.loadtxt(rows[:whole], ndmin=2, comments=None)
        if (np.abs(values) < _MAX_VALUE).all():
            return values
    except ValueError:
        pass
    return _frames_one_by_one(rows[:whole], declared, width)


def _frames_one_by_one(rows: list[str], declared: int, width: int) -> Floats:
    """Names the first bad row, unless it comes after all the declared frames."""
    values = np.empty((len(rows), width))
    for frame, row in enumerate(rows):
        try:
            words = row.split()
            if len(words) != width:
                raise _DamageError(f"it has {len(words)} values for {width} channels")
            values[frame] = [_number(word) for word in words]
        except _DamageError as damage:
            if 0 < declared <= frame or 0 < frame == len(rows) - 1:
                return values[:frame]
            raise _DamageError(f"in frame {frame + 1}, {damage}") from None
    return values


def _wrapped_frames(rows: list[str], declared: int, width: int) -> Floats:
    """Frames that do not have a line each."""
    words = " ".join(rows).split()
    if len(words) != declared * width:
        raise _DamageError(f"in frame 1, it has {len(rows[0].split())} values for {width} channels")
    return np.array([_number(word) for word in words]).reshape(declared, width)
