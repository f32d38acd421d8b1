"""Real Kinect takes, with Vicon's view of the same movements."""

from collections import defaultdict

import numpy as np

from livebody.engine.body.frames import blank_bodies
from livebody.engine.body.kinect_joints import KINECT_INDEX, JointState, sensor_from_camera
from livebody.engine.body.skeleton import joints
from livebody.engine.solving.shape import measure_shape
from support.motion.solving import both_solvers, solve, travel_m
from support.shared_data import shared_path


def read_pair(path):
    """These takes have a level sensor, so the floor is one height."""
    with np.load(path) as pair:
        bodies = blank_bodies(len(pair["time"]))
        bodies["positions"] = sensor_from_camera(pair["kinect"]) + np.array(
            [0, -2.5, pair["floor"][3]]
        )
        bodies["states"] = JointState.TRACKED
        return pair["time"], bodies, pair["vicon"]


def test_stature_is_steady_for_each_subject_and_differs_between_them_as_vicon_says():
    heights, heads = defaultdict(list), defaultdict(list)
    for path in sorted(shared_path("data/paired").glob("*.npz")):
        _, bodies, vicon = read_pair(path)
        heights[path.name[:3]].append(measure_shape(bodies).height_m)
        heads[path.name[:3]].append(np.percentile(vicon[:, KINECT_INDEX["Head"], 1], 95))
    assert max(np.std(own) for own in heights.values()) < 0.05
    crown_above_markers_m = [np.median(heights[s]) - np.median(heads[s]) for s in heights]
    assert np.ptp(crown_above_markers_m) < 0.05
    assert 0.04 < np.mean(crown_above_markers_m) < 0.13


@both_solvers
def test_feet_stay_put_in_real_squats_where_the_sensor_lets_them_wander(quality):
    times, bodies, _ = read_pair(shared_path("data/paired/s03_squat.npz"))
    assert travel_m(bodies["positions"][:, KINECT_INDEX["FootLeft"]]) > 0.1
    toes = solve(quality, times, bodies).positions()[10:, joints("ToeBase")]
    assert travel_m(toes) < 0.03
