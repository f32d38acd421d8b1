"""Opening sockets, with the online-access rule and messages that say what to do."""

import errno
import socket
import sys
from contextlib import suppress
from dataclasses import dataclass
from typing import Final

from ....engine.errors import SourceError
from ....engine.network.address import is_loopback
from ....engine.network.settings import LOOPBACK, host_and_port
from .names import Host, IpAddress, host_named

# Asked of the system, which may grant less. It holds what arrives while Blender is busy.
RECEIVE_BUFFER_BYTES: Final = 4 << 20

_LOOKUP_WAIT_SECONDS: Final = 0.2  # enough, as a rule, to refuse a mistyped name at once


class ListeningError(SourceError):
    """A port cannot be opened just now, but may be a moment later."""


@dataclass(frozen=True)
class Place:
    """A host and port that may be used."""

    host: Host
    port: int

    def with_port(self, port: int) -> "Place":
        return Place(self.host, port)

    def __str__(self) -> str:
        return host_and_port(self.host.name, self.port)


def check_access(host: str, online: bool) -> None:
    """Loopback always works. Any other host needs `online`, Blender's online-access setting."""
    if not online and not is_loopback(host):
        raise SourceError(
            f"{host} reaches beyond this computer, and Blender's online access is off. "
            "Turn on Allow Online Access in Preferences > System > Network, or use 127.0.0.1."
        )


def find_place(host: str, port: int, online: bool) -> Place:
    """The one way to a socket address, so that no socket escapes `check_access`."""
    host = host.strip() or LOOPBACK
    check_access(host, online)
    named = host_named(host)
    if named.address_or_none(_LOOKUP_WAIT_SECONDS) is None and named.is_unknown:
        raise SourceError(named.problem)
    return Place(named, port)


def new_socket(address: IpAddress, kind: socket.SocketKind) -> socket.socket:
    try:
        opened = socket.socket(address.family, kind)
    except OSError as error:
        raise SourceError(
            f"Cannot use {address.number}: {error.strerror}. Try another address."
        ) from error
    opened.setblocking(False)
    return opened


def ask_for_buffer(opened: socket.socket, option: int, size_bytes: int) -> None:
    with suppress(OSError):  # some systems refuse a large size instead of granting less
        opened.setsockopt(socket.SOL_SOCKET, option, size_bytes)


def listening_socket(place: Place, kind: socket.SocketKind) -> socket.socket:
    address = place.host.address_or_none()
    if address is None:
        raise ListeningError(place.host.problem)
    listener = new_socket(address, kind)
    try:
        if sys.platform == "win32":
            listener.setsockopt(socket.SOL_SOCKET, socket.SO_EXCLUSIVEADDRUSE, 1)
        elif kind == socket.SOCK_STREAM:  # or a restart has to wait a minute for the port
            listener.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        listener.bind(address.at(place.port))
        if kind == socket.SOCK_STREAM:
            listener.listen()
    except OSError as error:
        listener.close()
        raise _listening_error(place, error) from error
    return listener


def _listening_error(place: Place, error: OSError) -> ListeningError:
    if error.errno == errno.EADDRINUSE:
        return ListeningError(
            f"Port {place.port} is in use. Close the program that has it, or choose another port."
        )
    if error.errno == errno.EADDRNOTAVAIL:
        return ListeningError(
            f"Cannot listen on {place.host.name}, which is not this computer's address. "
            "Use 127.0.0.1 for programs here, or 0.0.0.0 for other computers too."
        )
    return ListeningError(f"Cannot listen on {place}: {error.strerror}. Choose another port.")
