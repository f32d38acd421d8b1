"""Host names, looked up on the side: a name server can take many seconds to answer."""

import ipaddress
import math
import socket
import threading
import time
from dataclasses import dataclass
from functools import lru_cache
from typing import Any, Final

from ....engine.network.settings import LOOPBACK

_RETRY_SECONDS: Final = 2.0
_RENEW_SECONDS: Final = 30.0  # a computer may come back with another address


@dataclass(frozen=True)
class IpAddress:
    family: socket.AddressFamily
    number: str
    scope: tuple[Any, ...] = ()  # what follows the port in an IPv6 socket's address

    def at(self, port: int) -> tuple[Any, ...]:
        return (self.number, port, *self.scope)


class Host:
    """The last address found serves until there is a newer one."""

    def __init__(self, name: str) -> None:
        self.name = name
        self._found = _written_address_or_none(name)
        self._is_unknown = False
        self._ask_at = math.inf if self._found else -math.inf

    def address_or_none(self, wait_s: float = 0.0) -> IpAddress | None:
        """It waits only for a question that this very call has asked."""
        if time.monotonic() >= self._ask_at:
            self._ask_at, self._is_unknown = math.inf, self._is_unknown and not wait_s
            asking = threading.Thread(target=self._ask, name="Livebody lookup", daemon=True)
            asking.start()
            asking.join(0.0 if self._found else wait_s)
        return self._found

    @property
    def is_unknown(self) -> bool:
        return self._is_unknown and self._found is None

    @property
    def problem(self) -> str:
        """Why there is no address, if there is none."""
        if self.is_unknown:
            return (
                f"No computer named {self.name!r:.80} was found. "
                "Check the spelling, or give its IP address."
            )
        if self._found is None:
            return f"The name {self.name!r:.80} is still being looked up. An IP address is quicker."
        return ""

    def _ask(self) -> None:
        try:
            answers = socket.getaddrinfo(self.name, None, type=socket.SOCK_DGRAM)
        except (OSError, ValueError):
            self._is_unknown, self._ask_at = True, time.monotonic() + _RETRY_SECONDS
            return
        # Few of these programs listen on IPv6.
        family, *_, (number, _, *scope) = min(answers, key=lambda each: each[0] != socket.AF_INET)
        self._found = IpAddress(family, str(number), tuple(scope))
        self._ask_at = time.monotonic() + _RENEW_SECONDS


@lru_cache
def host_named(name: str) -> Host:
    return Host(name)


def _written_address_or_none(name: str) -> IpAddress | None:
    try:
        written = ipaddress.ip_address(LOOPBACK if name.lower() == "localhost" else name)
    except ValueError:
        return None
    if "%" in name:  # only the system knows the number of that interface
        return None
    return IpAddress(socket.AF_INET if written.version == 4 else socket.AF_INET6, str(written))
