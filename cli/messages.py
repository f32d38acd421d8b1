"""What the command says beside its results."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from ..engine.takes.take import Take


def warn(message: str) -> None:
    print(f"livebody: {message}", file=sys.stderr)


def load_take_aloud(path: Path) -> "Take":
    """Any input, with its flaws printed."""
    from ..engine.pipeline import load_take

    take = load_take(path)
    for warning in take.warnings:
        warn(warning)
    return take
