"""The settings last saved in Blender, from which `livebody serve` starts."""

import json
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Final

from ..errors import InputError
from ..files import read_text, write_text
from ..settings.storage import settings_from_plain, settings_to_plain
from ..tracking.settings import TrackingSettings
from ..user_folder import user_folder
from .settings import OutputSettings, TriggerSettings

VERSION: Final = 1
MAX_OUTPUTS: Final = 64

_MAX_FILE_BYTES: Final = 1 << 20


@dataclass(frozen=True)
class ServeSettings:
    tracking: TrackingSettings = field(default_factory=TrackingSettings)
    outputs: tuple[OutputSettings, ...] = ()
    trigger: TriggerSettings = field(default_factory=TriggerSettings)
    takes_folder: str = ""  # empty for Livebody's own


def saved_settings_path() -> Path:
    return user_folder() / "serve.json"


def save_serve_settings(settings: ServeSettings) -> None:
    stored = {
        "version": VERSION,
        "tracking": settings_to_plain(settings.tracking),
        "outputs": [settings_to_plain(output) for output in settings.outputs],
        "trigger": settings_to_plain(settings.trigger),
        "takes_folder": settings.takes_folder,
    }
    write_text(saved_settings_path(), json.dumps(stored, indent=2) + "\n")


def load_serve_settings() -> ServeSettings:
    """The defaults, if nothing has been saved."""
    path = saved_settings_path()
    if not path.exists():
        return ServeSettings()
    try:
        return _settings_of(json.loads(read_text(path, _MAX_FILE_BYTES)))
    except (InputError, ValueError, RecursionError) as error:
        raise InputError(
            f"The saved settings in {path} cannot be used: {str(error).rstrip('.')}. "
            "Save them again in Blender, or start with --defaults."
        ) from error


def _settings_of(stored: Any) -> ServeSettings:
    if not isinstance(stored, dict) or not isinstance(stored.get("version"), int):
        raise ValueError("they have no version")
    if stored["version"] > VERSION:
        raise ValueError(f"they are of version {stored['version']}, from a newer Livebody")
    outputs, folder = stored.get("outputs", []), stored.get("takes_folder", "")
    if not isinstance(outputs, list) or len(outputs) > MAX_OUTPUTS:
        raise ValueError(f"the outputs must be a list of at most {MAX_OUTPUTS}")
    if not isinstance(folder, str) or "\0" in folder:
        raise ValueError("the takes folder must be a path")
    return ServeSettings(
        settings_from_plain(TrackingSettings(), stored.get("tracking", {})),
        tuple(settings_from_plain(OutputSettings(), output) for output in outputs),
        settings_from_plain(TriggerSettings(), stored.get("trigger", {})),
        folder,
    )
