"""Where takes are saved, and how they are found again after things have moved."""

import os
from pathlib import Path, PureWindowsPath
from typing import Any, Final

import bpy
from bpy.types import Scene

from ...engine.errors import InputError
from ...engine.takes.naming import counted_name, dated_name, take_path
from ...engine.user_folder import user_folder
from ...sensor.settings import Naming, RecordingSettings
from ..files import absolute_path

_FOLDER_NAME: Final = "takes"


def takes_folder(scene: Scene) -> Path:
    chosen = scene.livebody.recording.folder or f"//{_FOLDER_NAME}"
    if chosen.startswith("//") and not bpy.data.filepath:
        return user_folder().absolute() / _FOLDER_NAME
    return absolute_path(chosen)


def wanted_take_path(scene: Scene, settings: RecordingSettings) -> Path:
    """Where the next take would go. A name given by hand may be taken already."""
    folder = takes_folder(scene)
    if settings.naming is Naming.COUNTER:
        return take_path(folder, counted_name(folder, settings.name))
    name = dated_name(settings.name) if settings.naming is Naming.DATE else settings.name
    return take_path(folder, name)


def remember_place(entry: Any, path: Path, blend_path: str | None = None) -> None:
    """Store the path from the .blend file, which outlasts moving both, and the full one."""
    blend_path = bpy.data.filepath if blend_path is None else blend_path
    entry.path = entry.last_path = str(path)
    if blend_path and path.drive == Path(blend_path).drive:
        entry.path = "//" + Path(os.path.relpath(path, Path(blend_path).parent)).as_posix()


def path_or_none(entry: Any) -> Path | None:
    file_name = PureWindowsPath(entry.path).name  # takes both kinds of slash
    places = (
        absolute_path(entry.path),
        Path(entry.last_path),
        takes_folder(entry.id_data) / file_name,
        absolute_path(f"//{file_name}"),
    )
    return next((path for path in places if os.path.isfile(path)), None)  # noqa: PTH113


def path_of(entry: Any) -> Path:
    path = path_or_none(entry)
    if path is None:
        raise InputError(
            f"The file of {entry.name} is missing. It was last at {entry.last_path}. "
            "Put it back, or beside the .blend file."
        )
    return path
