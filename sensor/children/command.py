"""The command line of a child."""

import json
import sys
from pathlib import Path


def child_command(module: str) -> list[str]:
    """Runs `main(flags)` of a module such as "sensor.kinect.child". Append the flags."""
    launcher = Path(__file__).with_name("launch.py")
    search_path = json.dumps([str(entry) for entry in sys.path])
    return [sys.executable, "-I", str(launcher), search_path, module]
