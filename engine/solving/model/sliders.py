"""What the smoothing sliders mean to both solvers. Each figure is 1 at the slider's default."""

from typing import Final

from ..settings import SmoothingSettings

_DEFAULT: Final = SmoothingSettings()
_NO_SMOOTHING: Final = 0.01
_LEAST_AGILITY: Final = 0.2


def jitter_scale(smoothing: SmoothingSettings) -> float:
    """How much of what the sensor reports is taken to be jitter."""
    return max((smoothing.strength / _DEFAULT.strength) ** 2, _NO_SMOOTHING)


def agility(smoothing: SmoothingSettings) -> float:
    """How readily a moving joint is believed to change course."""
    share = smoothing.responsiveness / _DEFAULT.responsiveness
    return _LEAST_AGILITY + (1 - _LEAST_AGILITY) * share
