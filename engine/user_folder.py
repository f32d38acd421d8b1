"""Where a user's own Livebody files live, the same for Blender and for the command."""

import os
import sys
from pathlib import Path


def user_folder() -> Path:
    """Holds profiles, presets and takes of unsaved files. It may not exist yet.

    It is outside Blender's folders, so that removing or updating the add-on deletes nothing.
    """
    if chosen := os.environ.get("LIVEBODY_HOME"):
        return Path(chosen)
    system: str = sys.platform
    if system == "win32":
        return Path(os.environ.get("APPDATA") or Path.home()) / "Livebody"
    if system == "darwin":
        return Path.home() / "Library" / "Application Support" / "Livebody"
    return Path(os.environ.get("XDG_DATA_HOME") or Path.home() / ".local" / "share") / "livebody"
