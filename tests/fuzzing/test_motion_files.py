"""Recordings and BVH files, from the bytes to the summary and the export."""

import json
import zlib

import numpy as np
import pytest

from livebody.engine.pipeline import load_take, solve_take
from livebody.engine.recordings.joint_csv import write_joint_csv
from livebody.engine.summary import summarise
from livebody.engine.tracking.settings import Quality, TrackingSettings
from support.bvh_text import figure_bvh
from support.exports import simulated
from support.fuzzing import fuzz
from support.mutations import JSON_MUTATIONS, TEXT_MUTATIONS
from support.recordings import (
    as_text,
    joint_csv_rows,
    kinectron_text,
    labanotation_text,
    short_recording,
)

SECONDS = 0.4


@pytest.fixture
def check(saved, assert_exports):
    def check(data):
        take = load_take(saved(data))
        if take.joints:
            assert (np.diff(take.joints.times) > 0).all()
        json.dumps(summarise(take), allow_nan=False)
        quality = Quality.REFINED if zlib.crc32(data) % 3 else Quality.LIVE
        for motion in solve_take(take, TrackingSettings(), quality):
            assert np.isfinite(motion.poses.positions()).all()
            assert_exports(motion)

    return check


def test_joint_csv(check, tmp_path):
    write_joint_csv(short_recording(SECONDS, people=2), tmp_path / "own.csv")
    header, *rows = joint_csv_rows(short_recording(SECONDS), metre=1000)
    spreadsheet = as_text([header, *([f"09:15:0{row[0]}", *row[1:]] for row in rows)], ";", "\r\n")
    samples = [(tmp_path / "own.csv").read_bytes(), spreadsheet.replace(".", ",").encode()]
    fuzz(check, samples, TEXT_MUTATIONS, quick=25)


def test_labanotation_csv(check):
    fuzz(check, [labanotation_text(short_recording(SECONDS)).encode()], TEXT_MUTATIONS, quick=15)


def test_kinectron_json(check):
    text = kinectron_text(short_recording(SECONDS))
    floor = {"x": 0, "y": 1, "z": 0, "w": 1}
    frames = [
        {"bodies": [body], "floorClipPlane": floor, "record_timestamp": body["record_timestamp"]}
        for body in json.loads(text)
    ]
    samples = [text.encode(), json.dumps(frames, indent=0).encode()]
    fuzz(check, samples, (*JSON_MUTATIONS, *TEXT_MUTATIONS), quick=15)


def test_bvh(check):
    fuzz(check, [figure_bvh(6).encode()], TEXT_MUTATIONS, quick=40)


def test_bvh_as_a_figure_to_export_for(saved, assert_exports):
    def check(data):
        assert_exports(simulated(0.1), str(saved(data, "figure.bvh")))

    fuzz(check, [figure_bvh(1).encode()], TEXT_MUTATIONS, quick=30)
