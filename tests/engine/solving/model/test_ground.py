import numpy as np
import pytest

from livebody.engine.solving.model.ground import (
    false_rise_m,
    foot_reach_m,
    forward,
    heel_is_down,
    legs_of,
)
from livebody.engine.solving.shape import BodyShape

(LEG,) = legs_of(BodyShape().figure())


@pytest.mark.parametrize(
    "formula",
    [
        heel_is_down,
        lambda rise: forward(20 * rise),
        lambda rise: foot_reach_m(rise, LEG),
        lambda rise: false_rise_m(rise / 2, rise, LEG.hip_height_m + rise / 4, 5 * rise, LEG),
    ],
)
def test_floats_give_what_arrays_do(formula):
    rises = np.linspace(-0.05, 0.35, 81)
    together = formula(rises)
    assert len(np.unique(together)) > 5
    assert [formula(rise) for rise in rises.tolist()] == pytest.approx(together, abs=3e-4)
