"""The accesses of one pipe to one on-chip buffer, in the order in which they ran.

A new access is held only against those that its clock has not passed, which in a sound kernel are the last few. So its
cost does not depend on how many different addresses and lengths there have been.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from math import inf
from typing import cast

from cceinterp._checks.clocks import PipeClock, finished_on
from cceinterp._checks.conflict import Conflict, Record, Side, Touched, precedes
from cceinterp._checks.races.history import History
from cceinterp._diagnostics.sources import identity
from cceinterp._machine.state import Pipe
from cceinterp._memory.buffers import Access
from cceinterp._memory.footprint import Footprint, common_bytes
from cceinterp._spec.pipes import S

RECENT = 64  # accesses that a log holds; beyond that, the older ones move to an index
_STAYING = 16
_PAGE_SHIFT = 10
_FIRST_SWEEP = 4096
Entry = tuple[int, int, int, Access, Record]  # its number, start and end come first, as every search reads those


class PipeLog:
    """The reads, or the writes, of one pipe."""

    __slots__ = ("_index", "_older", "_span", "_sweep_at", "core", "entries", "index", "older", "pipe", "rivals")

    def __init__(self, pipe: Pipe) -> None:
        self.pipe, self.core, self.index = pipe, pipe.core, pipe.index
        self.entries: list[Entry] = [cast(Entry, (0,))]  # oldest first, after one that every clock has passed
        self.older = 0  # the number of the latest entry that has moved to the index
        self.rivals: list[PipeLog] = []  # the logs whose accesses can race with its own
        # Moved out and not yet needed in the index: by start, end, kind and, unless it has no gaps, footprint.
        self._older: dict[tuple[int, int, str, Footprint | None], Record] = {}
        self._index: History | None = None
        self._span = inf, -inf  # the range of addresses that the moved entries cover
        self._sweep_at = _FIRST_SWEEP

    def shorten(self, passed: int) -> None:
        """Moves the older entries out, but for those up to number `passed`, which nothing can race with."""
        leaving, older = self.entries[1:-_STAYING], self._older
        del self.entries[1:-_STAYING]
        if leaving[-1][0] <= passed:
            self._older, self._index, self._span, self.older = {}, None, (inf, -inf), 0
            return
        first, last = self._span
        for number, start, end, access, record in {entry[3]: entry for entry in leaving}.values():
            key = start, end, access.kind, None if access.region.contiguous else access.region.footprint
            if number > passed and older.get(key, record).done <= number:
                older[key] = record
                first, last = first if first < start else start, last if last > end else end
        self._span, self.older = (first, last), leaving[-1][0]
        if len(older) > self._sweep_at:
            self._older = {key: record for key, record in older.items() if record.done > passed}
            self._sweep_at = max(2 * len(self._older), _FIRST_SWEEP)

    def rivals_of(self, access: Access, record: Record, known: int) -> Iterator[Side]:
        """Its accesses that are numbered above `known` and that this one would race with."""
        start, footprint, kind = access.start, access.region.footprint, access.kind
        for number, *_, other, earlier in reversed(self.entries[1:]):
            if number <= known:
                return
            if earlier is not record and (other.kind != kind or kind == "write"):  # streamed mads are in order
                if common_bytes(footprint, other.region.footprint, other.start - start):
                    yield Side(earlier, touched(other))
        if self.older > known and start < self._span[1] and self._span[0] < access.end:
            index = self._index = self._index or History(_PAGE_SHIFT)
            for (first, last, how, gaps), earlier in self._older.items():
                cell = index.unlinked_cell(first, gaps or Footprint(last - first, last - first), how)
                cell.records[self.pipe] = earlier
            self._older = {}
            for cell, _ in index.overlapping(start, footprint, kind):
                if (earlier := cell.records[self.pipe]).done > known:
                    yield Side(earlier, cell)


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


def distinct(conflicts: Sequence[Conflict]) -> list[Conflict]:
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
