"""Files and their names: clear messages for what fails, and writing whole or not at all."""

import os
import re
import time
import unicodedata
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from functools import lru_cache
from pathlib import Path
from typing import BinaryIO, Final

from .errors import InputError, OutputError

MAX_FILE_STEM_BYTES: Final = 120

_UNSAFE_IN_FILE_NAMES: Final = re.compile(r'[\x00-\x1f\x7f<>:"/\\|?*\ud800-\udfff]')
_WINDOWS_DEVICES: Final = re.compile(r"(con|prn|aux|nul|com\d|lpt\d) *(\..*)?", re.IGNORECASE)
# What matches is deleted, so it must be no name that a person would choose.
_DRAFT: Final = re.compile(r"\.livebody-draft-(?:(?P<mark>[0-9a-f]{12})-)?[0-9a-f]{12}(\.[^.]*)?")
_ABANDONED_AFTER_S: Final = 24 * 3600

_draft_mark: Final = ContextVar("draft_mark", default="")


@contextmanager
def reading(path: Path) -> Iterator[None]:
    """Turn the system's complaints about `path` into a message for the user."""
    try:
        yield
    except FileNotFoundError:
        raise InputError(f"{path} does not exist. Check the name and the folder.") from None
    except OSError as error:
        cause = "it is a folder" if os.path.isdir(path) else error.strerror or error  # noqa: PTH112
        raise InputError(f"Cannot read {path}: {cause}. Choose a file you can open.") from error


@contextmanager
def writing(path: Path) -> Iterator[None]:
    """Turn the system's complaints about `path` into a message for the user."""
    try:
        yield
    except OSError as error:
        blocker = next(filter(os.path.isfile, path.parents), None)
        cause = f"{blocker.name} is a file, not a folder" if blocker else error.strerror or error
        raise OutputError(
            f"Cannot write {path}: {cause}. "
            "Choose a folder that you may write to and that has room."
        ) from error


@contextmanager
def naming_bad_paths() -> Iterator[None]:
    """For a whole command: even `Path.exists` raises on a closed folder or a long name."""
    try:
        yield
    except OSError as error:
        if error.filename is None:
            raise
        raise InputError(
            f"Cannot use {error.filename}: {error.strerror}. Choose another name or folder."
        ) from error


@contextmanager
def open_bytes(path: Path) -> Iterator[BinaryIO]:
    """Only a real file: opening a pipe may wait for ever, and it cannot be read twice."""
    with reading(path):
        if path.exists() and not path.is_file() and not path.is_dir():
            raise InputError(f"{path} is a pipe or a device. Save its content to a file first.")
        with path.open("rb") as file:
            yield file


@contextmanager
def replacing(target: Path) -> Iterator[Path]:
    """Yield a path beside `target`, with its suffix; it becomes `target` if all goes well."""
    _remove_abandoned_drafts(target.parent)
    draft = target.parent / f".livebody-draft-{_draft_mark.get()}{new_mark()}{target.suffix}"
    try:
        with writing(target):
            target.parent.mkdir(parents=True, exist_ok=True)
            draft.touch()  # an unwritable folder fails here, not deep inside an exporter
            yield draft
            draft.replace(target)
    finally:
        with suppress(OSError):
            draft.unlink()


def new_mark() -> str:
    return os.urandom(6).hex()


@contextmanager
def marking_drafts(mark: str) -> Iterator[None]:
    """So that another process can `remove_drafts` if this one is killed."""
    token = _draft_mark.set(f"{mark}-")
    try:
        yield
    finally:
        _draft_mark.reset(token)


def remove_drafts(folder: Path, mark: str) -> None:
    for draft, its_mark in _drafts_in(folder):
        if its_mark == mark:
            with suppress(OSError):
                draft.unlink()


@lru_cache(maxsize=64)  # one look at a folder, however many files go there
def _remove_abandoned_drafts(folder: Path) -> None:
    """Those of a crash that nobody outlived. A young one may be another program's, still in use."""
    for draft, _ in _drafts_in(folder):
        with suppress(OSError):
            if time.time() - draft.stat().st_mtime > _ABANDONED_AFTER_S:
                draft.unlink()


def _drafts_in(folder: Path) -> Iterator[tuple[Path, str | None]]:
    with suppress(OSError):
        for path in folder.iterdir():
            if found := _DRAFT.fullmatch(path.name):
                yield path, found["mark"]


def write_text(target: Path, text: str) -> None:
    with replacing(target) as draft:
        draft.write_bytes(text.encode())


def safe_file_stem(name: str, fallback: str = "Take") -> str:
    """A user's text as one file name that every system takes and that picks no folder."""
    stem = _UNSAFE_IN_FILE_NAMES.sub("_", unicodedata.normalize("NFC", name))
    stem = stem.encode()[:MAX_FILE_STEM_BYTES].decode(errors="ignore").strip(" .")
    return f"_{stem}" if _WINDOWS_DEVICES.fullmatch(stem) else stem or fallback


def unused_path(wanted: Path) -> Path:
    """`wanted`, or the first of `<stem>_2`, `<stem>_3` and so on that is free."""
    path, number = wanted, 1
    while os.path.lexists(path):
        number += 1
        path = wanted.with_stem(f"{wanted.stem}_{number}")
    return path
