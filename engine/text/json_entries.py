"""A long JSON list of objects, read one at a time.

That takes little memory, and saves what a cut-off file still holds.
"""

import json
import re
from collections.abc import Collection, Iterator
from contextlib import suppress
from typing import Any, Final

from ..errors import InputError, Warn
from .edited_json import GAP, CutOffError, JsonError, value_at
from .file import TextFile

MAX_ENTRY_LENGTH: Final = 1_000_000

_BEFORE_ENTRIES: Final = re.compile(r"(?:[^{/#]+|(?://|#)[^\n]*|/\*.*?(?:\*/|\Z)|/)*+", re.DOTALL)
# An object that holds the entries by their numbers, or in a list after some plain values.
_WRAPPER: Final = re.compile(
    r'\{(?=\s*"\d+"\s*:)|\{(?:\s*"[^"]*"\s*:[^][{},]*,)*+\s*"([^"]*)"\s*:(?=\s*\[\s*\{)'
)
_BETWEEN_ENTRIES: Final = re.compile(rf'(?:{GAP}(?:[][}}]|null|"\d+"\s*:))*+{GAP}', re.DOTALL)
_USUAL_LENGTH: Final = 150_000  # of six bodies, indented
_DECODER: Final = json.JSONDecoder()


def entries_of(file: TextFile, own_keys: Collection[str], warn: Warn) -> Iterator[Any]:
    """All their text is in lower case.

    The list may be wrapped in an object, which is told from an entry by its lack of `own_keys`.
    """
    pieces = map(str.lower, file.pieces())
    text = next(pieces, "")
    place, lines_before = _end_of(_BEFORE_ENTRIES, text, 0), 0
    if (wrapper := _WRAPPER.match(text, place)) and wrapper[1] not in own_keys:
        place = wrapper.end()
    while True:
        while len(text) - place <= MAX_ENTRY_LENGTH and (piece := next(pieces, "")):
            lines_before += text.count("\n", 0, place)
            text, place = text[place:] + piece, 0
        if (start := _end_of(_BETWEEN_ENTRIES, text, place)) > place:
            place = start
            continue
        if place == len(text):
            return
        try:
            entry, place = _entry_at(text, place)
        except JsonError as error:
            line = lines_before + text.count("\n", 0, error.place) + 1
            if not isinstance(error, CutOffError):
                raise InputError(f"{file.name}, line {line}: {error}. Mend it there.") from None
            warn(f"{file.name}: the last entry is cut off and was left out.")
            return
        yield entry


def _entry_at(text: str, place: int) -> tuple[Any, int]:
    with suppress(ValueError, RecursionError):
        # A slice, because a failure costs as much as all the text before it.
        entry, length = _DECODER.raw_decode(text[place : place + _USUAL_LENGTH])
        return entry, place + length
    try:
        entry, end = value_at(text, place)
    except CutOffError:
        if len(text) - place <= MAX_ENTRY_LENGTH:
            raise
        entry, end = None, len(text)
    if end - place > MAX_ENTRY_LENGTH:
        cause = f"an entry is longer than the limit of {MAX_ENTRY_LENGTH:,} characters"
        raise JsonError(cause, place)
    return entry, end


def _end_of(pattern: re.Pattern[str], text: str, place: int) -> int:
    found = pattern.match(text, place)
    return found.end() if found else place
