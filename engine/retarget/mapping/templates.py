"""Mappings as files, to use again on another rig of the same make."""

import json
from pathlib import Path
from typing import Final

from ...body.skeleton import JOINTS
from ...errors import InputError
from ...files import read_text, write_text
from ..rig import BoneMap

FORMAT: Final = "livebody-mapping"
VERSION: Final = 1

_MAX_FILE_BYTES: Final = 1_000_000


def write_template(path: Path, bone_map: BoneMap) -> None:
    plain = {"format": FORMAT, "version": VERSION, "bones": dict(bone_map.bones)}
    write_text(path, json.dumps(plain, indent=2, ensure_ascii=False) + "\n")


def read_template(path: Path) -> BoneMap:
    try:
        plain = json.loads(read_text(path, _MAX_FILE_BYTES))
    except (ValueError, RecursionError) as error:
        raise _refusal(path, f"it is not JSON ({error})") from None
    if not isinstance(plain, dict) or plain.get("format") != FORMAT:
        raise _refusal(path, "it is another kind of file")
    version, bones = plain.get("version"), plain.get("bones")
    if isinstance(version, int) and version > VERSION:
        raise InputError(
            f"{path.name} is a mapping of version {version}, and this Livebody reads up to "
            f"version {VERSION}. Update Livebody."
        )
    if version != VERSION or not isinstance(bones, dict):
        raise _refusal(path, "it lacks its version or its bones")
    for joint, bone in bones.items():
        if joint not in JOINTS:
            raise _refusal(path, f"{joint!r:.60} is not a joint")
        if not isinstance(bone, str | None):
            raise _refusal(path, f"{joint} has no bone's name")
    return BoneMap({joint: bones[joint] for joint in JOINTS if bones.get(joint)})


def fitted_to(template: BoneMap, bone_names: tuple[str, ...]) -> BoneMap:
    """The rows whose bones exist, even if an exporter changed their prefix or punctuation."""
    alike: dict[str, list[str]] = {}
    for name in bone_names:
        alike.setdefault(_bare(name), []).append(name)
    bones: dict[str, str] = {}
    for joint, name in template.bones.items():
        matches = [name] if name in bone_names else alike.get(_bare(name), [])
        if len(matches) == 1 and matches[0] not in bones.values():
            bones[joint] = matches[0]
    return BoneMap(bones)


def _bare(name: str) -> str:
    return "".join(filter(str.isalnum, name.rpartition(":")[2].casefold()))


def _refusal(path: Path, cause: str) -> InputError:
    return InputError(
        f"{path.name} cannot be read as a mapping: {cause}. "
        "Choose a file that was saved under Characters > Mapping."
    )
