"""Shrinks a failing shape. Failures come and go with a size's remainders, so one bisection is not enough."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from itertools import islice

from cceinterp._operators.sweep.space import Point, ShapeSpace, moved

_WINDOW = 32  # the sizes just below a failure that are all tried: a block of the smallest elements


def _bisected(point: Point, axis: int, stride: int, fails: Callable[[Point], bool]) -> Point:
    """The least failing position among those with the same remainder, if failure only grows with size among them."""
    positions = range(point[axis] % stride, point[axis] + 1, stride)
    low, high = -1, len(positions) - 1
    while high - low > 1:
        middle = 0 if low < 0 else (low + high) // 2
        low, high = (low, middle) if fails(moved(point, axis, positions[middle])) else (middle, high)
    return moved(point, axis, positions[high])


def _smaller(point: Point, fails: Callable[[Point], bool]) -> Iterator[Point]:
    for axis, at in enumerate(point):
        for power in reversed(range(at.bit_length())):
            if (found := _bisected(point, axis, 1 << power, fails)) != point:
                yield found
        yield from filter(fails, (moved(point, axis, below) for below in range(max(at - _WINDOW, 0), at)))


def shrink(space: ShapeSpace, point: Point, fails: Callable[[Point], bool], runs: int) -> bool:
    """Calls `fails` at ever smaller shapes. The result is whether all below the smallest failure have been tried."""
    while smaller := next(_smaller(point, fails), None):
        point = smaller
    return any(map(fails, islice(space.rising(), runs + 1)))
