"""Turn recordings, takes or BVH files into BVH, FBX, glTF, CSV, TXT or takes."""

import argparse
from pathlib import Path

from ...engine.exports.presets.catalogue import DEFAULT_PRESET, find_preset
from ...engine.exports.settings import ExportSettings
from ...engine.exports.writing import export_without_blender, person_path
from ...engine.pipeline import solve_take, take_settings
from ...engine.tracking.settings import Quality, TrackingSettings
from ..messages import load_take_aloud
from ..options import add_setting_options, settings_from_options


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("inputs", metavar="INPUT", nargs="+", type=Path)
    parser.add_argument("-o", "--output", metavar="OUT", required=True, type=Path)
    parser.add_argument("--preset", default=DEFAULT_PRESET)
    parser.add_argument("--quality", choices=list(map(str, Quality)), default=Quality.REFINED)
    add_setting_options(parser, ExportSettings, "export options")
    add_setting_options(parser, TrackingSettings, "tracking settings")


def run(arguments: argparse.Namespace) -> None:
    settings = settings_from_options(ExportSettings(), arguments)
    preset, output = find_preset(arguments.preset), arguments.output
    for source in arguments.inputs:
        take = load_take_aloud(source)
        tracking = settings_from_options(take_settings(take), arguments)
        is_file = len(arguments.inputs) == 1 and output.suffix
        target = output if is_file else output / f"{source.stem}.bvh"
        for place, motion in enumerate(solve_take(take, tracking, Quality(arguments.quality)), 1):
            export_without_blender(motion, person_path(target, place), preset, settings)
