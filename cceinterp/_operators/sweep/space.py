"""The shapes that a sweep may try, and their order."""

from __future__ import annotations

import heapq
from bisect import bisect_left
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import islice
from math import prod
from numbers import Integral
from typing import Any

from cceinterp._diagnostics.finding import brief

Point = tuple[int, ...]  # for each dimension, a position among its values
_MOST_LISTED = 1 << 18


def _is_size(value: object) -> bool:
    return isinstance(value, Integral) and not isinstance(value, bool) and int(value) >= 0


class Dimension:
    """Sizes, in rising order; or any other values, such as dtypes, in the order given."""

    def __init__(self, name: str, given: Any) -> None:
        if isinstance(given, str | bytes) or not isinstance(given, Iterable):
            raise TypeError(f"{name} is {brief(given)}; pass the values to try, such as range(1, 5000) or a list")
        self.values: Sequence[Any]
        if isinstance(given, range):
            self.values, self.sized = given[:: 1 if given.step > 0 else -1], True
            too_many = bool(given[1 << 62 :])
        else:
            listed = list(islice(given, _MOST_LISTED + 1))
            self.sized, too_many = all(map(_is_size, listed)), len(listed) > _MOST_LISTED
            self.values = sorted(set(map(int, listed))) if self.sized else listed
        if too_many or not self.values:
            raise ValueError(f"{name} has {'too many' if too_many else 'no'} values; pass, for example, range(1, 5000)")
        self.name, self.last = name, len(self.values) - 1

    def around(self, sizes: Iterable[int]) -> list[int]:
        """The positions of these sizes, and of the values on either side of each."""
        found: set[int] = set()
        for size in sizes if self.sized else ():
            at = bisect_left(self.values, size)
            if at <= self.last and size >= self.values[0]:
                found |= {at - 1, at, at + (self.values[at] == size)}
        return sorted(at for at in found if 0 <= at <= self.last)


def moved(point: Point, axis: int, position: int) -> Point:
    return (*point[:axis], position, *point[axis + 1 :])


class ShapeSpace:
    def __init__(self, dimensions: Mapping[str, Any]) -> None:
        self.dimensions = [Dimension(name, given) for name, given in dimensions.items()]
        self.count = prod(len(dimension.values) for dimension in self.dimensions)

    def arguments(self, point: Point) -> dict[str, Any]:
        return {each.name: each.values[at] for each, at in zip(self.dimensions, point, strict=True)}

    def order(self, point: Point) -> tuple[int, Point]:
        """A shape is smaller if it has fewer elements, and else if its earlier dimensions are."""
        return prod(
            max(each.values[at], 0) for each, at in zip(self.dimensions, point, strict=True) if each.sized
        ), point

    def rising(self) -> Iterator[Point]:
        """Every shape, smallest first."""
        heap = [self.order((0,) * len(self.dimensions))]
        seen = {heap[0][1]}
        while heap:
            yield (point := heapq.heappop(heap)[1])
            for axis, dimension in enumerate(self.dimensions):
                if point[axis] < dimension.last and (larger := moved(point, axis, point[axis] + 1)) not in seen:
                    seen.add(larger)
                    heapq.heappush(heap, self.order(larger))
