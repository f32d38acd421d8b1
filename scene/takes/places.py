"""Where takes are saved, and how they are found again after things have moved."""

import os
from collections.abc import Iterator
from pathlib import Path, PureWindowsPath
from typing import Any, Final

import bpy
from bpy.types import Scene

from ...engine.deferred import on_first_use
from ...engine.errors import InputError
from ...sensor.settings import Naming, RecordingSettings

with on_first_use():
    from ...engine.takes.fingerprint import has_fingerprint
    from ...engine.takes.naming import counted_name, dated_name, take_path, takes_in
    from ...engine.user_folder import user_folder
    from ..files import absolute_path

_FOLDER_NAME: Final = "takes"


def takes_folder(scene: Scene) -> Path:
    """A folder that is not given in full starts from the .blend file."""
    chosen = scene.livebody.recording.folder.strip() or _FOLDER_NAME
    if not chosen.startswith("//") and (chosen.startswith("~") or Path(chosen).anchor):
        return absolute_path(chosen)
    if not bpy.data.filepath:
        return own_takes_folder()
    return absolute_path(f"//{chosen.removeprefix('//')}")


def own_takes_folder() -> Path:
    return user_folder().absolute() / _FOLDER_NAME


def wanted_take_path(scene: Scene, settings: RecordingSettings) -> Path:
    """Where the next take would go. A name given by hand may be taken already."""
    folder = takes_folder(scene)
    if settings.naming is Naming.COUNTER:
        listed = scene.livebody.takes.entries.keys()  # some may lie in an earlier folder
        return take_path(folder, counted_name(folder, settings.name, listed))
    name = dated_name(settings.name) if settings.naming is Naming.DATE else settings.name
    return take_path(folder, name)


def remember_place(entry: Any, path: Path, blend_path: str | None = None) -> None:
    """Store the path from the .blend file, which outlasts moving both, and the full one."""
    blend_path = bpy.data.filepath if blend_path is None else blend_path
    entry.path = entry.last_path = str(path)
    if blend_path and path.drive == Path(blend_path).drive:
        entry.path = "//" + Path(os.path.relpath(path, Path(blend_path).parent)).as_posix()


def path_or_none(entry: Any) -> Path | None:
    """Never another take that has since been given its name."""
    return next((path for path in _places(entry) if has_fingerprint(path, entry.fingerprint)), None)


def path_of(entry: Any) -> Path:
    path = path_or_none(entry)
    if path is None:
        raise InputError(
            f"The file of {entry.name} is missing, or has been replaced. It was last at "
            f"{entry.last_path}. Put it back, or import it from where it is now."
        )
    return path


def _places(entry: Any) -> Iterator[Path]:
    yield (stored := absolute_path(entry.path))
    yield (last := Path(entry.last_path))
    folders = dict.fromkeys(
        [stored.parent, last.parent, takes_folder(entry.id_data), absolute_path("//")]
    )
    file_name = PureWindowsPath(entry.path).name  # takes both kinds of slash
    yield from (folder / file_name for folder in folders)
    if entry.fingerprint:  # renamed by hand, from another scene, or with this file left unsaved
        entries = entry.id_data.livebody.takes.entries
        twins = {each.name for each in entries if each.fingerprint == entry.fingerprint}
        yield from (path for each in folders for path in takes_in(each) if path.stem not in twins)
