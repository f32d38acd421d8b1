"""The binary encoding of FBX 7.4. The reader is for files that Blender has just written."""

import struct
import zlib
from typing import Any, Final

import numpy as np

from ..errors import OutputError
from .nodes import Node, Tree

_SIGNATURE: Final = b"Kaydara FBX Binary  \x00\x1a\x00"
_LAST_BYTES: Final = bytes(120) + bytes.fromhex("f85a8c6adef5d97eece90ce3758f290b")
_FIRST_WIDE_VERSION: Final = 7500  # from here on, offsets have 64 bits
_FOOTER_ID_BYTES: Final = 16
_FOOTER_ALIGNMENT: Final = 16
_MAX_BYTES: Final = 2**32 - 1
_MAX_ARRAY_BYTES: Final = 1 << 30
_MAX_DEPTH: Final = 32
_COMPRESSED_FROM_BYTES: Final = 128

_COUNT: Final = struct.Struct("<I")
_NODE_HEAD: Final = struct.Struct("<IIIB")  # its end, count and size of its values, name length
_ARRAY_HEAD: Final = struct.Struct("<III")  # length, whether compressed, size
_END_MARK: Final = bytes(_NODE_HEAD.size)

# An array's code is its scalar's in lower case.
_TYPES: Final = {
    code: np.dtype(layout)
    for code, layout in {
        b"B": "?",
        b"C": "u1",
        b"Z": "i1",
        b"Y": "<i2",
        b"I": "<i4",
        b"L": "<i8",
        b"F": "<f4",
        b"D": "<f8",
    }.items()
}
_CODES: Final = {dtype: code for code, dtype in _TYPES.items()}


def decode_binary(data: bytes) -> Tree:
    is_fbx = data.startswith(_SIGNATURE) and len(data) >= len(_SIGNATURE) + _COUNT.size
    version = _COUNT.unpack_from(data, len(_SIGNATURE))[0] if is_fbx else 0
    if not 0 < version < _FIRST_WIDE_VERSION:
        raise OutputError("This Blender writes a kind of FBX that is new to Livebody. Update it.")
    root = Node("")
    try:
        end = _read_children(data, len(_SIGNATURE) + _COUNT.size, root, depth=0)
    except (struct.error, zlib.error, KeyError, ValueError) as error:
        raise OutputError(
            "The FBX that Blender wrote is damaged. Check that the disk has room, and export again."
        ) from error
    return Tree(root, version, data[end : end + _FOOTER_ID_BYTES])


def encode_binary(tree: Tree) -> bytearray:
    data = bytearray(_SIGNATURE + _COUNT.pack(tree.version))
    for node in tree.root.children:
        _write_node(node, data)
    data += _END_MARK + tree.footer_id + _COUNT.pack(0)
    data += bytes(_FOOTER_ALIGNMENT - len(data) % _FOOTER_ALIGNMENT)
    data += _COUNT.pack(tree.version) + _LAST_BYTES
    return data


def _read_children(data: bytes, place: int, parent: Node, depth: int) -> int:
    """Read up to the end mark, and return the place after it."""
    if depth > _MAX_DEPTH:
        raise ValueError("its nodes nest too deeply")
    while True:
        end, value_count, _, name_bytes = _NODE_HEAD.unpack_from(data, place)
        place += _NODE_HEAD.size
        if not end:
            return place
        node = parent.add(data[place : place + name_bytes].decode())
        place += name_bytes
        for _ in range(value_count):
            value, place = _read_value(data, place)
            if isinstance(value, np.ndarray) and value_count > 1:
                raise ValueError("an array stands alone")
            node.values.append(value)
        if place < end:
            node.is_block = True
            place = _read_children(data, place, node, depth + 1)


def _read_value(data: bytes, place: int) -> tuple[Any, int]:
    code, place = data[place : place + 1], place + 1
    if code in _TYPES:
        return np.frombuffer(data, _TYPES[code], 1, place)[0], place + _TYPES[code].itemsize
    if code in (b"S", b"R"):
        start = place + _COUNT.size
        raw = data[start : start + _COUNT.unpack_from(data, place)[0]]
        return raw if code == b"R" else raw.decode(errors="replace"), start + len(raw)
    count, is_compressed, size = _ARRAY_HEAD.unpack_from(data, place)
    start, dtype = place + _ARRAY_HEAD.size, _TYPES[code.upper()]
    raw, full_size = data[start : start + size], count * dtype.itemsize
    if full_size > _MAX_ARRAY_BYTES:
        raise ValueError("an array is too large")
    raw = zlib.decompressobj().decompress(raw, full_size + 1) if is_compressed else raw
    return np.frombuffer(raw, dtype).reshape(count), start + size


def _write_node(node: Node, data: bytearray) -> None:
    start, name = len(data), node.name.encode()
    values = b"".join(map(_encoded_value, node.values))
    data += _END_MARK + name + values
    for child in node.children:
        _write_node(child, data)
    if node.children or node.is_block or not node.values:
        data += _END_MARK
    if len(data) > _MAX_BYTES:
        raise OutputError("An FBX file holds at most 4 GB. Trim the take or lower the frame rate.")
    _NODE_HEAD.pack_into(data, start, len(data), len(node.values), len(values), len(name))


def _encoded_value(value: Any) -> bytes:
    if isinstance(value, str):
        text = value.encode(errors="replace")
        return b"S" + _COUNT.pack(len(text)) + text
    if isinstance(value, bytes):
        return b"R" + _COUNT.pack(len(value)) + value
    code, raw = _CODES[value.dtype], value.tobytes()
    if not isinstance(value, np.ndarray):
        return code + raw
    is_compressed = len(raw) >= _COMPRESSED_FROM_BYTES
    raw = zlib.compress(raw, zlib.Z_BEST_SPEED) if is_compressed else raw
    return code.lower() + _ARRAY_HEAD.pack(len(value), is_compressed, len(raw)) + raw
