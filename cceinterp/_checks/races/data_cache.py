"""The scalar unit's private cache of GM lines, which nothing keeps coherent."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable
from math import inf
from typing import NamedTuple

from cceinterp._checks.clocks import Clock
from cceinterp._checks.conflict import LINE_SHIFT, Conflict, Record, Side, Touched, precedes
from cceinterp._checks.races.small_writes import observed
from cceinterp._machine.state import Core, Instruction
from cceinterp._memory.buffers import Access, Memory
from cceinterp._memory.footprint import intersection


class Fill(NamedTuple):
    number: int  # the number of the instruction that brought a line in
    clock: Clock  # what had finished by then, which is all that the line can hold


class _Lines:
    """What one core holds, by line. Lines are numbered over all of GM, as views of one array share them."""

    def __init__(self) -> None:
        self.fills: dict[int, Fill] = {}
        self.dirty: dict[int, dict[Touched, Record]] = {}


def _lines_of(access: Access) -> Iterable[int]:
    base = access.memory.address
    first = base + access.start >> LINE_SHIFT
    single = base + access.end - 1 >> LINE_SHIFT == first
    return (first,) if single else access.region.footprint.pages(base + access.start, LINE_SHIFT)


def _shared_lines(conflict: Conflict) -> set[int]:
    now, before = conflict.now.cell, conflict.before.cell
    origin = conflict.access.memory.address + conflict.access.start
    starts, ends = intersection(now.footprint, before.footprint, before.start - now.start)
    runs = zip((starts + origin >> LINE_SHIFT).tolist(), (ends + origin - 1 >> LINE_SHIFT).tolist(), strict=True)
    return {line for first, last in runs for line in range(first, last + 1)}


class DataCaches:
    def __init__(self) -> None:
        self._cores: defaultdict[Core, _Lines] = defaultdict(_Lines)
        self._stores: dict[int, Side] = {}  # the latest store to each cache line
        # Of a run of stores that has lines still cached: those lines, and when each of the others was written back.
        self._runs: dict[Record, tuple[set[int], dict[int, int]]] = {}

    def load(self, record: Record, access: Access) -> Fill:
        """Brings in the lines of an access, and returns the oldest."""
        fills = self._cores[record.instruction.core].fills
        base = access.memory.address
        if base + access.end - 1 >> LINE_SHIFT == (line := base + access.start >> LINE_SHIFT) and line in fills:
            return fills[line]
        oldest = new = Fill(record.instruction.number, record.clock)
        for line in _lines_of(access):
            if (fill := fills.setdefault(line, new)).number < oldest.number:
                oldest = fill
        return oldest

    def renew(self, access: Access, core: Core, clock: Clock) -> None:
        """A line in which a poll has seen a write also holds all that came before that write."""
        fills = self._cores[core].fills
        for line in _lines_of(access):
            fills[line] = Fill(fills[line].number, clock)

    def store(self, record: Record, access: Access, cell: Touched) -> list[Conflict]:
        """Holds a store back until its line is flushed, and returns other cores' stores that the line would undo."""
        core, side = record.instruction.core, Side(record, cell)
        self.load(record, access)
        held, stores, lines = self._cores[core], self._stores, _lines_of(access)
        record.done, found = inf, {}
        if not isinstance(lines, tuple):
            self._runs[record] = set(lines), {}
        alone = {cell: record}  # the lines that were clean share it, until another store comes to one
        for line in lines:
            if (dirty := held.dirty.setdefault(line, alone)) is not alone:
                if len(dirty) == 1:
                    dirty = held.dirty[line] = dirty.copy()
                dirty[cell] = record
            if (other := stores.get(line)) is not None and other.record.instruction.core is not core:
                done = self._done(other.record, (line,))
                if not precedes(other.record, record, held.fills[line].clock, done):
                    if not observed(other, record.clock):
                        start = max((line << LINE_SHIFT) - access.memory.address, 0)
                        found[other.record] = Conflict(side, other, access, "line", start)
            stores[line] = side
        return list(found.values())

    def flush(self, instruction: Instruction, at: tuple[Memory, int] | None) -> None:
        held = self._cores[instruction.core]
        if at is None:
            flushed = list(held.dirty.items())
            self.forget(instruction.core)
        else:
            line = at[0].address + at[1] >> LINE_SHIFT
            held.fills.pop(line, None)
            flushed = [(line, held.dirty.pop(line))] if line in held.dirty else []
        for line, stores in flushed:
            for record in stores.values():
                if (run := self._runs.get(record)) is not None:
                    run[0].discard(line)
                    run[1][line] = instruction.number
                if run is None or not run[0]:
                    record.done = instruction.number

    def held_back(self, core: Core) -> list[Instruction]:
        """The stores of a core that are only in its cache."""
        return [record.instruction for stores in self._cores[core].dirty.values() for record in stores.values()]

    def _done(self, store: Record, lines: Iterable[int]) -> float:
        run = self._runs.get(store)
        return store.done if run is None else max(run[1].get(line, store.done) for line in lines)

    def written_back(self, conflict: Conflict) -> float:
        """When the earlier side of a conflict was done with the bytes that the two share."""
        before = conflict.before.record
        return self._done(before, _shared_lines(conflict)) if before in self._runs else before.done

    def fills(self, conflict: Conflict) -> list[Fill]:
        """The cached lines from which the later side of a conflict reads the bytes that the two share."""
        instruction = conflict.now.instruction
        if not (conflict.now.reads and instruction.effect.cached):
            return []
        fills = self._cores[instruction.core].fills
        return [fills[line] for line in _shared_lines(conflict)]

    def clocks(self, core: Core) -> list[Clock]:
        """The clock of a core's oldest line, if it holds any."""
        fills = self._cores[core].fills.values()
        return [min(fills, key=lambda fill: fill.number).clock] if fills else []

    def forget(self, core: Core) -> None:
        self._cores.pop(core, None)
