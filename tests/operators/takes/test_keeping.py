import bpy
import pytest

from livebody.scene.live.session import session_or_none
from support.blender.live import Live


@pytest.fixture
def scene(addon, tmp_path):
    scene = addon.context.scene
    scene.livebody.recording.folder, scene.livebody.baking.quality = str(tmp_path), "live"
    Live(scene).record(1.0)
    scene.frame_set(10)
    return scene


def test_keep_stays_live_for_the_next_take(scene):
    bpy.ops.livebody.keep_take()
    assert bpy.data.objects["Mannequin"].animation_data.action.name == "Take 001"
    assert session_or_none() is not None
    assert scene.frame_current == 10


@pytest.mark.parametrize(("destination", "first"), [("new_action", 1), ("current_action", 10)])
def test_keep_and_play_stops_capture_and_goes_to_the_first_key(scene, destination, first):
    scene.livebody.baking.destination = destination
    bpy.ops.livebody.keep_take(play=True)
    action = bpy.data.objects["Mannequin"].animation_data.action
    assert session_or_none() is None
    assert scene.frame_current == action.frame_range[0] == first
