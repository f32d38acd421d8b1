"""The one interface behind which every source of frames stands."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass
from enum import StrEnum
from typing import Self

from ..engine.body.frames import Frame

# Sources that make their own pace take one of these, so that tests can run them at any speed.
HostClock = Callable[[], float]


class SourceState(StrEnum):
    STARTING = "starting"
    RUNNING = "running"
    INTERRUPTED = "interrupted"  # no frames just now; the source is trying to come back
    FINISHED = "finished"  # a recording has played to its end


@dataclass(frozen=True)
class SourceStatus:
    state: SourceState
    message: str  # one short line for the panel


class Source(ABC):
    """Open once constructed. What cannot work at all raises a LivebodyError, here or in `poll`."""

    @abstractmethod
    def poll(self) -> list[Frame]:
        """Every frame since the last call, oldest first. Never waits."""

    @property
    @abstractmethod
    def status(self) -> SourceStatus: ...

    def close(self) -> None:  # noqa: B027 - many sources hold nothing
        """Release processes, sockets and files. Safe to call twice."""

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_error: object) -> None:
        self.close()
