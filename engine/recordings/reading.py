"""Opening a recording, whose format is recognised by its content."""

from pathlib import Path
from typing import Final

from ..body.frames import JointRecording
from ..errors import InputError, Warn, no_warning
from ..text.file import open_text
from .frames import recording_from_log
from .joint_csv import joint_csv_log_or_none
from .kinectron import kinectron_log_or_none
from .labanotation import labanotation_log_or_none

MAX_RECORDING_BYTES: Final = 1_000_000_000


def read_recording(path: Path, warn: Warn = no_warning) -> JointRecording:
    with open_text(path, MAX_RECORDING_BYTES) as file:
        for reader in (kinectron_log_or_none, joint_csv_log_or_none, labanotation_log_or_none):
            if (log := reader(file, warn)) is not None:
                return recording_from_log(log, warn)
        if file.beginning().startswith("PK\x03\x04"):
            raise InputError(f"{path.name} is a workbook or a zip. Save it as CSV, or unpack it.")
    raise InputError(
        f"{path.name} is not a recording that Livebody knows, or it is cut off before its first "
        "frame. Choose a .lbtake, a BVH, a Kinectron or LabanotationSuite file, or a table whose "
        "header has names like time and SpineBase.x."
    )
