"""The joint CSV: the open way in for any Kinect logger. See docs/file-formats.md."""

from pathlib import Path
from typing import Final

import numpy as np

from ..arrays import Floats
from ..body.frames import JointRecording
from ..body.kinect_joints import (
    KINECT_JOINT_COUNT,
    KINECT_JOINTS,
    HandState,
    JointState,
    camera_from_sensor,
    sensor_plane_from_camera,
)
from ..errors import InputError, Warn
from ..files import replacing
from ..tables import Table, find_table_or_none, plain_name
from .rows import Rows, bodies_from_camera, floors_from_camera, hand_codes, tracking_id

_JOINT_COLUMNS: Final = [
    f"{joint}.{part}" for joint in KINECT_JOINTS for part in ("x", "y", "z", "state")
]
_HAND_COLUMNS: Final = ["hand_left", "hand_right"]
_FLOOR_COLUMNS: Final = [f"floor.{part}" for part in "xyzw"]
_NUMBER_COLUMNS: Final = ["time", *_JOINT_COLUMNS, *_HAND_COLUMNS, *_FLOOR_COLUMNS]
_COLUMN_BY_PLAIN_NAME: Final = {plain_name(name): name for name in ["body", *_NUMBER_COLUMNS]} | {
    "timestamp": "time",
    "seconds": "time",
    "bodyid": "body",
    "trackingid": "body",
}
_STATE_WORDS: Final = {plain_name(state.name): state.value for state in JointState}
_HAND_WORDS: Final = {plain_name(state.name): state.value for state in HandState}
_ESSENTIAL_JOINTS: Final = ("ShoulderLeft", "ShoulderRight")


def joint_csv_rows_or_none(text: str, file_name: str, warn: Warn) -> Rows | None:
    table = find_table_or_none(text, file_name, _is_header, warn)
    if table is None:
        return None
    columns = _columns(table)
    joints = _numbers(table, columns, _JOINT_COLUMNS, _STATE_WORDS)
    joints = joints.reshape(-1, KINECT_JOINT_COUNT, 4)
    bodies = bodies_from_camera(joints[..., :3], joints[..., 3])
    bodies["hand_states"] = hand_codes(_numbers(table, columns, _HAND_COLUMNS, _HAND_WORDS))
    labels = table.texts(columns["body"]) if "body" in columns else ["1"] * len(bodies)
    ids = {label: tracking_id(label) for label in set(labels)}
    bodies["tracking_id"] = [ids[label] for label in labels]
    rest = _numbers(table, columns, ["time", *_FLOOR_COLUMNS], {})
    line_numbers = np.array(table.line_numbers)
    return Rows(
        file_name, "line", line_numbers, rest[:, 0], bodies, floors_from_camera(rest[:, 1:])
    )


def _is_header(cells: list[str]) -> bool:
    return sum(plain_name(cell) in _COLUMN_BY_PLAIN_NAME for cell in cells) >= 4


def _columns(table: Table) -> dict[str, int]:
    columns: dict[str, int] = {}
    for index, cell in enumerate(table.first_cells):
        name = _COLUMN_BY_PLAIN_NAME.get(plain_name(cell))
        is_own_name = name is not None and plain_name(name) == plain_name(cell)
        if name in columns and is_own_name:
            if plain_name(table.first_cells[columns[name]]) == plain_name(name):
                raise InputError(f"{table.file_name} has two columns named {name}. Delete one.")
            columns[name] = index
        elif name:
            columns.setdefault(name, index)
    begun = [joint for joint in KINECT_JOINTS if any(f"{joint}.{a}" in columns for a in "xyz")]
    needed = ["time"] + [f"{joint}.{a}" for joint in (*_ESSENTIAL_JOINTS, *begun) for a in "xyz"]
    if missing := [name for name in dict.fromkeys(needed) if name not in columns]:
        raise InputError(
            f"{table.file_name} lacks the column {', '.join(missing[:6])}. "
            "Check its header, and that the file is not cut off."
        )
    return columns


def _numbers(
    table: Table, columns: dict[str, int], names: list[str], words: dict[str, int]
) -> Floats:
    values = np.full((len(table.lines), len(names)), np.nan)
    if given := [index for index, name in enumerate(names) if name in columns]:
        values[:, given] = table.numbers([columns[names[index]] for index in given], words)
    return values


def write_joint_csv(recording: JointRecording, path: Path) -> None:
    """A frame with nobody in it becomes a row with no joints."""
    joint_format = ",%.7g,%.7g,%.7g,%d" * KINECT_JOINT_COUNT
    nobody = "," * (1 + len(_JOINT_COLUMNS) + len(_HAND_COLUMNS))
    with replacing(path) as draft, draft.open("w", encoding="ascii", newline="\n") as file:
        file.write(",".join(["time", "body", *_NUMBER_COLUMNS[1:]]) + "\n")
        for frame in recording.frames():
            bodies = frame.bodies
            joints = np.dstack([camera_from_sensor(bodies["positions"]), bodies["states"]])
            rows = [
                f",{body['tracking_id']}{joint_format % tuple(values.flat)},{left},{right}"
                for body, values, (left, right) in zip(
                    bodies, joints, bodies["hand_states"], strict=True
                )
            ]
            floor = "".join(f",{value + 0:.7g}" for value in sensor_plane_from_camera(frame.floor))
            for row in rows or [nobody]:
                file.write(f"{frame.stamp:.7f}{row.replace('nan', '')}{floor}\n")
