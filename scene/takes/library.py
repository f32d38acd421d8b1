"""Adding, choosing, renaming, trimming and deleting the scene's takes."""

import shutil
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, Final

from bpy.types import Scene

from ...engine.deferred import on_first_use
from ...engine.errors import InputError, LivebodyError, OutputError
from ..properties.rows import nearest_index, remove_row, row_or_none

with on_first_use():
    from ...engine.files import replacing, unused_path, writing
    from ...engine.pipeline import load_take
    from ...engine.takes import naming, soundtrack
    from ...engine.takes.fingerprint import fingerprint_of
    from ...engine.takes.format import layout
    from ...engine.takes.reader import read_take
    from ...engine.takes.take import Take
    from ...engine.takes.writer import append_to_take, trim_record, write_take
    from .places import path_of, path_or_none, remember_place, takes_folder


@dataclass
class _History:
    """What has been done to files since the .blend opened, of which undo knows nothing."""

    added: dict[Path, tuple[int, bool]] = field(default_factory=dict)  # scene's uid, `is_new`
    trims: dict[Path, tuple[float, float]] = field(default_factory=dict)  # as last stored
    deleted: set[str] = field(default_factory=set)  # fingerprints


_history: Final = _History()


def selected_entry_or_none(scene: Scene) -> Any | None:
    takes = scene.livebody.takes
    return row_or_none(takes.entries, takes.active)


def selected_entry(scene: Scene) -> Any:
    entry = selected_entry_or_none(scene)
    if entry is None:
        raise InputError("No take is selected. Record or import one first.")
    return entry


def take_of(entry: Any) -> Take:
    """Read from its file, with the trim that the list shows."""
    return replace(read_take(path_of(entry)), trim=trim_or_none(entry))


def trim_or_none(entry: Any) -> tuple[float, float] | None:
    return _span(entry) if entry.trim_start or entry.trim_end else None


def selected_take(scene: Scene) -> Take:
    return take_of(selected_entry(scene))


def add_entry(scene: Scene, path: Path, seconds: float, *, is_new: bool = False) -> Any:
    """List the .lbtake at `path`, unless it is listed already, and select it."""
    takes = scene.livebody.takes
    listed = [path_or_none(entry) for entry in takes.entries]
    if path not in listed:
        takes.entries.add().fingerprint = fingerprint_of(path)
        listed.append(path)
    takes.active = listed.index(path)
    entry = takes.entries[takes.active]
    entry.seconds, entry.is_new = seconds, is_new
    _point_at(entry, path)
    _history.added[path] = (scene.session_uid, is_new)
    return entry


def import_take(scene: Scene, source: Path) -> Take:
    """Any input, as a .lbtake in the takes folder. The original is never changed."""
    take, folder = load_take(source), takes_folder(scene)
    path = source
    if not (layout.is_take(source) and source.parent == folder):
        path = unused_path(naming.take_path(folder, take.name))
        write_take(take, path)
        if sound := soundtrack.soundtrack_or_none(take):
            with replacing(copy := unused_path(path.with_suffix(".wav"))) as draft:
                shutil.copyfile(sound, draft)
            _name_sound(path, copy.name)
        elif soundtrack.SOUND_NOTE in take.notes:  # here, another take's sound may have that name
            _name_sound(path, None)
    _show_trim(add_entry(scene, path, take.seconds), take)
    return take


def rename_take(entry: Any, name: str) -> None:
    if not name.strip():
        raise InputError("A take needs a name. Type one.")
    old = path_of(entry)
    new = naming.take_path(old.parent, name)
    with writing(new):
        if new.exists() and not new.samefile(old):
            raise OutputError(f"There is a take named {new.stem} already. Choose another name.")
        old.rename(new)
    _point_at(entry, new)
    if added := _history.added.pop(old, None):
        _history.added[new] = added
    if trim := _history.trims.pop(old, None):
        _history.trims[new] = trim


def delete_selected_take(scene: Scene) -> Path | None:
    """Move it and its sound to a folder of deleted takes, and return its place there."""
    takes, entry = scene.livebody.takes, selected_entry(scene)
    path, binned = path_or_none(entry), None
    if path is not None:
        sound = None
        with suppress(InputError):
            sound = soundtrack.soundtrack_or_none(read_take(path))
        binned = _moved_to_deleted(path)
        _history.deleted.add(entry.fingerprint)
        _history.added.pop(path, None)
        if sound:
            with suppress(OutputError):  # it may be playing; then it stays where it is
                _name_sound(binned, _moved_to_deleted(sound).name)
    takes.active = remove_row(takes.entries, takes.active)
    return binned


def store_trim(entry: Any) -> None:
    """Append the list's trim to the take, so that the command sees it too."""
    with suppress(LivebodyError):  # a read-only take is still trimmed within this .blend
        path = path_of(entry)
        append_to_take(path, trim_record(*_span(entry)))
        _history.trims[path] = _span(entry)


def follow_files(scene: Scene, blend_path: str | None = None) -> None:
    """Give each entry the name and place that its file has now."""
    if scene.library is None:
        for entry in scene.livebody.takes.entries:
            if path := path_or_none(entry):
                _point_at(entry, path, blend_path)


def follow_files_after_undo(scene: Scene) -> None:
    """Undo must neither drop a take from the list nor bring back one that was deleted."""
    takes = scene.livebody.takes
    for index, entry in reversed(list(enumerate(takes.entries))):
        if entry.fingerprint in _history.deleted and path_or_none(entry) is None:
            takes.entries.remove(index)
    takes.active = nearest_index(takes.entries, takes.active)
    follow_files(scene)
    listed = {path_or_none(entry): entry for entry in takes.entries}
    for path, stored in list(_history.trims.items()):
        if path in listed and _span(listed[path]) != stored:
            store_trim(listed[path])
    for path, (owner, is_new) in list(_history.added.items()):
        if owner == scene.session_uid and path not in listed:
            with suppress(InputError):
                take = read_take(path)
                _show_trim(add_entry(scene, path, take.seconds, is_new=is_new), take)


def forget_file_history() -> None:
    _history.added.clear()
    _history.trims.clear()
    _history.deleted.clear()


def _point_at(entry: Any, path: Path, blend_path: str | None = None) -> None:
    entry.name = path.stem
    remember_place(entry, path, blend_path)


def _show_trim(entry: Any, take: Take) -> None:
    if take.trim:
        entry.trim_start, entry.trim_end = take.span[0], take.seconds - take.span[1]


def _name_sound(path: Path, file_name: str | None) -> None:
    append_to_take(path, layout.json_record(layout.NOTES_KIND, {soundtrack.SOUND_NOTE: file_name}))


def _span(entry: Any) -> tuple[float, float]:
    start = min(entry.trim_start, entry.seconds)
    return start, max(entry.seconds - entry.trim_end, start)


def _moved_to_deleted(path: Path) -> Path:
    binned = unused_path(path.parent / naming.DELETED_FOLDER / path.name)
    with writing(binned):
        binned.parent.mkdir(exist_ok=True)
        return path.rename(binned)
