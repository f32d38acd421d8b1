"""Turn recordings, takes or BVH files into BVH, FBX, glTF, CSV, TXT or takes.

With several people, <stem> holds the one seen longest, and <stem>_2 and so on the others.
"""

import argparse
import os
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Final

from ...engine.errors import OutputError
from ...engine.exports.presets.catalogue import BUILT_IN, DEFAULT_PRESET, find_preset
from ...engine.exports.settings import ExportSettings, Format, format_of
from ...engine.exports.targets import free_path, path_key
from ...engine.tracking.settings import Quality, TrackingSettings
from ...sensor.children.command import child_command
from ..batch import Plain, core_count, run_in_workers
from ..conversion import convert
from ..main import FAILED
from ..messages import warn
from ..options import add_setting_options, positive_number, settings_from_options

_EXTENSIONS: Final = [str(known) for known in Format]
_NOT_FOR_WORKERS: Final = ("inputs", "run", "parser")
_CRASHED: Final[Plain] = {
    "written": [],
    "warnings": [],
    "errors": ["Its worker stopped. Convert it alone to see why."],
}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("inputs", metavar="INPUT", nargs="+", type=Path, help="a recording, take or BVH file")
    add("-o", "--output", metavar="OUT", required=True, help="a file, or a folder for several")
    add("--format", choices=_EXTENSIONS, help="of the files in a folder (default: bvh)")
    add(
        "--preset",
        metavar="NAME",
        default=DEFAULT_PRESET,
        help=f"{', '.join(BUILT_IN)}, one of your own, or a BVH file that your figure exported",
    )
    add(
        "--quality",
        choices=[str(quality) for quality in Quality],
        default=Quality.REFINED,
        help="live uses only the past (default: refined)",
    )
    add("--jobs", metavar="N", type=positive_number, help="inputs at once (default: all cores)")
    add_setting_options(parser, ExportSettings, "export options")
    add_setting_options(parser, TrackingSettings, "tracking settings (a take's own by default)")


def run(arguments: argparse.Namespace) -> int:
    preset = find_preset(arguments.preset)
    targets = _targets(arguments, Format.BVH if preset.bvh else Format.FBX)
    file_format = format_of(targets[0])
    preset.check(file_format, settings_from_options(ExportSettings(), arguments))
    inputs = {path_key(path) for path in (*arguments.inputs, Path(arguments.preset))}
    for target in targets:
        if path_key(target) in inputs and target.exists():
            raise OutputError(f"{target} is an input. Choose another output, so that it is kept.")

    options = {
        name: value for name, value in vars(arguments).items() if name not in _NOT_FOR_WORKERS
    }
    reserved = sorted(inputs | set(map(path_key, targets)))
    jobs = [
        {"source": str(source), "target": str(target), "reserved": reserved, "options": options}
        for source, target in zip(arguments.inputs, targets, strict=True)
    ]
    failures = 0
    for done, (index, answer) in enumerate(_answers(jobs, arguments.jobs, file_format), 1):
        label = f"[{done}/{len(jobs)}] {arguments.inputs[index]}: " if len(jobs) > 1 else ""
        for message in (*answer["warnings"], *answer["errors"]):
            warn(label + message)
        for path in answer["written"]:
            print(label + path, flush=True)
        failures += bool(answer["errors"])
    if failures and len(jobs) > 1:
        warn(f"{failures} of {len(jobs)} inputs could not be converted.")
    return FAILED if failures else 0


def _targets(arguments: argparse.Namespace, usual_format: Format) -> list[Path]:
    output, is_single = Path(arguments.output), len(arguments.inputs) == 1
    extension = output.suffix[1:].lower()
    names_folder = arguments.output.endswith(("/", os.sep)) or output.is_dir() or not extension
    if is_single and not names_folder:
        if arguments.format not in (None, extension):
            arguments.parser.error(f"--format {arguments.format} does not fit {output.name}")
        return [output]
    if output.is_file() or (extension in _EXTENSIONS and not names_folder):
        raise OutputError(
            f"{output} names a file, but a folder is needed here. Give a folder, and the kind of "
            "file with --format."
        )
    targets: dict[str, Path] = {}
    wanted = [
        output / f"{path.stem}.{arguments.format or usual_format}" for path in arguments.inputs
    ]
    taken = set(map(path_key, wanted))
    for path in wanted:
        target = free_path(path, taken) if path_key(path) in targets else path
        targets[path_key(target)] = target
        taken.add(path_key(target))
    return list(targets.values())


def _answers(jobs: list[Plain], at_once: float | None, made: Format) -> Iterator[tuple[int, Plain]]:
    workers = min(len(jobs), int(at_once or core_count()))
    # A child of a running Blender is a plain Python, which cannot load bpy.
    if workers > 1 and not (made.needs_blender and "bpy" in sys.modules):
        for index, answer in run_in_workers(child_command("cli.conversion"), jobs, workers):
            yield index, answer or _CRASHED
        return
    for index, job in enumerate(jobs):
        answer = convert(job, _show_share)
        _show_share(1.0)
        yield index, answer


def _show_share(share: float) -> None:
    if sys.stderr.isatty():
        text = f"{share:4.0%}" if share < 1 else "    "
        print(text, end="\r", file=sys.stderr, flush=True)
