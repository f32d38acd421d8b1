"""A take or its motions to files of any format, as far as that goes without Blender."""

import os
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Final

from ..body.motion import Motion
from ..errors import CancelledError, LivebodyError, OutputError
from ..files import writing
from ..progress import Progress, no_progress, progress_between
from ..recordings.joint_csv import write_joint_csv
from ..settings.storage import settings_to_plain
from ..takes.take import Take
from ..takes.writer import write_take
from ..tracking.settings import TrackingSettings
from .bvh import export_bvh
from .limits import check_length
from .settings import Format
from .tables import export_table
from .targets import Target

_SEPARATORS: Final = {Format.CSV: ",", Format.TXT: "\t"}


@dataclass
class Outcome:
    """What one or more exports have come to."""

    written: list[Path] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    errors: list[str] = field(default_factory=list)
    left_to_blender: list[tuple[Sequence[Motion], Target]] = field(default_factory=list)

    @contextmanager
    def noting_errors(self) -> Iterator[None]:
        """So that one export that fails does not stop the others."""
        try:
            yield
        except CancelledError:
            raise
        except LivebodyError as error:
            self.errors.append(str(error))
        except MemoryError:
            self.errors.append("Out of memory. Trim the take, or export it alone.")

    def add(self, other: "Outcome") -> None:
        self.written += other.written
        self.warnings += other.warnings
        self.errors += other.errors
        self.left_to_blender += other.left_to_blender


def check_ahead(take: Take, target: Target) -> None:
    """Refuse what cannot be written, before a long solve."""
    if target.format is Format.TAKE and os.path.lexists(target.path):
        raise OutputError(
            f"{target.path} exists, and a take is never overwritten. Choose another name."
        )
    if target.format is Format.BVH:
        start, end = take.span
        check_length(target.preset, end - start, target.settings.fps)
    with writing(target.path):
        nearest = next(folder for folder in target.path.absolute().parents if folder.exists())
        tempfile.TemporaryFile(dir=nearest).close()


def export_raw_take(
    take: Take, tracking: TrackingSettings, target: Target, outcome: Outcome
) -> None:
    if target.format is Format.TAKE:
        write_take(replace(take, settings=settings_to_plain(tracking)), target.path)
    elif take.joints is None:
        raise OutputError(
            f"{take.name} came from a suit or a clip, so it has no raw sensor joints. "
            "Turn off Raw Joints."
        )
    else:
        write_joint_csv(take.joints, target.path)
    outcome.written.append(target.path)


def export_motions(
    motions: Sequence[Motion], first: Target, outcome: Outcome, progress: Progress = no_progress
) -> None:
    """One file for each person."""
    if first.format.needs_blender:
        outcome.left_to_blender.append((motions, first))
        return
    for index, motion in enumerate(motions):
        target = first.for_person(index + 1)
        part = progress_between(progress, index / len(motions), (index + 1) / len(motions))
        if target.format is Format.BVH:
            outcome.warnings += export_bvh(
                motion, target.path, target.preset, target.settings, part
            )
        else:
            export_table(motion, target.path, _SEPARATORS[target.format], target.settings, part)
        outcome.written.append(target.path)
