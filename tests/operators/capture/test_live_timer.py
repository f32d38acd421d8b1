from pathlib import Path

import pytest

from support.blender.window import run_in_window


@pytest.mark.window
def test_installed_zip_goes_live_records_and_bakes_in_a_real_window(tmp_path):
    run_in_window(Path(__file__).with_name("live_timer_steps.py"), tmp_path)
    assert {"1-ready.png", "5-baked.png"} <= {path.name for path in tmp_path.iterdir()}
