"""The script that a child process starts with: `launch.py SYS_PATH_AS_JSON MODULE [FLAG]...`.

Inside Blender the package is called bl_ext.<repository>.livebody and its wheels are in a folder
that only Blender knows. So the child takes the parent's path, and loads the package by location.
"""

import importlib
import importlib.util
import io
import json
import sys
from pathlib import Path


def main() -> None:
    if isinstance(sys.stderr, io.TextIOWrapper):  # the parent reads it, and may quote a path
        sys.stderr.reconfigure(encoding="utf-8", errors="backslashreplace")
    sys.path[:] = json.loads(sys.argv[1])
    root = Path(__file__).parents[2]
    spec = importlib.util.spec_from_file_location("livebody", root / "__init__.py")
    if spec is None or spec.loader is None:
        raise ImportError(f"{root} is not a package")
    sys.modules[spec.name] = package = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(package)
    importlib.import_module(f"livebody.{sys.argv[2]}").main(sys.argv[3:])


if __name__ == "__main__":
    main()
