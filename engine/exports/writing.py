"""A take or a motion to a file of any format."""

from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Final

from ..body.motion import Motion
from ..errors import OutputError
from ..progress import Progress, no_progress
from ..recordings.joint_csv import write_joint_csv
from ..settings.storage import settings_to_plain
from ..takes.take import Take
from ..takes.writer import write_take
from ..tracking.settings import TrackingSettings
from .bvh import export_bvh
from .presets.preset import Preset
from .settings import ExportSettings, Format, format_of
from .tables import export_table

_SEPARATORS: Final = {Format.CSV: ",", Format.TXT: "\t"}


@dataclass
class Exported:
    paths: list[Path] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)


def holds_raw_take(file_format: Format, settings: ExportSettings) -> bool:
    """Such a file holds everybody, and nothing has to be solved for it."""
    return file_format is Format.TAKE or (settings.raw and file_format.is_table)


def person_path(first: Path, place: int) -> Path:
    """Where the person in `place`, from 1, goes: <stem>, then <stem>_2 and so on."""
    return first if place == 1 else first.with_stem(f"{first.stem}_{place}")


def export_raw_take(take: Take, path: Path, tracking: TrackingSettings) -> None:
    if format_of(path) is Format.TAKE:
        write_take(replace(take, settings=settings_to_plain(tracking)), path)
        return
    if take.joints is None:
        raise OutputError(
            f"{take.name} came from a suit or a clip, so it has no raw sensor joints. "
            "Turn off Raw Joints."
        )
    write_joint_csv(take.joints, path)


def export_without_blender(
    motion: Motion,
    path: Path,
    preset: Preset,
    settings: ExportSettings,
    progress: Progress = no_progress,
) -> list[str]:
    """BVH, CSV or TXT. Returns any warnings."""
    file_format = format_of(path)
    if file_format is Format.BVH:
        return export_bvh(motion, path, preset, settings, progress)
    export_table(motion, path, _SEPARATORS[file_format], settings, progress)
    return []
