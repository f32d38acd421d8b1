"""Third-party recordings, rigs and checkers, which live beside the checkout and may be absent."""

import os
from pathlib import Path

import pytest

CHECKOUT = Path(__file__).resolve().parents[2]
SHARED = Path(os.environ.get("LIVEBODY_SHARED", CHECKOUT.parent / "shared"))


def shared_path(relative):
    """A path such as "data/rigs/t_rex.glb". Skips the calling test where it is absent."""
    path = SHARED / relative
    if not path.exists():
        pytest.skip(f"{relative} is third-party material, kept outside the repository")
    return path


def shared_files(pattern):
    """Values for `parametrize`: each match, or one case that is skipped with the reason."""
    absent = pytest.mark.skip(
        reason=f"{pattern} is third-party material, kept outside the repository"
    )
    found = [pytest.param(path, id=path.name) for path in sorted(SHARED.glob(pattern))]
    return found or [pytest.param(None, marks=absent, id="absent")]
