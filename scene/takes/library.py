"""Adding, choosing, renaming, trimming and deleting the scene's takes."""

import shutil
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any, Final

from bpy.types import Scene

from ...engine.errors import InputError, LivebodyError, OutputError
from ...engine.files import replacing, unused_path, writing
from ...engine.takes.layout import NOTES_KIND, is_take, json_record
from ...engine.takes.naming import take_path
from ...engine.takes.reader import read_take
from ...engine.takes.soundtrack import SOUND_NOTE, soundtrack_or_none
from ...engine.takes.take import Take
from ...engine.takes.writer import append_to_take, trim_record, write_take
from .places import path_of, path_or_none, remember_place, takes_folder

DELETED_FOLDER: Final = "deleted"

# Undo knows nothing of files, so what happened to them since the .blend opened is kept here:
# the scene and length of each take that was added, and the new path of each that was moved.
_added: dict[Path, tuple[int, float]] = {}
_moved: dict[Path, Path | None] = {}


def selected_entry_or_none(scene: Scene) -> Any | None:
    takes = scene.livebody.takes
    return takes.entries[takes.active] if 0 <= takes.active < len(takes.entries) else None


def selected_entry(scene: Scene) -> Any:
    entry = selected_entry_or_none(scene)
    if entry is None:
        raise InputError("No take is selected. Record or import one first.")
    return entry


def take_of(entry: Any) -> Take:
    """Read from its file, with the trim that the list shows."""
    take = read_take(path_of(entry))
    return replace(take, trim=_span(entry) if entry.trim_start or entry.trim_end else None)


def selected_take(scene: Scene) -> Take:
    return take_of(selected_entry(scene))


def add_entry(scene: Scene, path: Path, seconds: float) -> Any:
    """List the .lbtake at `path`, unless it is listed already, and select it."""
    takes = scene.livebody.takes
    listed = [path_or_none(entry) for entry in takes.entries]
    if path not in listed:
        entry = takes.entries.add()
        entry.name, entry.seconds = path.stem, seconds
        remember_place(entry, path)
        listed.append(path)
    takes.active = listed.index(path)
    _added[path] = (scene.session_uid, seconds)
    _moved.pop(path, None)
    return takes.entries[takes.active]


def import_take(scene: Scene, source: Path) -> Take:
    """Any input, as a .lbtake in the takes folder. The original is never changed."""
    from ...engine.pipeline import load_take

    take, folder = load_take(source), takes_folder(scene)
    path = source
    if not (is_take(source) and source.parent == folder):
        path = unused_path(take_path(folder, take.name))
        write_take(take, path)
        if sound := soundtrack_or_none(take):
            with replacing(copy := unused_path(path.with_suffix(".wav"))) as draft:
                shutil.copyfile(sound, draft)
            append_to_take(path, json_record(NOTES_KIND, {SOUND_NOTE: copy.name}))
    entry = add_entry(scene, path, take.seconds)
    if take.trim:
        entry.trim_start, entry.trim_end = take.span[0], take.seconds - take.span[1]
    return take


def rename_take(entry: Any, name: str) -> None:
    old = path_of(entry)
    new = take_path(old.parent, name)
    if new.exists() and not new.samefile(old):
        raise OutputError(f"There is a take named {new.stem} already. Choose another name.")
    with writing(new):
        old.rename(new)
    entry.name = new.stem
    remember_place(entry, new)
    _note_move(old, new)


def delete_selected_take(scene: Scene) -> Path | None:
    """Move it and its sound to a folder of deleted takes, and return its place there."""
    takes, path = scene.livebody.takes, path_or_none(selected_entry(scene))
    binned = None
    if path is not None:
        sound = None
        with suppress(InputError):
            sound = soundtrack_or_none(read_take(path))
        binned = _moved_to_deleted(path)
        _note_move(path, None)
        if sound:
            with suppress(OutputError):  # it may be playing; then it stays where it is
                note = {SOUND_NOTE: _moved_to_deleted(sound).name}
                append_to_take(binned, json_record(NOTES_KIND, note))
    takes.entries.remove(takes.active)
    takes.active = max(min(takes.active, len(takes.entries) - 1), 0)
    return binned


def store_trim(entry: Any) -> None:
    """Append the list's trim to the take, so that the command sees it too."""
    with suppress(LivebodyError):  # a read-only take is still trimmed within this .blend
        append_to_take(path_of(entry), trim_record(*_span(entry)))


def follow_files_after_undo(scene: Scene) -> None:
    """Undo must neither drop a take from the list nor list a file that has moved."""
    entries = scene.livebody.takes.entries
    for index, entry in reversed(list(enumerate(entries))):
        path = Path(entry.last_path)
        if path in _moved and not path.exists():
            if (new := _moved[path]) is None:
                entries.remove(index)
            else:
                entry.name = new.stem
                remember_place(entry, new)
    listed = {path_or_none(entry) for entry in entries}
    for path, (owner, seconds) in list(_added.items()):
        if owner == scene.session_uid and path not in listed and path.exists():
            add_entry(scene, path, seconds)


def forget_file_history() -> None:
    _added.clear()
    _moved.clear()


def _span(entry: Any) -> tuple[float, float]:
    start = min(entry.trim_start, entry.seconds)
    return start, max(entry.seconds - entry.trim_end, start)


def _moved_to_deleted(path: Path) -> Path:
    binned = unused_path(path.parent / DELETED_FOLDER / path.name)
    with writing(binned):
        binned.parent.mkdir(exist_ok=True)
        return path.rename(binned)


def _note_move(old: Path, new: Path | None) -> None:
    _moved.update({first: new for first, last in _moved.items() if last == old} | {old: new})
    if (added := _added.pop(old, None)) and new:
        _added[new] = added
