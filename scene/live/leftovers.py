"""When to clear what a listener shows while live, so that no file or undo step keeps it."""

from typing import Final

# Autosaves and undo steps are made without warning, so those are cleared as they come back.
RESTORING_EVENTS: Final = ("load_post", "undo_post", "redo_post")
CLEARING_EVENTS: Final = ("save_pre", *RESTORING_EVENTS)
