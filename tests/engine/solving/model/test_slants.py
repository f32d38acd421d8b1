import numpy as np
import pytest

from livebody.engine.solving.model.slants import without_false_slants
from livebody.engine.solving.sensing.landmarks import HIPS, KNEES, SHOULDERS
from livebody.engine.solving.sensing.sighting import Sighting
from livebody.engine.solving.settings import SmoothingSettings
from support.motion.solving import ARMS_DOWN, clock, posed, sensed


def landmarks(**degrees):
    return Sighting.of(sensed(posed(clock(0), **ARMS_DOWN, **degrees))).landmarks()[0]


@pytest.mark.parametrize(
    ("joint", "axis"),
    [(SHOULDERS.start, 2), (SHOULDERS.start, 1), (HIPS.start, 2), (KNEES.start, 0)],
)
def test_small_slant_shrinks(joint, axis):
    square, slanted = landmarks(), landmarks()
    slanted[:, joint, axis] += 0.02
    square, slanted = (
        without_false_slants(each, SmoothingSettings()) for each in (square, slanted)
    )
    assert 0.008 < np.abs(slanted - square).max() < 0.019


@pytest.mark.parametrize(
    "degrees",
    [
        {"Spine1": (0, 0, 50)},
        {"Spine1": (0, 30, 0)},
        {"LeftUpLeg": (-60, 0, 60), "LeftLeg": (100, 0, 0)},
    ],
    ids=["twist", "side bend", "knee out"],
)
def test_large_slant_stays(degrees):
    points = landmarks(**degrees)
    moves = without_false_slants(points, SmoothingSettings()) - points
    assert np.linalg.norm(moves, axis=-1).max() < 0.015


def test_nothing_moves_at_no_strength():
    points = landmarks(Spine1=(0, 5, 5))
    assert without_false_slants(points, SmoothingSettings(strength=0)) == pytest.approx(
        points, abs=3e-4
    )
