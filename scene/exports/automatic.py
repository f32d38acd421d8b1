"""The exports that are written whenever a take is kept."""

from pathlib import Path

import bpy
from bpy.types import Scene

from ...engine.exports.writing import Outcome
from ...engine.progress import no_progress
from ...engine.takes.reader import read_take
from ..files import absolute_path
from .jobs import files_in, finish_exports, takes_job, target_in_folder


def export_kept_take(scene: Scene, take_path: Path) -> Outcome:
    """Nothing is overwritten, and an export that fails is raised only after the others."""
    outcome, targets = Outcome(), []
    taken: set[str] = set()
    for row in scene.livebody.exports.automatic:
        with outcome.noting_errors():
            folder = _folder_of(row.folder, take_path)
            taken |= files_in(folder)
            targets.append(target_in_folder(scene, row, folder, take_path.stem, taken))
    if targets:
        takes_job(scene, [(read_take(take_path), targets)], outcome)(no_progress)
    finish_exports(scene, outcome)
    return outcome


def _folder_of(chosen: str, take_path: Path) -> Path:
    if chosen.startswith("//") and not bpy.data.filepath:  # there is no .blend to start from
        return take_path.parent / chosen.removeprefix("//")
    return absolute_path(chosen) if chosen else take_path.parent
