"""A status line that stays at the bottom of a terminal, with messages above it."""

import math
import shutil
import sys
from collections.abc import Callable
from typing import Final

from ..messages import warn

_TERMINAL_SECONDS: Final = 0.25
_LOG_SECONDS: Final = 2.0


class Console:
    """In a log file, the status is a line of its own, written only when it has changed."""

    def __init__(self) -> None:
        self._is_terminal = sys.stdout.isatty()
        self._shown = ""
        self._due = -math.inf

    def say(self, message: str) -> None:
        self.clear()
        print(message, flush=True)

    def warn(self, message: str) -> None:
        self.clear()
        warn(message)

    def show_status(self, status_line: Callable[[], str], now: float) -> None:
        if now < self._due:
            return
        self._due = now + (_TERMINAL_SECONDS if self._is_terminal else _LOG_SECONDS)
        line = status_line()
        if self._is_terminal:
            line = line[: shutil.get_terminal_size().columns - 1]
            print(f"\r{line:{max(len(self._shown), 1)}}", end="", flush=True)
        elif line != self._shown:
            print(line, flush=True)
        self._shown = line

    def clear(self) -> None:
        if self._is_terminal and self._shown:
            print(f"\r{' ' * len(self._shown)}\r", end="", flush=True)
            self._shown = ""
