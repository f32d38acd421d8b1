"""Steadying a signal from its past alone."""

from dataclasses import dataclass

import numpy as np

from ...arrays import Floats
from ..model.curves import clamp
from .memory import Memory


@dataclass(frozen=True)
class CausalSteady:
    memory: Memory
    seconds: Floats  # (people,) since each one's last frame

    def __call__(
        self, name: str, values: Floats, rates: Floats, leap: float | None = None
    ) -> Floats:
        before = self.memory.recall(name, values)
        change = values - before
        if leap is not None:
            change = clamp(change, -leap, leap)
        seconds = self.seconds.reshape(-1, *[1] * (values.ndim - 1))
        return self.memory.keep(name, before - change * np.expm1(-seconds * rates))
