"""The joint angles that have limits and a neutral value. Left and right mirror each other."""

from dataclasses import dataclass, field
from typing import Final

import numpy as np

from ....arrays import Floats, read_only
from ..curves import clamp

# Degrees away from the T-pose, in groups that are worked out together.
_HUMAN_DEGREES: Final = {
    "spine": {"spine_forward": (-30, 40), "spine_left": (-30, 30), "spine_twist": (-60, 60)},
    "neck": {"neck_forward": (-45, 42), "neck_left": (-32, 32)},
    "head": {"head_forward": (-65, 65), "head_left": (-45, 45), "head_turn": (-80, 80)},
    "clavicle": {"clavicle_forward": (-30, 35), "clavicle_up": (-25, 50)},
    "swivel": {"elbow_swivel": (-115, 115), "knee_swivel": (-60, 95)},
    "bend": {"elbow_bend": (0, 155), "knee_bend": (0, 160)},
    "hand": {"forearm_roll": (-110, 110), "wrist_down": (-70, 75), "wrist_back": (-25, 35)},
    "foot": {"foot_out": (-40, 60), "foot_down": (-30, 50)},
}
ANGLES: Final = tuple(name for group in _HUMAN_DEGREES.values() for name in group)
HUMAN_LIMITS: Final = read_only(
    np.radians([span for group in _HUMAN_DEGREES.values() for span in group.values()])
)
MOST_NEUTRAL: Final = 0.6  # radians
GROUPS: Final = {
    group: slice(ANGLES.index(next(iter(names))), ANGLES.index(next(iter(names))) + len(names))
    for group, names in _HUMAN_DEGREES.items()
}


@dataclass(frozen=True, eq=False)
class JointRanges:
    """Takes the neutral posture off measured angles, and keeps them within their limits."""

    neutral: Floats  # (n or 1, angles)
    limits: Floats  # (n or 1, angles, 2)
    # Every group's latest angles, which is how a performer's own posture and range are measured.
    latest: dict[str, Floats] = field(default_factory=dict)

    def limit(self, group: str, angles: Floats) -> Floats:
        """(n, sides or 1, angles of the group), in radians."""
        names = GROUPS[group]
        limits = self.limits[:, None, names]
        kept = clamp(angles - self.neutral[:, None, names], limits[..., 0], limits[..., 1])
        self.latest[group] = kept
        return kept

    def limit_limbs(self, group: str, angles: Floats) -> Floats:
        """(n, 4) angles, of a group that has one for the arms and one for the legs."""
        by_side = self.limit(group, angles.reshape(-1, 2, 2).swapaxes(1, 2))
        return by_side.swapaxes(1, 2).reshape(-1, 4)

    def widest(self, name: str) -> Floats:
        """(n or 1, 1) the furthest that one angle goes, either way."""
        return np.abs(self.limits[:, ANGLES.index(name)]).max(axis=1, keepdims=True)
