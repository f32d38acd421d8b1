"""The reader of binary FBX, and both writers on whatever it has read."""

import numpy as np

from livebody.engine.fbx.binary import decode_binary, encode_binary
from livebody.engine.fbx.nodes import NAME_AND_CLASS, Node, Tree
from livebody.engine.fbx.text import text_lines
from support.fuzzing.fuzzer import fuzz
from support.fuzzing.mutations import BINARY_MUTATIONS


def test_damaged_fbx():
    def check(data):
        tree = decode_binary(data)
        again = decode_binary(bytes(encode_binary(tree)))
        assert list(text_lines(again)) == list(text_lines(tree))

    root = Node("")
    model = root.add("Objects").add("Model", np.int64(7), f"Zoë{NAME_AND_CLASS}Model", b"\0\xff")
    model.add("Properties70").add("P", "Lcl", np.bool_(True), np.int32(1), np.float64(0.5))
    model.add("Packed", np.arange(100, dtype="f4"))
    model.add("Plain", np.arange(3, dtype="i8"))
    fuzz(check, [bytes(encode_binary(Tree(root, 7400, bytes(16))))], BINARY_MUTATIONS)
