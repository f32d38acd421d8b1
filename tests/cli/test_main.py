import json
import subprocess
import sys

import pytest

from livebody.cli.main import main
from livebody.engine.pipeline import take_settings
from livebody.engine.takes.reader import read_take
from support.recordings import as_text, joint_csv_rows, short_recording


@pytest.fixture
def recording(tmp_path):
    path = tmp_path / "two people.csv"
    path.write_text(as_text(joint_csv_rows(short_recording(people=2))))
    return str(path)


def test_help_lists_the_verbs_without_loading_blender():
    script = "import sys; from livebody.cli.main import main; main(['-h']); sys.exit('bpy' in sys.modules)"
    done = subprocess.run(
        [sys.executable, "-c", script], capture_output=True, text=True, check=True
    )
    for verb in ("demo", "convert", "bake", "record", "serve", "info", "doctor"):
        assert f"    {verb} " in done.stdout


@pytest.mark.parametrize(
    "words",
    [
        [],
        ["dance"],
        ["record", "-o", "take.bvh"],
        ["record", "-o", "take.lbtake", "--seconds", "nan"],
        ["record", "-o", "take.lbtake", "--smoothing-strength", "5"],
    ],
)
def test_wrong_usage_exits_with_2(words):
    assert main(words) == 2


def test_bad_input_exits_with_1_and_names_the_cause(tmp_path, capsys):
    assert main(["info", str(tmp_path / "gone.csv")]) == 1
    assert "gone.csv does not exist" in capsys.readouterr().err


def test_info_gives_frames_seconds_and_heights(recording, capsys):
    assert main(["info", recording, "--json"]) == 0
    info = json.loads(capsys.readouterr().out)
    assert info["frames"] == len(short_recording(people=2))
    assert info["seconds"] == pytest.approx(1.0, abs=0.04)
    assert [1.4 < body["height_m"] < 2.1 for body in info["bodies"]] == [True, True]
    assert main(["info", recording]) == 0
    assert f"Person 2: {info['bodies'][1]['height_m']:.2f} m tall" in capsys.readouterr().out


def test_record_keeps_every_frame_of_a_file_and_its_settings_and_overwrites_nothing(
    recording, tmp_path, capsys
):
    words = ["record", "--source", recording, "-o", str(tmp_path / "take.lbtake")]
    assert main([*words, "--no-smoothing", "--floor-rotation", "180", "0", "0"]) == 0
    assert main(words) == 1
    assert "never overwritten" in capsys.readouterr().err
    take = read_take(tmp_path / "take.lbtake")
    assert take.frame_count == len(short_recording(people=2))
    assert not take_settings(take).smoothing.enabled
    assert take_settings(take).floor.rotation[0] == pytest.approx(3.14159, abs=1e-4)
