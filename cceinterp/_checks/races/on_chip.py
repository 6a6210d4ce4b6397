"""The accesses to one on-chip buffer, kept by pipe in the order in which they ran.

A new access is held only against those that its clock has not passed, which in a sound kernel are the last few. So its
cost does not depend on how many different addresses and lengths there have been.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import islice
from math import inf

from cceinterp._checks.clocks import PipeClock, finished_on
from cceinterp._checks.conflict import Conflict, Record, Side, Touched, precedes
from cceinterp._checks.races.history import History
from cceinterp._diagnostics.sources import identity
from cceinterp._machine.state import Pipe
from cceinterp._memory.buffers import Access
from cceinterp._memory.footprint import Footprint, common_bytes
from cceinterp._spec.pipes import S

RECENT = 48  # accesses that a log holds; beyond that, the older half moves to an index
_PAGE_SHIFT = 10
_FIRST_SWEEP = 4096


class PipeLog(dict[Access, Record]):
    """The reads, or the writes, of one pipe: the latest of each Access, oldest first."""

    __slots__ = ("_index", "_older", "_span", "_sweep_at", "core", "index", "latest", "older", "pipe", "rivals")

    def __init__(self, pipe: Pipe) -> None:
        self.pipe, self.core, self.index = pipe, pipe.core, pipe.index
        self.latest = self.older = 0  # the number of its latest access, and of the latest that has moved out
        self.rivals: list[PipeLog] = []  # the logs whose accesses can race with its own
        self._older: dict[tuple[int, Footprint, str], Record] = {}  # moved out, and not yet needed in the index
        self._index: History | None = None
        self._span = inf, -inf  # of all that has moved out
        self._sweep_at = _FIRST_SWEEP

    def shorten(self, passed: int) -> None:
        """Moves the older half out, but for the accesses up to number `passed`, which nothing can race with."""
        start, end = self._span
        for access, record in list(islice(self.items(), RECENT // 2)):
            del self[access]
            if record.done > passed:
                self._older[access.start, access.region.footprint, access.kind] = record
                start, end, self.older = min(start, access.start), max(end, access.end), int(record.done)
        self._span = start, end
        if self.older <= passed:
            self._older, self._index, self._span, self.older = {}, None, (inf, -inf), 0
        elif len(self._older) > self._sweep_at:
            self._older = {key: record for key, record in self._older.items() if record.done > passed}
            self._sweep_at = max(2 * len(self._older), _FIRST_SWEEP)

    def older_than_recent(self, access: Access, known: int) -> Iterator[Side]:
        """The accesses that have moved out, share bytes with this one and are numbered above `known`."""
        if access.end <= self._span[0] or self._span[1] <= access.start:
            return
        index = self._index = self._index or History(_PAGE_SHIFT)
        for key, record in self._older.items():
            index.unlinked_cell(*key).records[self.pipe] = record
        self._older = {}
        for cell, _ in index.overlapping(access.start, access.region.footprint, access.kind):
            if (record := cell.records[self.pipe]).done > known:
                yield Side(record, cell)


class BufferLogs:
    def __init__(self) -> None:
        self._readers: list[PipeLog] = []
        self._writers: list[PipeLog] = []

    def add(self, pipe: Pipe, reads: bool) -> PipeLog:
        log = PipeLog(pipe)
        (self._readers if reads else self._writers).append(log)
        for other in self._writers if reads else (*self._writers, *self._readers):
            if other.pipe is not pipe or pipe.index != S:  # the scalar unit is ordered with itself
                log.rivals.append(other)
                if other is not log:
                    other.rivals.append(log)
        return log

    def close(self) -> None:
        for log in (*self._readers, *self._writers):
            log.rivals.clear()


def passed_by_all(pipe: Pipe, clocks: Iterable[PipeClock]) -> int:
    """Up to which instruction of `pipe` every later instruction of these pipes is sure to start after it."""
    least = inf
    for each in clocks:
        known = finished_on(pipe, each.pipe, each.clock)
        if each.inherited and not each.pipe.queue:
            known = max(known, finished_on(pipe, each.pipe, each.inherited[-1][1]))
        if each.pipe is not pipe or pipe.index != S:
            least = min(least, known)
    return int(least)


def touched(access: Access) -> Touched:
    return Touched(access.start, access.region.footprint, access.kind)


def distinct(conflicts: list[Conflict]) -> list[Conflict]:
    """Without the on-chip conflicts that one with a later access makes redundant, or that would be the same finding."""
    kept: list[Conflict] = []
    later: defaultdict[Access, list[Side]] = defaultdict(list)
    findings: set[object] = set()  # a loop of scalar stores gives hundreds of conflicts, and one finding
    for conflict in sorted(conflicts, key=lambda conflict: -conflict.before.instruction.number):
        access, before = conflict.access, conflict.before
        if access.memory.space == "gm":
            kept.append(conflict)
            continue
        finding = access, conflict.severity, before.instruction.pipe, identity(before.instruction.stack)
        if finding not in findings:
            if any(_stands_for(side, before) for side in later[access]):
                continue
            findings.add(finding)
            kept.append(conflict)
        later[access].append(before)
    return kept


def _stands_for(later: Side, side: Side) -> bool:
    """Whether it is the same access again, or an ordered write of all its bytes."""
    new, old = later.cell, side.cell
    same_pipe = later.instruction.pipe is side.instruction.pipe
    if same_pipe and (new.start, new.footprint, new.kind) == (old.start, old.footprint, old.kind):
        return True
    if new.kind != "write" or common_bytes(new.footprint, old.footprint, old.start - new.start) < old.footprint.size:
        return False
    return (same_pipe and later.instruction.pipe.index == S) or precedes(side.record, later.record)
