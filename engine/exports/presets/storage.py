"""Presets to and from JSON files."""

import json
import re
from collections.abc import Iterator, Mapping
from dataclasses import MISSING, fields, replace
from itertools import groupby
from pathlib import Path
from typing import Any, Final

from ...body.kinect_joints import other_side
from ...body.skeleton import INDEX, JOINTS, PARENTS, SIDES
from ...errors import InputError
from ...files import read_text, write_text
from .preset import DIRECTIONS, Preset, PresetBone, Vector

VERSION: Final = 1
MAX_BONES: Final = 500
MAX_NUMBER: Final = 1e6
MIN_UNIT_M: Final = 1e-6
MAX_BYTES: Final = 1_000_000

_LIMB_JOINTS: Final = ("UpLeg", "Leg", "Foot", "Arm", "ForeArm", "Hand")
_NEEDED_JOINTS: Final = ("Hips", *(side + joint for side in SIDES for joint in _LIMB_JOINTS))
_JOINT_NAME: Final = re.compile(r"[^\s{}\x00-\x1f\ud800-\udfff]+( [^\s{}\x00-\x1f\ud800-\udfff]+)*")
_SIDES: Final = re.compile(r"\{(\w*)\|(\w*)\}")


def read_preset(path: Path) -> Preset:
    """The preset is named by the file's stem."""
    text = read_text(path, MAX_BYTES)
    try:
        stored = _with_plain_keys(json.loads(text))
        version = stored.get("version")
        if isinstance(version, int) and version > VERSION:
            raise InputError(
                f"{path.name} is a preset of version {version}, and this Livebody reads up to "
                f"version {VERSION}. Update Livebody."
            )
        bones = stored.get("bones")
        if version != VERSION or not isinstance(bones, list):
            raise ValueError("it has no version or no list of bones")
        left = [_filled(PresetBone(""), _with_plain_keys(bone)) for bone in bones]
        preset = _filled(Preset(path.stem, path.stem, ()), stored, skip=("name", "bones"))
        preset = replace(preset, bones=tuple(_both_sides(left)))
        check_preset(preset)
    except (ValueError, RecursionError) as error:
        raise InputError(
            f"{path.name} is not a usable export preset: {error}. Mend it or make it again."
        ) from None
    return preset


def write_preset(preset: Preset, path: Path) -> None:
    """One bone to a line, so that it can be edited by hand."""
    head = {"version": VERSION} | _changed_fields(preset, skip=("name", "bones"))
    lines = [f"  {json.dumps(key)}: {json.dumps(value)}," for key, value in head.items()]
    bones = ",\n".join(f"    {json.dumps(_changed_fields(bone))}" for bone in preset.bones)
    write_text(path, "\n".join(["{", *lines, '  "bones": [', bones, "  ]", "}", ""]))


def check_preset(preset: Preset) -> None:
    """Raise ValueError unless a figure can be built from it."""
    if not {preset.up, preset.forward} <= set(DIRECTIONS) or preset.up[-1] == preset.forward[-1]:
        raise ValueError("up and forward must be two different axes, such as Y and -Z")
    if len(preset.bones) > MAX_BONES:
        raise ValueError(f"it has more than the limit of {MAX_BONES} bones")
    if preset.unit_m < MIN_UNIT_M:
        raise ValueError("unit_m must be above zero")
    if preset.prefix and not _JOINT_NAME.fullmatch(preset.prefix):
        raise ValueError("its prefix cannot be part of a joint's name")
    joints_above: dict[str, set[str]] = {}
    for bone in preset.bones:
        _check_bone(bone, joints_above)
        joints_above[bone.name] = joints_above.get(bone.parent, set()) | {bone.joint}
    played = [bone.joint for bone in preset.bones if bone.joint]
    if len(set(played)) < len(played):
        raise ValueError("two bones play the same joint")
    if missing := [joint for joint in _NEEDED_JOINTS if joint not in played]:
        raise ValueError(f"no bone plays {', '.join(missing)}")
    for bone in preset.bones:
        parent = JOINTS[PARENTS[INDEX[bone.joint]]] if bone.joint else ""
        if (
            bone.joint != "Hips"
            and parent in _NEEDED_JOINTS
            and parent not in joints_above[bone.name]
        ):
            raise ValueError(f"{bone.name} is not below the bone that plays {parent}")


def _check_bone(bone: PresetBone, earlier: Mapping[str, object]) -> None:
    if not _JOINT_NAME.fullmatch(bone.name) or bone.name in earlier:
        raise ValueError(f"the bone name {bone.name!r:.60} is empty, odd or used twice")
    if bone.parent not in (earlier or ("",)):
        raise ValueError(f"the parent of {bone.name} does not come before it")
    if bone.joint and bone.joint not in INDEX:
        raise ValueError(f"{bone.joint!r:.60} is not a joint of Livebody's skeleton")
    if sorted(bone.order) != list("XYZ") or not set(bone.locked) <= set("XYZ"):
        raise ValueError(f"order and locked of {bone.name} must be made of X, Y and Z")


def _with_plain_keys(stored: object) -> dict[str, Any]:
    if not isinstance(stored, dict):
        raise ValueError("names and values were expected")
    return {key.strip().lower(): value for key, value in stored.items()}


def _filled(blank: Any, stored: Mapping[str, Any], skip: tuple[str, ...] = ()) -> Any:
    """`blank` with the stored values, each of the same kind as the field's blank value."""
    names = [field.name for field in fields(blank) if field.name in stored.keys() - set(skip)]
    return replace(blank, **{key: _like(getattr(blank, key), stored[key], key) for key in names})


def _like(blank: object, value: object, key: str) -> object:
    if isinstance(blank, bool | str):
        if isinstance(value, type(blank)):
            return value
    elif isinstance(blank, float):
        if isinstance(value, int | float) and abs(value) <= MAX_NUMBER:
            return float(value)
    elif isinstance(value, list) and len(value) == 3:
        return tuple(_like(0.0, part, key) for part in value)
    raise ValueError(f"{key} cannot be {value!r:.60}")


def _changed_fields(record: Any, skip: tuple[str, ...] = ()) -> dict[str, Any]:
    return {
        field.name: getattr(record, field.name)
        for field in fields(record)
        if field.name not in skip
        and (field.default is MISSING or field.default != getattr(record, field.name))
    }


def _both_sides(bones: list[PresetBone]) -> Iterator[PresetBone]:
    """A bone named like "{l|r}Hand" is the left one, and stands for its mirror image too."""
    for has_sides, run in groupby(bones, lambda bone: bool(_SIDES.search(bone.name))):
        limb = list(run)
        yield from (_on_side(bone, r"\1") for bone in limb)
        if has_sides:
            yield from (_on_side(_mirrored(bone), r"\2") for bone in limb)


def _on_side(bone: PresetBone, side: str) -> PresetBone:
    return replace(bone, name=_SIDES.sub(side, bone.name), parent=_SIDES.sub(side, bone.parent))


def _mirrored(bone: PresetBone) -> PresetBone:
    def point(vector: Vector) -> Vector:
        return (-vector[0], vector[1], vector[2])

    def angles(vector: Vector) -> Vector:
        return (vector[0], -vector[1], -vector[2])

    return replace(
        bone,
        joint=other_side(bone.joint),
        offset=point(bone.offset),
        end=point(bone.end),
        turn=bone.turn and angles(bone.turn),
        axes=angles(bone.axes),
    )
