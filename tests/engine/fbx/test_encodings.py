import struct
import tracemalloc

import numpy as np
import pytest

from livebody.engine.errors import OutputError
from livebody.engine.fbx.binary import decode_binary, encode_binary
from livebody.engine.fbx.nodes import NAME_AND_CLASS, Node, Tree
from livebody.engine.fbx.text import text_lines


def tree():
    root = Node("")
    model = root.add("Model", np.int64(2**40), f'Zoë "1"\n}}{NAME_AND_CLASS}Model')
    model.add("Shading", np.bool_(True))
    model.add("Content", b"\x00\xff")
    model.add("Values", np.arange(100, dtype="f4") / 4)
    return Tree(root, 7400, bytes(range(16)))


def test_binary_keeps_every_kind_of_value():
    again = decode_binary(bytes(encode_binary(tree())))
    assert list(text_lines(again)) == list(text_lines(tree()))
    assert again.footer_id == tree().footer_id


def test_a_name_cannot_break_out_of_its_quotes():
    text = "".join(text_lines(tree()))
    assert 'Model: 1099511627776, "Model::Zoë &quot;1&quot; }" {\n\tShading: T\n' in text
    assert "Values: *100 {\n\t\ta: 0,0.25,0.5," in text


def encoded(root):
    return bytes(encode_binary(Tree(root, 7400, bytes(16))))


@pytest.mark.parametrize("count", [100, 2**32 - 1])
def test_an_array_is_not_unpacked_past_its_stated_length_or_the_limit(count):
    (root := Node("")).add("Values", np.zeros(5_000_000, "f4"))
    data = encoded(root).replace(struct.pack("<I", 5_000_000), struct.pack("<I", count))
    tracemalloc.start()
    with pytest.raises(OutputError, match="damaged"):
        decode_binary(data)
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert peak < 1_000_000


def test_a_cut_or_deeply_nested_file_is_refused():
    node = root = Node("")
    for _ in range(100):
        node = node.add("Deeper")
    for data in (encoded(root), *(encoded(tree().root)[:size] for size in (25, 50, 150))):
        with pytest.raises(OutputError):
            decode_binary(data)
