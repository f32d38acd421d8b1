import numpy as np

from livebody.engine.solving.hindsight.lasting import lasting_part
from livebody.engine.solving.hindsight.smoother import Smoother
from support.motion.solving import clock


def left_half_a_second_on(speed_m_per_s=0.0, doubt_m2=0.0, bridged=False):
    """The share of a correction that the first two seconds need."""
    times = clock(4)
    early = (times < 2)[:, None]
    points = times[:, None, None] * [speed_m_per_s, 0, 0]
    corrections = early[..., None] * np.ones(3)
    lasting = lasting_part(corrections, points, doubt_m2 * early, bridged & early, Smoother(times))
    return lasting[75, 0, 0]


def test_error_lasts_longer_at_rest_than_in_motion():
    assert left_half_a_second_on() > 0.1 > 0.02 > left_half_a_second_on(speed_m_per_s=2)


def test_correction_of_a_glitch_hardly_lasts():
    assert left_half_a_second_on(doubt_m2=0.2**2) < left_half_a_second_on() / 4


def test_correction_of_a_made_up_joint_does_not_last():
    assert abs(left_half_a_second_on(bridged=True)) < 1e-9
