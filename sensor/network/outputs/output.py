"""The one interface behind which every output stands."""

from abc import ABC, abstractmethod
from collections.abc import Sequence

from ...capture import Moment


class Output(ABC):
    """Open once constructed. Nothing waits: what a receiver cannot take is dropped."""

    @abstractmethod
    def step(self, moments: Sequence[Moment]) -> None:
        """Look after the connections, and send these moments, which may be none."""

    @property
    @abstractmethod
    def status(self) -> str:
        """A few words for the panel or the status line."""

    @abstractmethod
    def close(self) -> None: ...


def client_status(clients: int, dropped_frames: int) -> str:
    connected = f"{clients} connected" if clients else "waiting for a receiver"
    return f"{connected}, {dropped_frames} frames skipped" if dropped_frames else connected
