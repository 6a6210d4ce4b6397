"""Chooses the shapes to try: the usual edges first, then those that the kernels themselves suggest."""

from __future__ import annotations

from collections import Counter, defaultdict, deque
from collections.abc import Iterable, Iterator
from itertools import chain, product
from math import prod
from random import Random

from cceinterp._operators.sweep.reach import ReachedLines, constants
from cceinterp._operators.sweep.space import Dimension, Point, ShapeSpace, moved

# Powers of two cover a 32-byte block, a 256-byte repeat and the usual tiles, whatever the size of an element.
_POWERS = [1 << n for n in range(48)]
_CORES = (20, 24, 40, 48)
_EDGES = (*_POWERS, *_CORES, *(cores * 8 for cores in _CORES), 255 * 64, 255 * 128)  # 255 is the most repeats
_MOST_LENGTHS = 8  # learnt from one call


def _edges(dimension: Dimension) -> list[int]:
    if not dimension.sized:
        return list(range(dimension.last + 1))
    return sorted({0, dimension.last, *dimension.around(_EDGES)})


class ShapeSearch:
    """Iterate over it, and tell `learn` what each shape has reached. It never ends, and may repeat a shape."""

    def __init__(self, space: ShapeSpace, seed: int, runs: int) -> None:
        self._space, self._random, self._runs = space, Random(seed), runs
        self._edges = [_edges(dimension) for dimension in space.dimensions]
        self._reached: dict[Point, set[object]] = {}
        self._features: set[object] = set()
        self._lengths = defaultdict[Point, Counter[int]](Counter)  # for each choice of the values that are not sizes
        self._files: set[str] = set()
        self._novel: list[Point] = []  # each was the first to reach something
        self._leads: deque[Iterator[Point]] = deque()

    def __iter__(self) -> Iterator[Point]:
        yield from self._first()
        while True:
            for _ in range(3):  # the leads take turns, and leave a quarter of the calls to chance
                if self._leads and (point := next(lead := self._leads.popleft(), None)):
                    self._leads.append(lead)
                    yield point
            yield self._guess()

    def learn(self, point: Point, reach: ReachedLines) -> None:
        features = self._reached[point] = reach.features()
        if new := features - self._features:
            self._novel.append(point)
            self._leads += [self._onset(point, axis, new) for axis in range(len(point))]
        self._features |= features
        choices = tuple(at for at, each in zip(point, self._space.dimensions, strict=True) if not each.sized)
        (met := self._lengths[choices]).update(reach.lengths)
        # A length that comes up at a second size is a tile's, and not the shape's own.
        tiles = sorted(length for length in reach.lengths if met[length] >= 2)[-_MOST_LENGTHS:]
        for tile in (tile for tile in tiles if met[tile] == 2):
            # If it is a core's share, the last core should get a whole tile and a little more or less.
            shares = [(blocks - 1) * tile + part for blocks in sorted(reach.blocks) for part in tiles if part < tile]
            self._leads.append(self._near(point, [*shares[::-1], *(tile * n for n in (1, 2, *sorted(reach.blocks)))]))
        for file in sorted({file for file, _ in reach.lines} - self._files):
            self._files.add(file)
            self._leads.extendleft(self._near(point, [size]) for size in sorted(constants(file)))

    def _first(self) -> list[Point]:
        """Every combination of edges if those are few enough. Else each edge once, beside small ones of the others."""
        if prod(map(len, self._edges)) <= self._runs // 2:
            return sorted(product(*self._edges), key=self._space.order)
        points = [moved(self._small(), axis, at) for axis, edges in enumerate(self._edges) for at in edges]
        self._random.shuffle(points)
        return sorted([(0,) * len(self._edges), *points[: self._runs // 2]], key=self._space.order)

    def _small(self) -> Point:
        return tuple(
            min(self._random.choices(edges, k=1 + dimension.sized))
            for edges, dimension in zip(self._edges, self._space.dimensions, strict=True)
        )

    def _near(self, point: Point, sizes: Iterable[int]) -> Iterator[Point]:
        for size, (axis, dimension) in product(sizes, enumerate(self._space.dimensions)):
            yield from (new for at in dimension.around([size]) if (new := moved(point, axis, at)) not in self._reached)

    def _onset(self, point: Point, axis: int, new: set[object]) -> Iterator[Point]:
        """Bisects for the size at which something new is first reached, where a kernel changes its ways."""
        high = point[axis]
        below = (other[axis] for other in self._reached if other[axis] < high and moved(other, axis, high) == point)
        low = max(below, default=0)
        while high - low > 1 and self._space.dimensions[axis].sized:
            yield (middle := moved(point, axis, (low + high) // 2))
            low, high = (low, middle[axis]) if self._reached[middle] & new else (middle[axis], high)
        last = self._space.dimensions[axis].last
        yield from (moved(point, axis, at) for at in chain(range(high + 1, last + 1)[:2], [low]))

    def _guess(self) -> Point:
        """A shape that has reached something new, with some of its dimensions drawn again."""
        point = self._random.choice(self._novel or [self._small()])
        for axis in self._random.choices(range(len(point)), k=len(point)):
            last = self._space.dimensions[axis].last
            top = self._random.choice([last, min(last, 1 << self._random.randint(0, last.bit_length()))])
            at, dimension = self._random.randint(0, top), self._space.dimensions[axis]
            if dimension.sized and self._random.getrandbits(1):  # beside a round size
                zeros = self._random.randint(0, (size := dimension.values[at]).bit_length())
                at = self._random.choice(dimension.around([size >> zeros << zeros]) or [at])
            point = moved(point, axis, at)
        return point
