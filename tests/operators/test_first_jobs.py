from pathlib import Path

import pytest

from support.blender.window import run_in_window
from support.files.bvh_oracle import Bvh


@pytest.mark.window
def test_a_newcomer_puppets_records_and_exports_for_daz_in_seven_clicks(tmp_path):
    run_in_window(Path(__file__).with_name("first_jobs_steps.py"), tmp_path)
    exported = Bvh(tmp_path / "daz.bvh")
    assert "rForearmBend" in exported.channels
    assert exported.seconds > 2
