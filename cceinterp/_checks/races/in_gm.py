"""The accesses to GM, where any number of cores meet, and the data caches and polls that have a part in them."""

from __future__ import annotations

from math import inf

from cceinterp._checks.clocks import REMOTE, Clock, PipeClock
from cceinterp._checks.conflict import Conflict, Record, Side, precedes
from cceinterp._checks.races.data_cache import DataCaches, Fill
from cceinterp._checks.races.history import Cell, History
from cceinterp._checks.races.polling.polls import Polls
from cceinterp._checks.races.small_writes import MAX_WRITE, is_small, observed
from cceinterp._machine.state import Launch, Pipe
from cceinterp._memory.buffers import Access
from cceinterp._memory.gm import GlobalArray
from cceinterp._spec.pipes import S

_PAGE_SHIFT = 13
_IDLE_RIVALS = 32  # a cell with more empty rivals than this drops them
_RACING_RECORDS = 64  # beyond this many racing accesses to one cell, more tell nothing new


class GlobalAccesses:
    def __init__(self, launch: Launch, clocks: dict[Pipe, PipeClock]) -> None:
        self._launch, self._clocks = launch, clocks
        self._histories: dict[GlobalArray, History] = {}
        self.caches = DataCaches()
        self.polls = Polls(launch, clocks, self.caches)

    def add(self, record: Record, access: Access, cached: bool) -> list[Conflict]:
        """Records an access, and returns the races that it is sure to be part of."""
        memory: GlobalArray = access.memory  # type: ignore[assignment]
        leader, start, pipe = memory.shares or memory, access.start, record.instruction.pipe
        if leader is not memory:
            start += memory.location - leader.location
        history = self._histories.get(leader) or self._histories.setdefault(leader, History(_PAGE_SHIFT))
        if (
            leader is memory
            and not cached
            and (access.kind == "read" or (access.kind == "write" and access.end - start > MAX_WRITE))
        ):
            if history.add_if_beyond(start, access.end, access.region, access.kind, record):
                if self.polls.waiters:
                    self.polls.progress(pipe.core)
                if history.crowded:
                    self._retire(history)
                return []
        cell = history.cell(start, access.region.footprint, access.kind)
        if access.kind != "read":
            found = self.caches.store(record, access, cell) if cached else []
            if cell.rivals:
                found += self._conflicts(record, access, cell, record.clock, history)
            found = self.polls.written(record, access, cell, found)
        elif not (cell.records or cell.rivals or cached):  # the commonest: the first read of bytes that nothing writes
            found = []
            if self.polls.waiters:
                self.polls.progress(pipe.core)
        else:
            fill = self.caches.load(record, access) if cached else None
            if self.polls.has_checked(record, cell):
                found = []
            else:
                found = self._conflicts(record, access, cell, fill.clock if fill else record.clock, history)
            found = self.polls.read(record, access, cell, found, fill)
        cell.records[pipe] = record
        if history.crowded:
            self._retire(history)
        return found

    def _conflicts(self, record: Record, access: Access, cell: Cell, clock: Clock, history: History) -> list[Conflict]:
        pipe = record.instruction.pipe
        core, remote, found, idle = pipe.core, clock[REMOTE], [], 0
        waited_on = self.polls.waited_on
        for rival, superseded in cell.rivals.items():
            if not (records := rival.records):
                idle += 1
                continue
            if waited_on and rival.kind != cell.kind and clock is record.clock:  # a barrier has many of these pairs
                read, write = (cell, rival) if cell.kind == "read" else (rival, cell)
                if read in waited_on and write.kind.startswith("atomic") and is_small(write):
                    continue
            for other, earlier in records.items():  # conflict.precedes, inlined
                if earlier.done > (clock[other.index] if other.core is core else remote.get(other, 0)):
                    if (other is not pipe or pipe.index != S) and earlier is not record:
                        superseded = superseded and len(records) > _RACING_RECORDS
                        if conflict := self._refined(Conflict(Side(record, cell), Side(earlier, rival), access)):
                            found.append(conflict)
            if superseded:
                records.clear()
        if idle > _IDLE_RIVALS:
            history.drop([rival for rival in cell.rivals if not rival.records and rival is not cell])
        return found

    def _refined(self, conflict: Conflict) -> Conflict | None:
        """None if it is no race after all; otherwise the conflict with the data cache's part in it."""
        now, before = conflict.now.record, conflict.before.record
        done = self.caches.written_back(conflict)
        if done == inf:
            return conflict._replace(cache="unflushed")
        if observed(conflict.before, now.clock):
            return None
        if not precedes(before, now, done=done):
            return conflict
        fills: list[Fill] = self.caches.fills(conflict)
        stale = any(not precedes(before, now, fill.clock, done) for fill in fills)
        return conflict._replace(cache="stale") if stale else None

    def _retire(self, history: History) -> None:
        """Forgets the accesses that every pipe, and every cached line, has passed."""
        launch, horizon = self._launch, []
        for core in launch.resident if not launch.unstarted else ():
            if not core.done:
                busy = [self._clocks[pipe].clock for pipe in core.pipes if pipe.index == S or pipe.queue]
                horizon += [(core, clock) for clock in (*busy, *self.caches.clocks(core))]

        def passed(pipe: Pipe, done: float) -> bool:
            return all(
                done <= (clock[pipe.index] if pipe.core is core else clock[REMOTE].get(pipe, 0))
                for core, clock in horizon
            )

        history.retire(passed if horizon else None)

    def close(self) -> None:
        for history in self._histories.values():
            history.close()
        self.polls.close()
