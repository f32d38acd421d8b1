import os
import time
from pathlib import PurePosixPath, PureWindowsPath

import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from livebody.engine.errors import OutputError
from livebody.engine.files import replacing, safe_file_stem, write_text


@given(st.text())
@example("../../etc/passwd")
@example("C:\\Windows")
@example("con.txt")
@example("..")
def test_any_name_becomes_one_file_name_on_every_system(name):
    stem = safe_file_stem(name)
    assert PurePosixPath(stem).parts == PureWindowsPath(stem).parts == (stem,)
    assert stem != ".."
    assert stem.lower().split(".")[0] not in {"con", "nul"}


def test_names_in_other_scripts_are_kept():
    assert safe_file_stem("走る Zoë 2") == "走る Zoë 2"


def test_failed_write_leaves_the_old_file_and_nothing_else(tmp_path):
    target = tmp_path / "walk.bvh"
    target.write_text("old")

    def write_half():
        with replacing(target) as draft:
            draft.write_text("half")
            raise OSError(28, "No space left on device")

    with pytest.raises(OutputError, match="No space left"):
        write_half()
    assert [path.read_text() for path in tmp_path.iterdir()] == ["old"]


def test_a_draft_left_by_a_crash_goes_once_it_is_a_day_old(tmp_path):
    hours_old = {".livebody-0123abcd.bvh": 25, ".livebody-4567abcd.bvh": 23, ".livebody-notes": 99}
    for name, hours in hours_old.items():
        (tmp_path / name).touch()
        os.utime(tmp_path / name, (time.time() - 3600 * hours,) * 2)
    write_text(tmp_path / "walk.bvh", "text")
    left = {path.name for path in tmp_path.iterdir()}
    assert left == {".livebody-4567abcd.bvh", ".livebody-notes", "walk.bvh"}


def test_folder_that_cannot_be_made_is_named(tmp_path):
    (tmp_path / "file").touch()
    with pytest.raises(OutputError, match=r"Cannot write .*walk"):
        write_text(tmp_path / "file" / "walk.bvh", "text")
