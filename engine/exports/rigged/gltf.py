"""Finishing the binary glTF that Blender has written."""

import json
import struct
from collections.abc import Mapping
from pathlib import Path
from typing import Final

from ...files import replacing

_HEAD: Final = struct.Struct("<4sIII4s")  # signature, version, size; the JSON's size and mark
_ALIGNMENT: Final = 4


def finish_gltf(written: bytes, object_names: Mapping[str, str], path: Path) -> None:
    """Copies in a .blend get names such as Body.001; here they get their own back."""
    signature, version, _, json_bytes, mark = _HEAD.unpack_from(written)
    content = json.loads(written[_HEAD.size : _HEAD.size + json_bytes])
    for kind in ("nodes", "meshes", "skins"):
        for item in content.get(kind, ()):
            item["name"] = object_names.get(item.get("name", ""), item.get("name", ""))
    for item in (*content.get("animations", ()), *content.get("scenes", ())):
        item["name"] = path.stem
    text = json.dumps(content, separators=(",", ":")).encode()
    text += b" " * (-len(text) % _ALIGNMENT)
    rest = written[_HEAD.size + json_bytes :]
    head = _HEAD.pack(signature, version, _HEAD.size + len(text) + len(rest), len(text), mark)
    with replacing(path) as draft:
        draft.write_bytes(head + text + rest)
