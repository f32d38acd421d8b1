from livebody.cli.main import main
from livebody.engine.profiles.store import find_profile, profile_folder
from livebody.engine.recordings.joint_csv import write_joint_csv
from livebody.engine.simulation.simulate import simulate
from support.performers import seen_standing


def t_pose_file(tmp_path, size, seconds=1):
    path = tmp_path / f"{size}.csv"
    write_joint_csv(seen_standing(seconds, size=size, arms_down=(0, 0)), path)
    return str(path)


def test_profiles_are_measured_averaged_listed_used_and_deleted(tmp_path, capsys):
    anna, ben = t_pose_file(tmp_path, 0.9), t_pose_file(tmp_path, 1.0)
    assert main(["profile", "measure", "Anna", "--from", anna]) == 0
    assert main(["profile", "measure", "Anna", "--from", ben]) == 1
    assert main(["profile", "measure", "Ben", "--from", ben]) == 0
    assert main(["profile", "average", "Both", "Anna", "Ben"]) == 0
    assert main(["report", anna, "--profile", "Ben"]) == 0
    assert "Ben: tracking quality" in capsys.readouterr().out
    assert main(["profile", "delete", "Anna"]) == 0
    (profile_folder() / "cut.json").write_text('{"format": "livebody-pro')
    capsys.readouterr()
    assert main(["profile", "list"]) == 0
    printed = capsys.readouterr()
    assert [line.split(",")[0] for line in printed.out.splitlines()] == ["Ben", "Both"]
    assert "cut.json" in printed.err


def test_a_range_of_motion_take_is_added_to_a_profile(tmp_path):
    write_joint_csv(simulate(20), tmp_path / "moves.csv")
    assert main(["profile", "measure", "Anna", "--from", t_pose_file(tmp_path, 1.0)]) == 0
    assert main(["profile", "range", "Anna", str(tmp_path / "moves.csv")]) == 0
    assert find_profile("Anna").has_range_of_motion


def test_a_source_that_ends_before_the_pose_is_held_saves_nothing(tmp_path, capsys):
    source = t_pose_file(tmp_path, 1.0, seconds=0.2)
    assert main(["profile", "measure", "Anna", "--source", source, "--countdown", "0"]) == 1
    assert "ended before a T-pose" in capsys.readouterr().err
    assert not profile_folder().exists()
