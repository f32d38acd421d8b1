"""Maths on *pairs*: arrays (poses, 6) that hold the left leg's vector and then the right's.

A number, such as a length, fills all three places of its side. So nothing is broadcast, indexed or
summed along an axis, each of which costs a live frame several times what a matrix product does.
"""

from collections.abc import Callable
from functools import cache
from typing import Final

import numpy as np

from ....arrays import Floats
from ....maths.vectors import TINY

# A pair's product with one of these is named by it.
OTHER_SIDE: Final = np.roll(np.eye(6), 3, axis=0)
SUM_OF_SIDES: Final = np.eye(6) + OTHER_SIDE


def on_each_side(matrix: Floats, pair_count: int = 1) -> Floats:
    """What multiplies every vector of some pairs, laid end to end, by one (3, 3) matrix."""
    return np.kron(np.eye(2 * pair_count), matrix)


def matrix_of(linear: Callable[[Floats], list[Floats]], width: int) -> Floats:
    """The matrix of a linear function from (n, width) to pairs, given as (n, 2, 3) or less."""
    results = [np.broadcast_to(each, (width, 2, 3)) for each in linear(np.eye(width))]
    return np.stack(results, axis=1).reshape(width, -1)


def apart(pairs: Floats) -> Floats:
    """(poses, 6 * k) to (k, poses, 6), for unpacking."""
    return pairs.reshape(len(pairs), -1, 6).swapaxes(0, 1)


def dots(a: Floats, b: Floats) -> Floats:
    """Like the next two, this also takes several pairs end to end."""
    return (a * b).dot(_sums(a.shape[1]))


def lengths(vectors: Floats) -> Floats:
    """Never quite zero, so that one may divide by them."""
    return np.sqrt((vectors * vectors).dot(_sums(vectors.shape[1])) + TINY**2)


def crosses(a: Floats, b: Floats) -> Floats:
    shift = _shifts(a.shape[1])
    return (a * b.dot(shift) - a.dot(shift) * b).dot(shift)


@cache
def _sums(width: int) -> Floats:
    return on_each_side(np.ones((3, 3)), width // 6)


@cache
def _shifts(width: int) -> Floats:
    """From x y z to y z x."""
    return on_each_side(np.roll(np.eye(3), 1, axis=0), width // 6)
