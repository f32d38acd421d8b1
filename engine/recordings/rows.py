"""From the rows of any recording format to a JointRecording: units, order and repeats."""

import zlib
from dataclasses import dataclass
from typing import Final

import numpy as np

from ..arrays import Codes, Floats, Ints
from ..body.frames import Bodies, JointRecording, blank_bodies
from ..body.kinect_joints import (
    KINECT_PARENTS,
    MAX_PEOPLE,
    HandState,
    JointState,
    kinect_joints,
    sensor_from_camera,
    sensor_plane_from_camera,
)
from ..errors import InputError, Warn
from ..maths.vectors import length

MAX_FRAME_RATE: Final = 1000

_LIMB_ENDS: Final = kinect_joints("Elbow", "Wrist", "Knee", "Ankle")
# Each unit, and the limb lengths in metres for which it is believed. The narrow ranges keep
# inches from passing for centimetres.
_LENGTH_UNITS: Final = (("", 1.0, 0.05), ("centimetres", 0.01, 0.16), ("millimetres", 0.001, 0.16))
_LONGEST_LIMB_M: Final = 0.7
_TIME_UNITS: Final = (
    ("milliseconds", 1e-3),
    ("microseconds", 1e-6),
    ("ticks of 100 ns", 1e-7),
    ("nanoseconds", 1e-9),
)
_LIKELY_STEP_S: Final = (1 / 70, 1 / 7)
_LONGEST_STEP_S: Final = 0.9  # a step of 1 is more likely a frame counter
_MAX_SHUFFLE_S: Final = 0.25  # arrival stamps can overtake each other by this much
_FARTHEST: Final = 1e9  # in any unit; keeps squares and single precision finite


@dataclass(frozen=True)
class Rows:
    """One body in one frame to a row. A row with no joints is a frame with nobody in it."""

    file_name: str
    row_word: str  # what a row is called in this format, such as "line"
    row_numbers: Ints  # (rows,) for messages
    times: Floats  # (rows,) seconds, unless the logger erred
    bodies: Bodies  # (rows,)
    floors: Floats  # (rows, 4) in sensor space

    def place(self, row: int) -> str:
        return f"{self.file_name}, {self.row_word} {self.row_numbers[row]}"


def bodies_from_camera(positions: Floats, states: Floats) -> Bodies:
    """(rows, 25, 3) in camera space and (rows, 25) states, either NaN where not given."""
    bodies = blank_bodies(len(positions))
    usable = (np.abs(positions) < _FARTHEST).all(axis=-1) & positions.any(axis=-1)
    bodies["positions"] = sensor_from_camera(np.where(usable[..., None], positions, np.nan))
    bodies["states"] = codes_or(states, JointState.TRACKED, JointState.TRACKED) * usable
    return bodies


def hand_codes(values: Floats) -> Codes:
    return codes_or(values, HandState.LASSO, HandState.UNKNOWN)


def codes_or(values: Floats, highest: int, otherwise: int) -> Codes:
    return np.where((values >= 0) & (values <= highest), values, otherwise).astype(np.uint8)


def floors_from_camera(planes: Floats) -> Floats:
    known = (np.abs(planes) < _FARTHEST).all(axis=-1, keepdims=True)
    return sensor_plane_from_camera(np.where(known, planes, 0.0))


def tracking_id(text: str) -> int:
    """Real ids lie above 2^56, where floats merge neighbours. Any other label serves too."""
    whole, _, fraction = text.strip().replace(",", ".").partition(".")
    if whole.isdecimal() and len(whole) <= 19 and not fraction.strip("0"):
        return int(whole)
    return zlib.crc32(text.strip().casefold().encode(errors="replace"))


