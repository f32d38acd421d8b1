"""The presets there are: the built-in ones, and the user's own."""

from functools import cache
from pathlib import Path
from typing import Final

from ...errors import InputError
from ...user_folder import user_folder
from .preset import Preset
from .storage import read_preset

BUILT_IN: Final = (
    "generic",
    "blender",
    "poser",
    "victoria4",
    "daz-genesis2",
    "daz-genesis3",
    "daz-genesis8",
    "daz-genesis9",
    "biped",
    "mixamo",
    "second-life",
    "unity",
    "unreal",
    "motionbuilder",
)
DEFAULT_PRESET: Final = BUILT_IN[0]


@cache
def built_in_preset(name: str) -> Preset:
    return read_preset(Path(__file__).parent / "built_in" / f"{name}.json")


def user_preset_path(name: str) -> Path:
    return _user_presets_folder() / f"{name}.json"


def user_preset_names() -> list[str]:
    names = (path.stem for path in _user_presets_folder().glob("*.json"))
    return sorted(name for name in names if name.lower() not in BUILT_IN and name[0] != ".")


def find_preset(name: str) -> Preset:
    """By name, or by the path of a preset file."""
    if name.lower() in BUILT_IN:
        return built_in_preset(name.lower())
    own = user_preset_names()
    if name in own:
        return read_preset(user_preset_path(name))
    if Path(name).suffix.lower() == ".json":
        return read_preset(Path(name))
    raise InputError(
        f"There is no export preset named {name!r}. Choose one of {', '.join([*BUILT_IN, *own])}."
    )


def _user_presets_folder() -> Path:
    return user_folder() / "export presets"
