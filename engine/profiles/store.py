"""Profiles as JSON files in the user's folder."""

import json
import math
from pathlib import Path
from typing import Final

import numpy as np

from ..body.proportions import PROPORTIONS
from ..errors import InputError, Warn, no_warning
from ..files import read_text, safe_file_stem, unused_path, write_text, writing
from ..solving.shape import BodyShape
from ..user_folder import user_folder
from .profile import Profile, checked_name

FORMAT: Final = "livebody-profile"
VERSION: Final = 1
SUFFIX: Final = ".json"

_MAX_BYTES: Final = 1_000_000
_SIZE_RANGE_M: Final = (0.01, 10.0)


def profile_folder() -> Path:
    return user_folder() / "profiles"


def saved_profiles(warn: Warn = no_warning) -> dict[Path, Profile]:
    """By name. A damaged file is passed over."""
    found = {}
    for path in profile_folder().glob(f"[!.]*{SUFFIX}"):
        try:
            found[path] = read_profile(path)
        except InputError as error:
            warn(str(error))
    return dict(sorted(found.items(), key=lambda item: (item[1].name.casefold(), item[0])))


def saved_path_or_none(name: str) -> Path | None:
    """Names are the same whatever their case."""
    wanted = checked_name(name).casefold()
    return next((path for path, p in saved_profiles().items() if p.name.casefold() == wanted), None)


def find_profile(name_or_path: str) -> Profile:
    """A saved profile by its name, or a profile file from anywhere."""
    if name_or_path.lower().endswith(SUFFIX) and Path(name_or_path).name != name_or_path:
        return read_profile(Path(name_or_path))
    if path := saved_path_or_none(name_or_path):
        return read_profile(path)
    if name_or_path.lower().endswith(SUFFIX):
        return read_profile(Path(name_or_path))
    if (path := _path_for(name_or_path)).exists():
        read_profile(path)  # says what is wrong with it
    raise _not_saved(name_or_path)


def check_name_is_free(name: str, *, replace: bool) -> None:
    if saved_path_or_none(name) and not replace:
        raise InputError(f'A profile named "{name}" exists. Choose another name, or replace it.')


def save_profile(profile: Profile, *, replace: bool = False) -> Path:
    check_name_is_free(profile.name, replace=replace)
    path = saved_path_or_none(profile.name) or unused_path(_path_for(profile.name))
    proportions = zip(PROPORTIONS, profile.proportions.tolist(), strict=True)
    stored = {
        "format": FORMAT,
        "version": VERSION,
        "name": profile.name,
        "height_m": profile.height_m,
        "members": profile.members,
        "has_range_of_motion": profile.has_range_of_motion,
        "proportions_m": {part: size for part, size in proportions if math.isfinite(size)},
        "shape": profile.shape.stored(),
    }
    write_text(path, json.dumps(stored, indent=2, ensure_ascii=False) + "\n")
    return path


def delete_profile(name: str) -> None:
    path = saved_path_or_none(name)
    if path is None:
        raise _not_saved(name)
    with writing(path):
        path.unlink()


def read_profile(path: Path) -> Profile:
    try:
        stored = json.loads(read_text(path, _MAX_BYTES))
    except (ValueError, RecursionError):
        stored = None
    if not isinstance(stored, dict) or stored.get("format") != FORMAT:
        raise InputError(f"{path.name} is not a Livebody profile, or is cut off. Measure again.")
    version = stored.get("version")
    if isinstance(version, int) and version > VERSION:
        raise InputError(
            f"{path.name} is a version {version} profile, and this Livebody reads version "
            f"{VERSION}. Update Livebody."
        )
    try:
        return _profile_from(stored)
    except InputError as error:
        raise InputError(f"{path.name} is damaged. {error}") from error


def _profile_from(stored: dict[str, object]) -> Profile:
    name, members = stored.get("name"), stored.get("members", [])
    sizes, height_m = stored.get("proportions_m", {}), stored.get("height_m")
    low, high = _SIZE_RANGE_M
    if not (
        stored.get("version") == VERSION
        and isinstance(name, str)
        and isinstance(members, list)
        and all(isinstance(member, str) for member in members)
        and (height_m is None or (isinstance(height_m, int | float) and low < height_m < high))
        and isinstance(sizes, dict)
        and all(isinstance(size, int | float) and low < size < high for size in sizes.values())
    ):
        raise InputError("Its version, names or proportions are wrong. Measure again.")
    return Profile(
        name=checked_name(name),
        shape=BodyShape.from_stored(stored.get("shape")),
        proportions=np.array([sizes.get(part, np.nan) for part in PROPORTIONS], float),
        height_m=height_m,
        has_range_of_motion=stored.get("has_range_of_motion") is True,
        members=tuple(checked_name(member) for member in members),
    )


def _path_for(name: str) -> Path:
    return profile_folder() / f"{safe_file_stem(name, 'Performer')}{SUFFIX}"


def _not_saved(name: str) -> InputError:
    names = ", ".join(profile.name for profile in saved_profiles().values()) or "none"
    return InputError(
        f'There is no profile named "{name}" on this computer (saved: {names}). '
        "Measure that performer, choose another profile, or use none."
    )
