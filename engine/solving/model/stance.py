"""Where joints are taken to be when the sensor has not seen them for a while."""

from typing import Final

import numpy as np

from ...arrays import Bools, Floats
from ...maths.vectors import TINY, length, unit_or_zero, without_part_along
from ..sensing.landmarks import (
    ANKLES,
    HIPS,
    KNEES,
    LIMB_ENDS,
    LIMB_MIDDLES,
    LIMB_ROOTS,
    TRUNK,
    or_zero,
)
from .curves import clamp, ease
from .figure import Figure

LEG_JOINTS: Final = np.array([[KNEES.start, KNEES.start + 1], [ANKLES.start, ANKLES.start + 1]])
# Knees or ankles are out of view when both have been inferred for most of the last moments.
VIEW_SECONDS: Final = 0.4
OUT_OF_VIEW_SHARE: Final = 0.8

_FLOOR_DOUBT_M: Final = (0.02, 0.14)  # hips that seem a little too low still mean straight legs
_TELLING_BEND_M: Final = 0.05
# Where a straight limb bends to: elbows back and down, knees forward and up.
_HINGE_WAYS: Final = np.array([-1.0, -1.0, 1.0, 1.0])[:, None]


def turned_standing(figure: Figure, heading: Floats) -> Floats:
    """(n, landmarks, 3): at ease at the origin, facing `heading`."""
    cosine, sine = np.cos(heading)[:, None], np.sin(heading)[:, None]
    x, y, z = np.moveaxis(figure.standing, -1, 0)
    return np.stack(np.broadcast_arrays(cosine * x - sine * y, sine * x + cosine * y, z), axis=-1)


def trunk_shift(points: Floats, others: Floats) -> tuple[Floats, Bools]:
    """(n, 3) from `others` to the trunk joints that both have, and (n,) whether there are any."""
    shifts = points[:, TRUNK] - others[:, TRUNK]
    count = (~np.isnan(shifts[..., 0])).sum(axis=1)
    return or_zero(shifts).sum(axis=1) / np.maximum(count, 1)[:, None], count > 0


def at_ease(points: Floats, standing: Floats, heading: Floats, figure: Figure) -> Floats:
    """Limbs that hang from what is seen of `points`, with the feet no lower than the floor.

    `standing` is `turned_standing`, moved to where the trunk is.
    """
    eased = standing.copy()
    hips = np.where(np.isnan(points[:, HIPS]), standing[:, HIPS], points[:, HIPS])
    under_hips = (hips - standing[:, HIPS]).mean(axis=1, keepdims=True)
    eased[:, KNEES] += under_hips
    eased[:, ANKLES] += under_hips

    floor = figure.standing[:, ANKLES, 2]
    leg = figure.standing[:, HIPS, 2] - floor
    sunk = floor - eased[:, ANKLES, 2]
    fold = np.minimum(sunk * ease(sunk, *_FLOOR_DOUBT_M), leg)
    forward = np.sqrt(fold * (2 * leg - fold)) / 2
    eased[:, KNEES, 0] += forward * np.sin(heading)[:, None]
    eased[:, KNEES, 1] -= forward * np.cos(heading)[:, None]
    eased[:, KNEES, 2] += fold / 2
    eased[:, ANKLES, 2] += fold
    eased[:, LIMB_ENDS] += or_zero(points[:, LIMB_MIDDLES] - eased[:, LIMB_MIDDLES])
    return eased


def reach_for_seen_ends(points: Floats, bridged: Bools, heading: Floats, figure: Figure) -> None:
    """Move made-up elbows and knees to the nearest place from which they reach a seen hand or foot.

    Left where they were, they would drag it along.
    """
    hidden = bridged[:, LIMB_MIDDLES] & ~bridged[:, LIMB_ENDS]
    if not hidden.any():
        return
    roots = points[:, LIMB_ROOTS]
    upper, lower = figure.seen_lengths_m[:, LIMB_MIDDLES], figure.seen_lengths_m[:, LIMB_ENDS]
    reach = points[:, LIMB_ENDS] - roots
    distance = length(reach) + TINY
    along = reach / distance[..., None]
    # The hinge lies on a circle, where the spheres about the limb's root and its end meet.
    centre = clamp((distance**2 + upper**2 - lower**2) / (2 * distance), -upper, upper)
    aside = without_part_along(points[:, LIMB_MIDDLES] - roots, along)
    ahead = np.stack([np.sin(heading), -np.cos(heading), np.ones(len(heading))], axis=-1)
    usual = unit_or_zero(without_part_along(_HINGE_WAYS * ahead[:, None], along))
    aside = unit_or_zero(aside + usual * np.maximum(_TELLING_BEND_M - length(aside), 0)[..., None])
    hinges = roots + along * centre[..., None] + aside * np.sqrt(upper**2 - centre**2)[..., None]
    points[:, LIMB_MIDDLES][hidden] = hinges[hidden]
