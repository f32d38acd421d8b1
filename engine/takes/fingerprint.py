"""Knowing a take again under any name. Takes only grow, so their first bytes never change."""

import os
import zlib
from pathlib import Path
from typing import Final

_HEAD_BYTES: Final = 4096  # reaches the date of recording, and past the settings into the frames


def fingerprint_of(path: Path) -> str:
    """Empty if the file cannot be read."""
    return _fingerprint(path, _HEAD_BYTES)


def has_fingerprint(path: Path, fingerprint: str) -> bool:
    """Any file has the empty one."""
    size = fingerprint.partition(":")[0]
    if not size.isdecimal():
        return os.path.isfile(path)  # noqa: PTH113 - never raises
    return _fingerprint(path, min(int(size), _HEAD_BYTES)) == fingerprint


def _fingerprint(path: Path, size: int) -> str:
    try:
        with path.open("rb") as file:
            head = file.read(size)
    except OSError:
        return ""
    return f"{len(head)}:{zlib.crc32(head):08x}"
