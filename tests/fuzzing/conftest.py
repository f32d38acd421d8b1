import re

import pytest

from support.files.exports import export


@pytest.fixture
def saved(tmp_path):
    """Puts bytes into a file, and gives its path."""

    def saved(data, name="input"):
        (tmp_path / name).write_bytes(data)
        return tmp_path / name

    return saved


@pytest.fixture
def assert_exports(tmp_path):
    """Exports the start of a motion as BVH, whose every value must be a number."""

    def assert_exports(motion, preset="generic"):
        export(motion.trimmed(0, min(motion.seconds, 2)), tmp_path / "out.bvh", preset)
        text = (tmp_path / "out.bvh").read_text("utf-8")
        numbers = re.findall(r"OFFSET (.*)", text) + text.split("Frame Time:")[-1:]
        assert not re.search(r"[^-\d.\s]", " ".join(numbers))

    return assert_exports
