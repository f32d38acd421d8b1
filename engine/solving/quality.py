"""One figure for how well a person is tracked."""

from ..arrays import Floats
from ..body.skeleton import BODY_JOINT_COUNT


def tracking_quality(confidence: Floats) -> Floats:
    """(..., joints) confidence to (...), 0 to 1."""
    return confidence[..., :BODY_JOINT_COUNT].mean(axis=-1)
