"""What the command says beside its results."""

import sys
from pathlib import Path

from ..engine.pipeline import load_take
from ..engine.takes.take import Take


def warn(message: str) -> None:
    print(f"livebody: {message}", file=sys.stderr)


def load_take_aloud(path: Path) -> Take:
    """Any input, with its flaws printed."""
    take = load_take(path)
    for warning in take.warnings:
        warn(warning)
    return take
