"""The files that an export is to write, and names for them that spoil nothing."""

import os
import unicodedata
from collections.abc import Container
from dataclasses import dataclass, replace
from itertools import count
from pathlib import Path

from .presets.preset import Preset
from .settings import ExportSettings, Format, format_of


@dataclass(frozen=True)
class Target:
    """Made only if the format, the preset and the settings go together."""

    path: Path
    preset: Preset
    settings: ExportSettings
    reserved: frozenset[str] = frozenset()  # `path_key`s that further people must not take
    with_character: bool = False  # for FBX and glTF: the user's character, not the preset's figure

    def __post_init__(self) -> None:
        self.preset.check(self.format, self.settings)

    @property
    def format(self) -> Format:
        return format_of(self.path)

    @property
    def holds_raw_take(self) -> bool:
        """Such a file holds everybody, and nothing has to be solved for it."""
        return self.format is Format.TAKE or (self.settings.raw and self.format is Format.CSV)

    def for_person(self, place: int) -> "Target":
        """Places count from 1: <stem>, then <stem>_2 and so on."""
        if place == 1:
            return self
        path = self.path.with_stem(f"{self.path.stem}_{place}")
        if path_key(path) in self.reserved:
            path = free_path(self.path.with_stem(f"{self.path.stem}_person{place}"), self.reserved)
        return replace(self, path=path)


def path_key(path: Path) -> str:
    """Equal for two paths that may be one file, even on a disk that ignores case."""
    return unicodedata.normalize("NFC", os.path.realpath(path)).casefold()


def free_path(wanted: Path, taken: Container[str]) -> Path:
    """`wanted`, or <stem>-2 and so on. A hyphen, since <stem>_2 is the take's second person."""
    numbered = (wanted.with_stem(f"{wanted.stem}-{n}") if n > 1 else wanted for n in count(1))
    return next(path for path in numbered if path_key(path) not in taken)
