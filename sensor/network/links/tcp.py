"""Connections that are served, and one that keeps connecting."""

import selectors
import socket
from typing import Final

from ....engine.errors import SourceError
from ...source import HostClock
from .sockets import RECEIVE_BUFFER_BYTES, Place, ask_for_buffer, listening_socket, new_socket

MAX_CLIENTS: Final = 32
RETRY_SECONDS: Final = 0.5
# A pulled cable closes nothing, so a connection that stays silent for this long is made anew.
SILENCE_SECONDS: Final = 5.0

_READ_BYTES: Final = 256 << 10


class Connection:
    """Sends whole messages or none: the peer never sees a torn one, and nothing queues up."""

    def __init__(self, connected: socket.socket) -> None:
        self.is_open = True
        self._socket = connected
        self._unsent = memoryview(b"")

    def offer(self, message: bytes) -> bool:
        """False if the peer has not yet taken the message before, so that this one is dropped."""
        if not self.flush():
            return False
        self._unsent = memoryview(message)
        self.flush()
        return True

    def flush(self) -> bool:
        """Go on sending. True once nothing is left."""
        if self._unsent and self.is_open:
            try:
                self._unsent = self._unsent[self._socket.send(self._unsent) :]
            except BlockingIOError:
                pass
            except OSError:
                self.close()
        return self.is_open and not self._unsent

    def read(self, max_bytes: int = RECEIVE_BUFFER_BYTES) -> bytes:
        pieces, room = [], max_bytes
        while self.is_open and room:
            try:
                piece = self._socket.recv(min(room, _READ_BYTES))
            except BlockingIOError:
                break
            except OSError:
                piece = b""
            if not piece:
                self.close()
            pieces.append(piece)
            room -= len(piece)
        return b"".join(pieces)

    def close(self) -> None:
        self.is_open = False
        self._socket.close()


class TcpListener:
    def __init__(self, place: Place, send_buffer_bytes: int) -> None:
        """`send_buffer_bytes` bounds how stale the data is that a slow client gets."""
        self._socket = listening_socket(place, socket.SOCK_STREAM)
        self._send_buffer_bytes = send_buffer_bytes

    def accept(self, room: int) -> list[Connection]:
        """Those who have connected since the last call. Any beyond `room` are turned away."""
        accepted: list[Connection] = []
        for _ in range(MAX_CLIENTS):
            try:
                client, _ = self._socket.accept()
            except OSError:
                break
            if len(accepted) < room and _made_ready(client):
                ask_for_buffer(client, socket.SO_SNDBUF, self._send_buffer_bytes)
                accepted.append(Connection(client))
            else:
                client.close()
        return accepted

    def close(self) -> None:
        self._socket.close()


class TcpClient:
    """Connects, and connects again whenever the connection fails or falls silent."""

    def __init__(self, place: Place, clock: HostClock) -> None:
        self.place = place
        self.connection: Connection | None = None
        self._clock = clock
        self._attempt: socket.socket | None = None
        self._deadline = clock()  # of the pause, the attempt or the silence

    def read(self) -> bytes:
        """What has arrived on `connection`, which is a new object after each reconnection."""
        now = self._clock()
        if self.connection is not None and not self.connection.is_open:
            self.connection, self._deadline = None, now + RETRY_SECONDS
        if self.connection is None:
            self._go_on_connecting(now)
        if self.connection is None:
            return b""
        if data := self.connection.read():
            self._deadline = now + SILENCE_SECONDS
        elif now > self._deadline:
            self.connection.close()
        return data

    def close(self) -> None:
        for opened in (self._attempt, self.connection):
            if opened is not None:
                opened.close()
        self._attempt, self.connection, self._deadline = None, None, float("inf")

    def _go_on_connecting(self, now: float) -> None:
        if self._attempt is None and now >= self._deadline:
            self._attempt = self._attempt_or_none()
            self._deadline = now + (SILENCE_SECONDS if self._attempt else RETRY_SECONDS)
        if (attempt := self._attempt) is None:
            return
        settled = _has_settled(attempt)
        if settled and _reaches_another_socket(attempt) and _made_ready(attempt):
            self._attempt, self.connection = None, Connection(attempt)
            self._deadline = now + SILENCE_SECONDS
        elif settled or now > self._deadline:
            attempt.close()
            self._attempt, self._deadline = None, now + RETRY_SECONDS

    def _attempt_or_none(self) -> socket.socket | None:
        if (address := self.place.host.address_or_none()) is None:
            return None
        try:
            attempt = new_socket(address, socket.SOCK_STREAM)
        except SourceError:
            return None
        ask_for_buffer(attempt, socket.SO_RCVBUF, RECEIVE_BUFFER_BYTES)
        attempt.connect_ex(address.at(self.place.port))
        return attempt


def _made_ready(connected: socket.socket) -> bool:
    """Some receivers take each read for one packet, so packets must leave at once and whole."""
    try:
        connected.setblocking(False)
        connected.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    except OSError:
        return False
    return True


def _has_settled(attempt: socket.socket) -> bool:
    with selectors.DefaultSelector() as selector:
        selector.register(attempt, selectors.EVENT_WRITE)
        return bool(selector.select(0))


def _reaches_another_socket(attempt: socket.socket) -> bool:
    """On loopback, an attempt that is given the very port it aims at connects to itself."""
    try:
        failed = attempt.getsockopt(socket.SOL_SOCKET, socket.SO_ERROR)
        return not failed and attempt.getpeername() != attempt.getsockname()
    except OSError:
        return False
