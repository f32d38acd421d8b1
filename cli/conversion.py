"""The part of a conversion that needs Blender, in this process or in a worker of a batch."""

from collections.abc import Sequence
from typing import NoReturn

from ..engine.exports.batch.running import serve_orders
from ..engine.exports.writing import Outcome
from .blender import blender_with_addon


def finish_in_blender(outcome: Outcome) -> None:
    while outcome.left_to_blender:
        motions, target = outcome.left_to_blender.pop()
        with outcome.noting_errors(), blender_with_addon(f"{target.format.label} export"):
            from ..scene.exports.rigged import export_skeletons

            export_skeletons(motions, target, outcome)


def main(_flags: Sequence[str]) -> NoReturn:
    serve_orders(finish_in_blender)
