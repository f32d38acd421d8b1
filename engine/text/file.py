"""Reading a text file in any encoding and with any line ends, within limits."""

import io
import os
import re
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import BinaryIO, Final

from ..errors import InputError
from ..files import open_bytes
from .encodings import encoding_of

MAX_LINES: Final = 2_000_000
MAX_LINE_LENGTH: Final = 1_000_000

_PIECE: Final = 1 << 20
_BEGINNING: Final = 1 << 16
# A crash leaves zeros at the end of a file, and joining files leaves their marks in the middle.
_FILLER: Final = re.compile("[\0\x1a\ufeff]+")

Line = tuple[int, str]  # its number, from 1, and its text


class TextFile:
    """Each way of reading starts at the beginning, and gives plain line feeds."""

    def __init__(self, name: str, data: BinaryIO) -> None:
        self.name = name
        self._data = data
        self._text = io.TextIOWrapper(data, encoding_of(data.read(_PIECE)), errors="replace")

    def beginning(self) -> str:
        """Enough to tell the format by."""
        self._text.seek(0)
        return _without_filler(self._text.read(_BEGINNING))

    def pieces(self) -> Iterator[str]:
        self._text.seek(0)
        return map(_without_filler, iter(partial(self._text.read, _PIECE), ""))

    def lines(self) -> Iterator[Line]:
        """Those that are not blank. Each ends in a line feed, unless the file stops short of it."""
        self._check_line_count()
        self._text.seek(0)
        for number, raw in enumerate(iter(partial(self._text.readline, MAX_LINE_LENGTH + 1), "")):
            line = _without_filler(raw).replace("\N{NO-BREAK SPACE}", " ")
            if len(raw) > MAX_LINE_LENGTH and not raw.endswith(("\n", "\0")):
                raise InputError(
                    f"{self.name}, line {number + 1} is longer than the limit of "
                    f"{MAX_LINE_LENGTH:,} characters. Give each frame a line of its own."
                )
            line = line.removesuffix("\N{REPLACEMENT CHARACTER}")  # cut off within a character
            if line and not line.isspace():
                yield number + 1, line

    def _check_line_count(self) -> None:
        """Ahead of the reading, so that a file past the limit costs neither time nor memory."""
        self._data.seek(0)
        feeds = returns = 0
        while piece := self._data.read(_PIECE):
            feeds += piece.count(b"\n")
            returns += piece.count(b"\r") if b"\r" in piece else 0
            if max(feeds, returns) > MAX_LINES:
                raise InputError(
                    f"{self.name} has more than the limit of {MAX_LINES:,} lines. Split the file."
                )


@contextmanager
def open_text(path: Path, max_bytes: float) -> Iterator[TextFile]:
    with open_bytes(path) as data:
        size = os.fstat(data.fileno()).st_size
        if size > max_bytes:
            raise InputError(
                f"{path.name} is larger than the limit of {max_bytes / 1e6:g} MB. "
                "Split it, or choose another file."
            )
        file = TextFile(path.name, data)
        if size <= _BEGINNING and not file.beginning().strip():
            raise InputError(f"{path.name} is empty. Choose another file.")
        yield file


def read_text(path: Path, max_bytes: int) -> str:
    with open_text(path, max_bytes) as file:
        return "".join(file.pieces())


def _without_filler(text: str) -> str:
    if "\0" in text or "\x1a" in text or "\ufeff" in text:  # far quicker than the search
        return _FILLER.sub(" ", text)
    return text
