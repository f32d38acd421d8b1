"""Products that are linear in each of two arguments, as one matrix product.

A live frame is so small that the number of numpy calls decides its cost. Written this way,
a cross product or a quaternion product is two calls, not a dozen.
"""

from typing import Final

import numpy as np

from ..arrays import Floats

_BLOCK_ROWS: Final = 8192  # the pairs of one block stay in the processor's cache


def bilinear(a: Floats, b: Floats, table: Floats) -> Floats:
    """(..., m) and (..., n) to (..., k), where `table` is (m * n, k)."""
    if a.size > 8 * _BLOCK_ROWS or b.size > 8 * _BLOCK_ROWS:
        return _in_blocks(a, b, table)
    return _at_once(a, b, table)


def _at_once(a: Floats, b: Floats, table: Floats) -> Floats:
    pairs = a[..., :, None] * b[..., None, :]
    return pairs.reshape(-1, len(table)).dot(table).reshape(*pairs.shape[:-2], table.shape[1])


def _in_blocks(a: Floats, b: Floats, table: Floats) -> Floats:
    shape = np.broadcast_shapes(a.shape[:-1], b.shape[:-1])
    a, b = (np.broadcast_to(side, (*shape, side.shape[-1])) for side in (a, b))
    result = np.empty((*shape, table.shape[1]))
    step = max(1, _BLOCK_ROWS // max(1, int(np.prod(shape[1:]))))
    for start in range(0, shape[0], step):
        block = slice(start, start + step)
        result[block] = _at_once(a[block], b[block], table)
    return result
