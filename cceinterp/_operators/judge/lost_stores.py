"""Acts out what becomes of scalar stores when several cores hold one line of their data caches.

The machine reports that race, but keeps every store. A card writes each line back whole, so the core that does so last
undoes what the others stored after it had fetched the line. When a core holds a line is estimated: docs/operators.md
lists the assumptions. The stores are undone when the launch ends, so nothing within it computes with the loss.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from cceinterp._checks.conflict import LINE_SHIFT
from cceinterp._machine.report import Report
from cceinterp._machine.state import Core, Instruction, Launch
from cceinterp._machine.watcher import Watcher
from cceinterp._memory.buffers import Access, Memory
from cceinterp._memory.dtypes import Array

_LINES_HELD = 256  # a line is written back once its core has turned to so many others
_WORK_PER_LINE = 256  # loads bring lines in too, but most are only counted: so many instructions stand for one


class _CachedStore(NamedTuple):
    """One scalar store, or the run of a loop."""

    core: Core
    access: Access
    before: Array  # what it overwrote
    work: int  # its core's instructions since the last store

    @property
    def offsets(self) -> Array:
        access = self.access
        if access.region.index is not None:
            return access.origin + access.region.index.ravel().astype(np.int64)
        return access.origin + np.arange(access.view.size) * sum(access.view.strides)


class _CachedLines(NamedTuple):
    """Columns, with a row for each time that a core turns to a line. Time counts lines brought in."""

    core: Array  # its position in the launch
    line: Array
    fetched: Array
    written_back: Array


class LostStores(Watcher):
    turn = -1002  # called before any other watcher looks at the outputs

    def launch_started(self, launch: Launch) -> None:
        self._stores: list[_CachedStore] = []
        self._work: dict[Core, list[_CachedStore | None]] = {}  # None stands for a dcci
        self._since_store: defaultdict[Core, int] = defaultdict(int)
        self._latest = 0

    def core_started(self, core: Core) -> None:
        self._work[core] = []

    def committing(self, instruction: Instruction) -> None:
        core = instruction.core
        if instruction.number > self._latest:
            self._since_store[core] += instruction.number - self._latest
            self._latest = instruction.number
        if instruction.effect.cached and (access := instruction.accesses[-1]).kind == "write":
            if core.launch.blocks > 1 or len(core.peers) > 1:
                self._stores.append(_CachedStore(core, access, access.load().flatten(), self._since_store.pop(core, 0)))
                self._work[core].append(self._stores[-1])

    def flushed(self, instruction: Instruction, line: tuple[Memory, int] | None) -> None:
        self._work[instruction.core].append(None)

    def launch_finished(self, launch: Launch, report: Report) -> None:
        races = [each.details for each in report.diagnostics if each.code == "race" and each.severity == "error"]
        labels = {each["memory"] for each in races if (each.get("scope"), each.get("hazard")) == ("cross-core", "WAW")}
        for memory in {store.access.memory for store in self._stores} if launch.completed else ():
            if memory.label in labels:
                self._undo(memory, _losers(_CachedLines(*np.concatenate([*self._holds(memory)], axis=1))))
        self.launch_started(launch)  # lets go of its cores and arrays

    def _holds(self, memory: Memory) -> Iterator[Array]:
        """The cores start together and keep the same pace. A block of a later wave follows the one in its slot."""
        clocks: defaultdict[tuple[int, int], int] = defaultdict(int)
        for number, (core, work) in enumerate(self._work.items()):
            place, cached = (core.slot, core.peers.index(core)), list[Array]()
            now, latest = clocks[place], (memory, -1)
            for store in (*work, None):
                if store is None:
                    for rows in cached:
                        np.minimum(rows[3], now, out=rows[3])
                        yield rows
                    cached, latest = [], (memory, -1)
                    continue
                lines = store.offsets >> LINE_SHIFT
                turns = lines[np.diff(lines, prepend=latest[1] if latest[0] is store.access.memory else -1) != 0]
                passed = turns.size + store.work // _WORK_PER_LINE
                if store.access.memory is memory:
                    times = now + np.arange(1, turns.size + 1) * passed // max(turns.size, 1)
                    cached.append(np.array([np.full(turns.size, number), turns, times, times + _LINES_HELD]))
                now, latest = now + passed, (store.access.memory, lines[-1])
            clocks[place] = now

    def _undo(self, memory: Memory, losers: Array) -> None:
        """A byte that any other core has stored to keeps its value."""
        numbers = {core: number for number, core in enumerate(self._work)}
        undone, is_kept = memory.data.copy(), np.zeros(memory.size, bool)
        for store in reversed(self._stores) if losers.size else ():
            if store.access.memory is memory:
                offsets, size = store.offsets, store.before.itemsize
                keys = _key(numbers[store.core], offsets >> LINE_SHIFT)
                is_lost = losers[np.searchsorted(losers, keys) % losers.size] == keys
                places = offsets[:, None] + np.arange(size)
                undone[places[is_lost]] = store.before.view(np.uint8).reshape(-1, size)[is_lost]
                is_kept[places[~is_lost]] = True
        np.copyto(memory.data, undone, where=~is_kept)


def _key(core: Array | int, line: Array) -> Array:
    return line << 24 | core


def _losers(holds: _CachedLines) -> Array:
    """The sorted keys of the lines that a core wrote back too late for the core that writes them back last."""
    order = np.lexsort((holds.core, holds.written_back, holds.line))
    core, line, fetched, written_back = (column[order] for column in holds)
    last = np.searchsorted(line, line, side="right") - 1
    return np.unique(_key(core, line)[(core != core[last]) & (written_back >= fetched[last])])
