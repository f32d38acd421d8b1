"""Names for new takes."""

import re
from datetime import datetime
from pathlib import Path

from ..files import safe_file_stem
from .take import TAKE_SUFFIX


def take_path(folder: Path, name: str) -> Path:
    """Inside `folder`, whatever the name holds."""
    return folder / f"{safe_file_stem(name)}{TAKE_SUFFIX}"


def counted_name(folder: Path, name: str) -> str:
    """One past the highest number in use, so that takes sort in the order they were made."""
    stem = safe_file_stem(name)
    pattern = re.compile(rf"{re.escape(stem)} (\d+)", re.IGNORECASE)
    found = (pattern.fullmatch(path.stem) for path in folder.glob(f"*{TAKE_SUFFIX}"))
    return f"{stem} {max((int(match[1]) for match in found if match), default=0) + 1:03}"


def dated_name(name: str) -> str:
    return f"{name} {datetime.now():%Y-%m-%d %H-%M-%S}"
