"""Many numbers as plain decimal text."""

from collections.abc import Iterator, Sequence
from typing import Final

import numpy as np

from ..arrays import Floats
from ..errors import OutputError

_ROWS_AT_ONCE: Final = 512


def decimal_rows(table: Floats, decimals: Sequence[int], separator: str) -> Iterator[str]:
    """(rows, columns) as blocks of whole lines: no exponents, no -0, a point in any locale."""
    if not np.isfinite(table).all():
        raise OutputError("The motion holds values that are not numbers. Check its source.")
    line = separator.join(f"%.{count}f" for count in decimals) + "\n"
    steps = 10.0 ** np.array(decimals)
    for start in range(0, len(table), _ROWS_AT_ONCE):
        block = np.rint(table[start : start + _ROWS_AT_ONCE] * steps) / steps + 0.0
        yield (line * len(block)) % tuple(block.ravel().tolist())
