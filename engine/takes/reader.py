"""Reading a .lbtake. Whatever is sound in a damaged file is kept."""

import json
import math
from collections import defaultdict
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from ..body.frames import Frame, JointFrame, JointRecording, PoseFrame, PropFrame
from ..errors import InputError
from .actors import motions_of_actors
from .format.frame_codec import FRAME_KINDS, frame_from_record
from .format.layout import DONE_KIND, JSON_KINDS, NOTES_KIND, SETTINGS_KIND, TRIM_KIND
from .format.records import Record
from .format.scanning import TakeScan
from .take import HANDS_STREAM, MAIN_STREAM, PropTrack, Take

_TimedFrames = list[tuple[float, Frame]]


def read_take(path: Path) -> Take:
    scan = TakeScan(path)
    streams: dict[tuple[str, bytes], _TimedFrames] = defaultdict(list)
    values: dict[bytes, dict[str, Any]] = {}
    unusable = 0
    for record in scan.records((*FRAME_KINDS, *JSON_KINDS)):
        try:
            if record.kind in JSON_KINDS:
                values.setdefault(record.kind, {}).update(_json_object(record))
            else:
                _append_frame(streams[record.stream, record.kind], record)
        except InputError:
            unusable += len(record.payload)
    take = _take_of_streams(path, streams)
    warnings = []
    if DONE_KIND not in values:
        warnings.append(f"{path.name} is cut off; its first {take.seconds:.1f} s were saved.")
    elif damaged := scan.damaged_bytes + unusable:
        warnings.append(f"{path.name}: {damaged} damaged bytes were stepped over.")
    return replace(
        take,
        settings=values.get(SETTINGS_KIND, {}),
        notes=values.get(NOTES_KIND, {}),
        trim=_trim_or_none(values.get(TRIM_KIND, {})),
        finished=DONE_KIND in values,
        warnings=tuple(warnings),
    )


def _json_object(record: Record) -> dict[str, Any]:
    try:
        values = json.loads(record.payload)
    except (ValueError, RecursionError):
        values = None
    if not isinstance(values, dict):
        raise InputError("A record holds no JSON object.")
    return values


def _append_frame(frames: _TimedFrames, record: Record) -> None:
    if not 0 <= record.time < math.inf or (frames and record.time <= frames[-1][0]):
        raise InputError("A frame's time does not advance.")
    frames.append((record.time, frame_from_record(record)))


def _trim_or_none(values: dict[str, Any]) -> tuple[float, float] | None:
    start, end = values.get("start"), values.get("end")
    if isinstance(start, int | float) and isinstance(end, int | float) and 0 <= start <= end < 1e9:
        return float(start), float(end)
    return None


def _take_of_streams(path: Path, streams: dict[tuple[str, bytes], _TimedFrames]) -> Take:
    main, hands = (
        [timed for (name, _), frames in streams.items() if name == wanted for timed in frames]
        for wanted in (MAIN_STREAM, HANDS_STREAM)
    )
    if not main:
        raise InputError(
            f"{path.name} holds no frames: it is cut off, or the source sent nothing. Record again."
        )
    seconds = max(time for time, _ in main)
    joints = [replace(frame, stamp=time) for time, frame in main if isinstance(frame, JointFrame)]
    motions, hand_motions = (
        motions_of_actors([(t, f) for t, f in stream if isinstance(f, PoseFrame)], seconds)
        for stream in (main, hands)
    )
    return Take(
        name=path.stem,
        seconds=seconds,
        joints=JointRecording.of(joints) if joints else None,
        motions=motions,
        hand_motions=hand_motions,
        props=_prop_tracks(main + hands),
        path=path,
    )


def _prop_tracks(frames: _TimedFrames) -> tuple[PropTrack, ...]:
    rows: dict[str, dict[float, Any]] = defaultdict(dict)
    for time, frame in frames:
        if isinstance(frame, PropFrame):
            for name, *place in zip(frame.names, frame.positions, frame.rotations, strict=True):
                rows[name][time] = (time, *place)
    return tuple(
        PropTrack(name, *map(np.array, zip(*(by_time[t] for t in sorted(by_time)), strict=True)))
        for name, by_time in rows.items()
    )
