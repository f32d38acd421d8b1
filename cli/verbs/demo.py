"""Play the simulated performer through the add-on, and leave a .blend, a BVH, an FBX and a picture."""

import argparse
from pathlib import Path

from ..blender import blender_with_addon


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "-o", "--output", type=Path, default=Path("demo"), metavar="DIR", help="default: demo"
    )


def run(arguments: argparse.Namespace) -> None:
    with blender_with_addon("The demo"):
        from ...scene.demo import play_demo

        for line in play_demo(arguments.output.absolute()):
            print(line, flush=True)
