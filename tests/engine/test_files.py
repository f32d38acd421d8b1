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


def leave(path, hours_old):
    path.touch()
    os.utime(path, (time.time() - 3600 * hours_old,) * 2)


def test_a_draft_left_by_a_crash_goes_once_it_is_a_day_old(tmp_path):
    old, young = ".livebody-draft-0123456789ab.bvh", ".livebody-draft-456789abcdef.bvh"
    leave(tmp_path / old, hours_old=25)
    leave(tmp_path / young, hours_old=23)
    write_text(tmp_path / "walk.bvh", "text")
    assert {path.name for path in tmp_path.iterdir()} == {young, "walk.bvh"}


@pytest.mark.parametrize(
    "name",
    [
        ".livebody-20261101.tar.gz",
        ".livebody-20261101.zip",
        ".livebody-20261101-20261130.zip",
        ".livebody-202611011200.zip",
        ".livebody-draft-20261101.zip",
        ".livebody-draft-0123456789ab.bvh.rescued",
        ".livebody-notes",
    ],
)
def test_a_users_old_file_is_no_draft(tmp_path, name):
    leave(tmp_path / name, hours_old=99)
    write_text(tmp_path / "walk.bvh", "text")
    assert (tmp_path / name).exists()


def test_folder_that_cannot_be_made_is_named(tmp_path):
    (tmp_path / "file").touch()
    with pytest.raises(OutputError, match=r"Cannot write .*walk"):
        write_text(tmp_path / "file" / "walk.bvh", "text")
