"""The joint CSV: the open way in for any Kinect logger. See docs/file-formats.md."""

from pathlib import Path

import numpy as np

from ..body.frames import JointRecording
from ..body.kinect_joints import (
    KINECT_JOINT_COUNT,
    KINECT_JOINTS,
    camera_from_sensor,
    sensor_plane_from_camera,
)
from ..errors import Warn
from ..files import replacing
from ..text.cells import Cells
from ..text.file import TextFile
from ..text.tables import find_table_or_none
from ..text.words import clock_seconds_or_none
from .joint_columns import (
    FLOOR_COLUMNS,
    HAND_COLUMNS,
    POSITION_COLUMNS,
    STATE_COLUMNS,
    Columns,
    columns_in,
    is_header,
)
from .rows import (
    Clock,
    Log,
    Rows,
    floors_from_camera,
    hand_codes,
    hand_state_or_none,
    joined,
    rows_from_cells,
    tracking_id,
)


def joint_csv_log_or_none(file: TextFile, warn: Warn) -> Log | None:
    table = find_table_or_none(file, is_header)
    if table is None:
        return None
    columns = columns_in(table.first_cells, file.name)
    # A logger may end the row of an empty frame before the first joint.
    brief = min(place for name, place in columns.places.items() if name not in ("time", "body"))
    blocks, other_times = [], [np.zeros((0, len(columns.other_times)))]
    for cells in table.blocks(list(columns.places.values()), warn, brief):
        blocks.append(_rows(cells, columns))
        other_times.append(cells.numbers([each.place for each in columns.other_times], _any_time))
    spare_clocks = [
        Clock(column.name, column.unit, times)
        for column, times in zip(columns.other_times, np.concatenate(other_times).T, strict=True)
    ]
    return Log(file.name, "line", joined(blocks), columns.time_unit, spare_clocks)


def _any_time(word: str) -> float:
    """A column that may never be needed is no reason to refuse the file."""
    seconds = clock_seconds_or_none(word)
    return np.nan if seconds is None else seconds


def _rows(cells: Cells, columns: Columns) -> Rows:
    rows = rows_from_cells(
        cells, columns.places["time"], columns.of(POSITION_COLUMNS), columns.of(STATE_COLUMNS)
    )
    rows["hand_states"] = hand_codes(cells.numbers(columns.of(HAND_COLUMNS), hand_state_or_none))
    rows["floor"] = floors_from_camera(cells.numbers(columns.of(FLOOR_COLUMNS)))
    if "body" in columns.places:
        labels = cells.column(columns.places["body"])
        ids = {label: tracking_id(label) for label in set(labels)}
        rows["tracking_id"] = [ids[label] for label in labels]
    return rows


def write_joint_csv(recording: JointRecording, path: Path) -> None:
    """A frame with nobody in it becomes a row with no joints."""
    joint_format = ",%.7g,%.7g,%.7g,%d" * KINECT_JOINT_COUNT
    joints_header = [f"{joint}.{part}" for joint in KINECT_JOINTS for part in (*"xyz", "state")]
    body_header = ["body", *joints_header, *HAND_COLUMNS]
    nobody = "," * len(body_header)
    with replacing(path) as draft, draft.open("w", encoding="ascii", newline="\n") as file:
        file.write(",".join(["time", *body_header, *FLOOR_COLUMNS]) + "\n")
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
