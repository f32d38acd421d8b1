"""Datagrams in and out."""

import socket
from typing import Final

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
        self.dropped_packets = 0
        self.problem = ""  # why the last packet could not leave
        self._places = [place, *map(place.with_port, further_ports)]
        self._socket = new_socket(place, socket.SOCK_DGRAM)
        self._socket.setsockopt(socket.SOL_SOCKET, socket.SO_BROADCAST, 1)
        ask_for_buffer(self._socket, socket.SO_SNDBUF, _SEND_BUFFER_BYTES)

    def send(self, packets: list[bytes]) -> None:
        for place in self._places:
            for packet in packets:
                try:
                    self._socket.sendto(packet, place.socket_address)
                    self.problem = ""
                except OSError as error:
                    self.dropped_packets += 1
                    self.problem = f"Cannot reach {place}: {error.strerror}"

    def close(self) -> None:
        self._socket.close()
