"""Opening a recording, whose format is recognised by its content."""

from pathlib import Path
from typing import Final

from ..body.frames import JointRecording
from ..errors import InputError, Warn, no_warning
from ..files import read_text
from .joint_csv import joint_csv_rows_or_none
from .kinectron import kinectron_rows_or_none
from .labanotation import labanotation_rows_or_none
from .rows import recording_from_rows

MAX_RECORDING_BYTES: Final = 1_000_000_000


def read_recording(path: Path, warn: Warn = no_warning) -> JointRecording:
    text = read_text(path, MAX_RECORDING_BYTES)
    for reader in (kinectron_rows_or_none, joint_csv_rows_or_none, labanotation_rows_or_none):
        if (rows := reader(text, path.name, warn)) is not None:
            return recording_from_rows(rows, warn)
    raise InputError(
        f"{path.name} is not a recording that Livebody knows, or it is cut off before its first "
        "frame. Choose a .lbtake, a BVH, a joint CSV, or a Kinectron or LabanotationSuite file."
    )
