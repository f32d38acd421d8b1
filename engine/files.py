"""Reading files as people save them, and writing files whole or not at all."""

import codecs
import os
import re
import unicodedata
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Final

from .errors import InputError, OutputError

MAX_FILE_STEM_BYTES: Final = 120

_UNSAFE_IN_FILE_NAMES: Final = re.compile(r'[\x00-\x1f\x7f<>:"/\\|?*\ud800-\udfff]')
_WINDOWS_DEVICES: Final = re.compile(r"(con|prn|aux|nul|com\d|lpt\d) *(\..*)?", re.IGNORECASE)
_BYTE_ORDER_MARKS: Final = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
    (codecs.BOM_UTF8, "utf-8-sig"),
)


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


def read_text(path: Path, max_bytes: int) -> str:
    """The file's text with plain line feeds, whatever its encoding and line ends."""
    with reading(path), path.open("rb") as file:
        # A pipe or a device has no size, so the read is bounded as well.
        too_large = os.fstat(file.fileno()).st_size > max_bytes
        data = b"" if too_large else file.read(max_bytes + 1)
    if too_large or len(data) > max_bytes:
        raise InputError(f"{path.name} is larger than the limit of {max_bytes / 1e6:g} MB.")
    text = decode_text(data)
    if not text or text.isspace():
        raise InputError(f"{path.name} is empty. Choose another file.")
    return text


def decode_text(data: bytes) -> str:
    encoding = next((name for mark, name in _BYTE_ORDER_MARKS if data.startswith(mark)), None)
    head = data[:256]
    if encoding is None and head.count(0) > len(head) / 3:
        encoding = "utf-16-le" if head[1::2].count(0) > head[::2].count(0) else "utf-16-be"
    try:
        text = data.decode(encoding or "utf-8")
    except UnicodeDecodeError:
        text = data.decode(encoding or "cp1252", errors="replace")
    return text.replace("\r\n", "\n").replace("\r", "\n")


@contextmanager
def replacing(target: Path) -> Iterator[Path]:
    """Yield a path beside `target`, with its suffix; it becomes `target` if all goes well."""
    draft = target.parent / f".livebody-{os.urandom(4).hex()}{target.suffix}"
    try:
        with writing(target):
            target.parent.mkdir(parents=True, exist_ok=True)
            draft.touch()  # an unwritable folder fails here, not deep inside an exporter
            yield draft
            draft.replace(target)
    finally:
        with suppress(OSError):
            draft.unlink()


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
