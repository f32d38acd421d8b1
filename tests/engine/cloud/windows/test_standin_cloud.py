"""A cloud recorded under Windows Python from the stand-in runtime, whose images are its own."""

from pathlib import Path

import numpy as np
import pytest

from livebody.engine.cloud.floor import floor_in_depth_or_none
from livebody.engine.cloud.reading import RecordedCloud
from livebody.engine.imaging.images import ImageKind
from livebody.engine.takes.reader import read_take
from support.windows import run_windows_python

pytestmark = [pytest.mark.windows, pytest.mark.slow]


def test_bodies_and_cloud_are_recorded_together_and_show_the_same_floor(tmp_path):
    done = run_windows_python(Path(__file__).with_name("record_cloud.py"), tmp_path / "a.lbtake")
    assert done.returncode == 0, done.stderr
    assert 20e6 < int(done.stdout) < 2e9
    take = read_take(tmp_path / "a.lbtake")
    frames_apart = np.rint(np.diff(take.joints.times) * 30)
    print(f"{take.frame_count} frames, {(frames_apart - 1).sum()} lost, {take.notes}")
    assert not take.warnings
    # The stand-in draws its pictures inside the child, so a slow machine can cost it a frame.
    assert np.median(frames_apart) == 1
    frames = map(RecordedCloud(take.path).frame_or_none, take.joints.times)
    images = next(filter(None, frames)).images
    floor = floor_in_depth_or_none(images.images[ImageKind.DEPTH].pixels, images.cameras.depth)
    assert floor == pytest.approx(take.joints.floors[-1], abs=0.01)
