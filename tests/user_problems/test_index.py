import re
from pathlib import Path

HERE = Path(__file__).parent


def names_defined_in(folder):
    sources = (path.read_text("utf-8") for path in folder.rglob("test_*.py"))
    return {name for text in sources for name in re.findall(r"^def (test_\w+)", text, re.MULTILINE)}


def test_the_index_names_tests_that_exist_and_all_of_this_folders():
    named = set(re.findall(r"`(test_\w+)`", (HERE / "README.md").read_text("utf-8")))
    assert named - names_defined_in(HERE.parent) == set()
    assert names_defined_in(HERE) - named == {
        test_the_index_names_tests_that_exist_and_all_of_this_folders.__name__
    }
