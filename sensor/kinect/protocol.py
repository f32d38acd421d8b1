"""What the child tells its parent besides the feed."""

from enum import IntEnum
from typing import Final

HEARTBEAT_KIND: Final = b"BEAT"  # the loop is turning; its stream is the FaceSupport
REFUSAL_KIND: Final = b"FAIL"  # the payload says why the sensor cannot be opened at all

HEARTBEAT_INTERVAL_S: Final = 0.2
WITHOUT_FACE_FLAG: Final = "--without-face"


class ExitCode(IntEnum):
    DONE = 0
    REFUSED = 70
    WANTS_RESTART = 71  # no frames for too long: a fresh connection to the service may help
    STUCK = 72  # told to stop, but the driver did not return
