"""The sums behind a profile: instructions, bytes, buffers and busy time."""

from __future__ import annotations

from collections import Counter, defaultdict

from cceinterp._machine.state import Core, Instruction
from cceinterp._spec.model import Buffer
from cceinterp._spec.pipes import S
from cceinterp._timing.model.prices import WORK, Price
from cceinterp._timing.model.recorder import TimelineReader
from cceinterp._timing.model.steps import Call, PhysicalCore, TimedStep

_BUCKETS = 512
_CONFLICTS_PER_CALL = 8


class Activity:
    """When one pipe of one core is busy, in buckets that widen as the launch goes on."""

    def __init__(self) -> None:
        self.total = 0
        self._until, self._width = 0, 1
        self._buckets = [0] * _BUCKETS

    def add(self, start: int, end: int) -> None:
        start = max(start, self._until)
        if end <= start:
            return
        self.total += end - start
        self._until = end
        while end > self._width * _BUCKETS:
            self._buckets = [
                *map(sum, zip(self._buckets[::2], self._buckets[1::2], strict=True)),
                *[0] * (_BUCKETS // 2),
            ]
            self._width *= 2
        width = self._width
        for bucket in range(start // width, (end - 1) // width + 1):
            self._buckets[bucket] += min(end, (bucket + 1) * width) - max(start, bucket * width)

    def shares(self, end: int, columns: int) -> list[float]:
        """The busy share of each of `columns` equal parts of the time up to `end`."""
        edges = [self._busy_before(end * n / columns) for n in range(columns + 1)]
        return [(edges[n + 1] - edges[n]) * columns / end for n in range(columns)]

    def _busy_before(self, time: float) -> float:
        if time >= self._until:
            return self.total
        bucket = int(time // self._width)
        start = bucket * self._width
        return sum(self._buckets[:bucket]) + self._buckets[bucket] * (time - start) / min(
            self._width, self._until - start
        )


class Usage(TimelineReader):
    def __init__(self) -> None:
        self.instructions: Counter[int] = Counter()  # by pipe
        self.bytes: Counter[str] = Counter()  # by path
        self.activity: defaultdict[tuple[PhysicalCore, int], Activity] = defaultdict(Activity)
        self.peaks: dict[Buffer, tuple[int, int]] = {}  # the most bytes that a core uses, and the highest end
        self.taken: dict[Buffer, list[tuple[int, int]]] = {}  # the ranges that any core uses
        self.lost: Counter[Call] = Counter()  # cycles, to bank conflicts
        self.conflicts: defaultdict[Call, dict[Price, None]] = defaultdict(dict)  # the first few of each call
        self._spans: defaultdict[Core, set[tuple[str, int, int]]] = defaultdict(set)

    def executed(self, instruction: Instruction, step: TimedStep, price: Price) -> None:
        self.instructions[step.pipe] += 1
        if price.bytes:
            self.bytes[price.path] += price.bytes
        for access in instruction.accesses:
            place = access.region.place
            if place.buffer and not place.buffer.state:
                owner = instruction.core if place.peer is None else instruction.core.peers[place.peer]
                self._spans[owner].add((place.buffer.name, access.start, access.end))
        if price.conflict:
            self.lost[step.call] += price.cycles - price.conflict.ideal
            if len(self.conflicts[step.call]) < _CONFLICTS_PER_CALL:
                self.conflicts[step.call][price] = None

    def placed(self, physical: PhysicalCore, block: int, step: TimedStep, start: int, end: int) -> None:
        if step.price and step.price.role == WORK and (step.pipe != S or step.price.path):
            self.activity[physical, step.pipe].add(start, end)

    def core_finished(self, core: Core) -> None:
        self._measure(core)

    def _measure(self, core: Core) -> None:
        spans = self._spans.pop(core, ())
        for name in {name for name, _, _ in spans}:
            buffer = core.launch.target.buffers[name]
            ranges = merged([(start, end) for space, start, end in spans if space == name])
            used, top = self.peaks.get(buffer, (0, 0))
            self.peaks[buffer] = max(used, sum(end - start for start, end in ranges)), max(top, ranges[-1][1])
            self.taken[buffer] = merged([*self.taken.get(buffer, ()), *ranges])

    def close(self) -> None:
        """Counts the cores that never finished."""
        for core in list(self._spans):
            self._measure(core)


def merged(spans: list[tuple[int, int]]) -> list[tuple[int, int]]:
    ranges: list[tuple[int, int]] = []
    for start, end in sorted(spans):
        if ranges and start <= ranges[-1][1]:
            ranges[-1] = ranges[-1][0], max(end, ranges[-1][1])
        else:
            ranges.append((start, end))
    return ranges
