"""Converting one input, in this process or as a worker of a batch."""

import argparse
from collections.abc import Sequence
from pathlib import Path
from typing import NoReturn

from ..engine.exports.presets.catalogue import find_preset
from ..engine.exports.settings import ExportSettings
from ..engine.exports.targets import Target
from ..engine.exports.writing import Outcome, check_ahead, export_motions, export_raw_take
from ..engine.pipeline import load_take, solve_take, take_settings
from ..engine.progress import Progress, no_progress
from ..engine.tracking.settings import Quality
from .batch import Plain, serve_jobs
from .blender import blender_with_addon
from .options import settings_from_options


def convert(job: Plain, progress: Progress = no_progress) -> Plain:
    """`job` has `source`, `target`, `reserved` and the command's `options`.

    The answer lists what was `written`, and any `warnings` and `errors`.
    """
    outcome = Outcome()
    try:
        with outcome.noting_errors():
            _convert(job, outcome, progress)
    except MemoryError:
        outcome.errors.append("Out of memory. Trim the take, or use fewer --jobs.")
    written = list(map(str, outcome.written))
    return {"written": written, "warnings": outcome.warnings, "errors": outcome.errors}


def main(_flags: Sequence[str]) -> NoReturn:
    serve_jobs(convert)


def _convert(job: Plain, outcome: Outcome, progress: Progress) -> None:
    options = argparse.Namespace(**job["options"])
    settings = settings_from_options(ExportSettings(), options)
    reserved = frozenset(job["reserved"])
    target = Target(Path(job["target"]), find_preset(options.preset), settings, reserved)
    take = load_take(Path(job["source"]))
    outcome.warnings += take.warnings
    check_ahead(take, target)
    tracking = settings_from_options(take_settings(take), options)
    if target.holds_raw_take:
        export_raw_take(take, tracking, target, outcome)
        return
    export_motions(solve_take(take, tracking, Quality(options.quality), progress), target, outcome)
    if outcome.left_to_blender:
        with blender_with_addon(f"{target.format.label} export"):
            from ..scene.exports.rigged import export_skeletons

            export_skeletons(*outcome.left_to_blender.pop(), outcome)