def recording_from_rows(rows: Rows, warn: Warn) -> JointRecording:
    """Times start at 0. Rescales the rows' own arrays if they are not in metres."""
    if not len(rows.times):
        raise InputError(f"{rows.file_name} holds no frames: it is empty or cut off.")
    if not (timed := np.abs(rows.times) < _FARTHEST**2.5).all():
        raise InputError(f"{rows.place(int(timed.argmin()))} has no time. Mend or delete it.")
    seen = np.isfinite(rows.bodies["positions"]).any(axis=(1, 2))
    if not seen.any():
        raise InputError(
            f"Nobody is in view in {rows.file_name}: every joint is missing, NaN or zero. "
            "Record again with the whole body in front of the sensor."
        )
    _rescale_to_metres(rows, warn)
    times = (rows.times - rows.times.min()) * _seconds_per_unit(rows, warn)
    frame_times, first_rows, frames = np.unique(times, return_index=True, return_inverse=True)
    kept = _rows_in_order(rows, times, np.flatnonzero(seen), warn)
    crowd = np.bincount(frames[kept])
    if crowd.max() > MAX_PEOPLE:
        raise InputError(
            f"{rows.place(first_rows[crowd.argmax()])}: {crowd.max()} bodies share one time, "
            f"and the limit is {MAX_PEOPLE}. Check the time and body columns."
        )
    return JointRecording(frame_times, rows.floors[first_rows], rows.bodies[kept], frames[kept])


def _rescale_to_metres(rows: Rows, warn: Warn) -> None:
    positions = rows.bodies["positions"]
    limbs = length(positions[:, _LIMB_ENDS] - positions[:, KINECT_PARENTS[_LIMB_ENDS]])
    limbs = limbs[limbs > 0]
    if not len(limbs):
        raise InputError(f"{rows.file_name} holds no arm or leg: those joints are NaN or zero.")
    typical = float(np.median(limbs))
    for unit, metres, shortest in _LENGTH_UNITS:
        if shortest < typical * metres < _LONGEST_LIMB_M:
            if unit:
                warn(f"{rows.file_name}: positions were read as {unit}.")
                positions *= metres
                heights = rows.floors[:, 3]
                heights[np.abs(heights) > 10] *= metres  # loggers often leave the plane in metres
            return
    raise InputError(
        f"In {rows.file_name} a forearm or shin is about {typical:.3g} long, which fits neither "
        "metres, centimetres nor millimetres. Save the positions in metres."
    )


def _seconds_per_unit(rows: Rows, warn: Warn) -> float:
    steps = np.diff(np.unique(rows.times))
    if not len(steps):
        if len(rows.times) > len(np.unique(rows.bodies["tracking_id"])):
            raise InputError(
                f"The time repeats on every row of {rows.file_name}. Give each frame its own time."
            )
        return 1.0
    step = float(np.sort(steps)[(len(steps) - 1) // 2])
    if step * (1 + 1e-6) >= 1 / MAX_FRAME_RATE and step <= _LONGEST_STEP_S:
        return 1.0
    for unit, seconds in _TIME_UNITS:
        if _LIKELY_STEP_S[0] < step * seconds < _LIKELY_STEP_S[1]:
            warn(f"{rows.file_name}: times were read as {unit}.")
            return seconds
    raise InputError(
        f"The time in {rows.file_name} advances by {step:.3g} a frame, which is no usual frame "
        f"rate in any unit. Give it in seconds, with at most {MAX_FRAME_RATE} frames to a second."
    )


def _rows_in_order(rows: Rows, times: Floats, seen: Ints, warn: Warn) -> Ints:
    """The rows of `seen` by time, less those that repeat a body's time."""
    ids = rows.bodies["tracking_id"]
    by_body = seen[np.argsort(ids[seen], kind="stable")]
    steps = np.where(ids[by_body[1:]] == ids[by_body[:-1]], np.diff(times[by_body]), np.inf)
    if (steps < 0).any():
        place = rows.place(by_body[1:][steps.argmin()])
        if steps.min() < -_MAX_SHUFFLE_S:
            raise InputError(
                f"{place}: the time runs backwards by {-steps.min():.3g} s. "
                "Split the file there, or sort it by time."
            )
        warn(f"{place}: the time runs backwards. The frames were put in order.")
    ordered = seen[np.lexsort((ids[seen], times[seen]))]
    repeats = np.append(False, (np.diff(times[ordered]) == 0) & (np.diff(ids[ordered]) == 0))
    if repeats.any():
        place = rows.place(ordered[repeats.argmax()])
        warn(f"{place}: the time repeats. {repeats.sum()} repeated rows were left out.")
    return ordered[~repeats]
