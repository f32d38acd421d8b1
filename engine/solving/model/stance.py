"""Where joints are taken to be when the sensor has not seen them for a while."""

from typing import Final

import numpy as np

from ...arrays import Bools, Floats
from .curves import ease
from .figure import Figure
from .landmarks import ANKLES, HIPS, KNEES, LIMB_ENDS, LIMB_MIDDLES, TRUNK, or_zero

LEG_JOINTS: Final = np.array([[KNEES.start, KNEES.start + 1], [ANKLES.start, ANKLES.start + 1]])
# Knees or ankles are out of view when both have been inferred for most of the last moments.
VIEW_SECONDS: Final = 0.4
OUT_OF_VIEW_SHARE: Final = 0.8

_FLOOR_DOUBT_M: Final = (0.02, 0.14)  # hips that seem a little too low still mean straight legs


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
