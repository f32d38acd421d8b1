"""Datagrams in and out."""

import socket
from typing import Final

from ....engine.errors import SourceError
from .names import IpAddress
from .sockets import RECEIVE_BUFFER_BYTES, Place, ask_for_buffer, listening_socket, new_socket

_LARGEST_DATAGRAM_BYTES: Final = 65535
_MAX_DATAGRAMS_PER_READ: Final = 4096  # so that a flood cannot hold the caller for ever
_SEND_BUFFER_BYTES: Final = 256 << 10  # macOS refuses a datagram larger than this buffer


class UdpListener:
    def __init__(self, place: Place) -> None:
        self.place = place
        self._socket = listening_socket(place, socket.SOCK_DGRAM)
        ask_for_buffer(self._socket, socket.SO_RCVBUF, RECEIVE_BUFFER_BYTES)

    def read(self) -> list[bytes]:
        """The datagrams that have arrived."""
        datagrams, size = [], 0
        for _ in range(_MAX_DATAGRAMS_PER_READ):
            try:
                datagrams.append(self._socket.recv(_LARGEST_DATAGRAM_BYTES))
            except OSError:
                break
            if (size := size + len(datagrams[-1])) >= RECEIVE_BUFFER_BYTES:
                break
        return datagrams

    def close(self) -> None:
        self._socket.close()


class UdpSender:
    """Keeps one socket, since some receivers take each new source port for a new sender."""

    def __init__(self, place: Place, *further_ports: int) -> None:
        self.problem = ""  # why the last packet could not leave
        self._host = place.host
        self._places = [place, *map(place.with_port, further_ports)]
        self._sockets: dict[socket.AddressFamily, socket.socket] = {}

    def send(self, packets: list[bytes]) -> None:
        address = self._host.address_or_none()
        if address is None:
            self.problem = self._host.problem
            return
        for place in self._places:
            for packet in packets:
                try:
                    self._socket_for(address).sendto(packet, address.at(place.port))
                    self.problem = ""
                except SourceError as error:
                    self.problem = str(error)
                except OSError as error:
                    self.problem = f"Cannot reach {place}: {error.strerror}. Check the address."

    def close(self) -> None:
        for opened in self._sockets.values():
            opened.close()

    def _socket_for(self, address: IpAddress) -> socket.socket:
        if address.family not in self._sockets:
            opened = self._sockets[address.family] = new_socket(address, socket.SOCK_DGRAM)
            opened.setsockopt(socket.SOL_SOCKET, socket.SO_BROADCAST, 1)
            ask_for_buffer(opened, socket.SO_SNDBUF, _SEND_BUFFER_BYTES)
        return self._sockets[address.family]
