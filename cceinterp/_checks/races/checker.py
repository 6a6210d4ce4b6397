"""Finds accesses to common bytes that happens-before does not order."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial
from math import inf

from cceinterp._checks.conflict import Conflict, Side, is_register, precedes
from cceinterp._checks.races.clocks import REMOTE, Clock
from cceinterp._checks.races.data_cache import DataCaches
from cceinterp._checks.races.history import Cell, History
from cceinterp._checks.races.poll_loops import Verdict
from cceinterp._checks.races.polling import MAX_POLLED_BYTES, Polls, observe, observed
from cceinterp._checks.races.report import describe
from cceinterp._machine.core import Core
from cceinterp._machine.instruction import Awaited, Instruction
from cceinterp._machine.launch import Launch
from cceinterp._memory.buffers import Access
from cceinterp._memory.gm import GlobalArray
from cceinterp._spec.pipes import S

_GM_PAGE_SHIFT, _ON_CHIP_PAGE_SHIFT = 13, 10
_IDLE_RIVALS = 32  # a cell with more empty rivals than this drops them
_RACING_RECORDS = 64  # beyond this many racing accesses to one cell, more tell nothing new


class RaceChecker:
    def __init__(self, launch: Launch) -> None:
        self._launch, self._enabled = launch, launch.options.checks
        self._caches, self._polls = DataCaches(), Polls()
        self._conflicts: list[Conflict] = []  # of the current instruction
        self._histories: list[History] = []
        self.changes = 0

    def access(self, instruction: Instruction, accesses: Sequence[Access]) -> None:
        pipe = instruction.pipe
        core, idle = pipe.core, 0
        for access in accesses:
            cell, clock = access.cell, pipe.clock
            if cell is None or not cell.live:
                cell, clock = self._locate(instruction, access)
            if not cell.rivals:
                continue
            for rival, superseded in cell.rivals.items():
                if not (records := rival.records):
                    idle += 1
                    continue
                for other, earlier in records.items():  # conflict.precedes, inlined
                    if earlier.done > (clock[other.index] if other.core is core else clock[REMOTE].get(other, 0)):
                        if other is not pipe or pipe.index != S:
                            self._conflicts.append(Conflict(Side(instruction, cell), Side(earlier, rival), access))
                            superseded = superseded and len(records) > _RACING_RECORDS
                if superseded:
                    records.clear()
        for access in accesses:
            access.cell.records[pipe] = instruction
        pipe.latest = instruction.number
        if idle > _IDLE_RIVALS:
            for access in accesses:
                if access.cell.rivals:
                    getattr(access.memory, "leader", access.memory).history.retire_idle_rivals(access.cell)
        if self._conflicts:
            conflicts, self._conflicts = self._conflicts, []
            self._report(conflicts)

    def _locate(self, instruction: Instruction, access: Access) -> tuple[Cell, Clock]:
        """The cell of an access, and the clock by which it is ordered."""
        memory, region, clock = access.memory, access.region, instruction.pipe.clock
        if region.kind and access.kind == "read":  # the read half of an update is ordered as its write is
            access.cell = cell = Cell(access.start, region.footprint, "read")
        elif type(memory) is GlobalArray:
            leader = memory.leader
            if leader.history is None:
                leader.history = self._new_history(_GM_PAGE_SHIFT)
            start = access.start + memory.location - leader.location
            access.cell = cell = leader.history.cell(start, region.footprint, access.kind)
            clock = self._global(instruction, access, cell)
        elif self._enabled:
            if memory.history is None:
                memory.history = self._new_history(_ON_CHIP_PAGE_SHIFT)
            access.cell = cell = memory.history.cell(access.start, region.footprint, access.kind)
        else:
            access.cell = cell = Cell(access.start, region.footprint, access.kind)
        return cell, clock

    def _global(self, instruction: Instruction, access: Access, cell: Cell) -> Clock:
        pipe = instruction.pipe
        cached = pipe.index == S and getattr(instruction.plan.action, "cached", False)
        if access.kind != "read":
            instruction.clock = pipe.clock
            self.changes += 1
            if self._polls.rounds:
                self._polls.rounds.pop(pipe.core, None)
            if cached:
                self._conflicts += self._caches.store(instruction, access, cell)
            return pipe.clock
        line = self._caches.touch(instruction, access) if cached else None
        if (previous := cell.records.get(pipe)) is None:
            self.changes += 1
            if self._polls.rounds:
                self._polls.rounds.pop(pipe.core, None)
        elif cell.footprint.size <= MAX_POLLED_BYTES:
            self._polls.reread(instruction, previous, access, line is not None and line.filled <= previous.number)
        return line.clock if line else pipe.clock

    def flush(self, instruction: Instruction, line: tuple[object, int] | None) -> None:
        self.changes += self._caches.flush(instruction, line)

    def close(self) -> None:
        for history in self._histories:
            history.close()

    def _new_history(self, page_shift: int) -> History:
        self._histories.append(history := History(page_shift))
        return history

    def poll_of(self, core: Core) -> tuple[Instruction, Awaited] | None:
        return self._polls.awaited(core)

    def _report(self, conflicts: list[Conflict]) -> None:
        if not self._enabled:
            return
        real = [found for conflict in conflicts if (found := self._refine(conflict)) is not None]
        # The gravest and nearest first, as that is the one at which the launch stops.
        real.sort(key=lambda c: (c.severity, c.cache == "line", -c.before.instruction.number, not c.now.reads))
        for conflict in real:
            stacks = conflict.now.instruction.stack, conflict.before.instruction.stack
            variant = "same-pipe" if conflict.same_pipe else ""
            self._launch.findings.add("race", conflict.severity, stacks, partial(describe, conflict), variant=variant)

    def _refine(self, conflict: Conflict) -> Conflict | None:
        """None if the conflict is no race after all; otherwise the conflict with the data cache's part in it."""
        now, before, access, cache = conflict
        reader, earlier = now.instruction, before.instruction
        if earlier is reader:
            return None
        if is_register(access):
            # Only CMPMASK is known to want a barrier between setting and using it.
            return conflict if access.memory.space == "cmpmask" and conflict.same_pipe and now.reads else None
        if access.memory.space != "gm" or cache:
            return None if cache and observed(before, reader) else conflict
        if self._polls.is_poll(before):
            return None
        if earlier.done == inf:
            return conflict._replace(cache="unflushed")
        cached = reader.pipe.index == S and now.reads and getattr(reader.plan.action, "cached", False)
        if self._polls.is_poll(now):
            if cached and self._polls.verdict(reader) is Verdict.POLLS_WITHOUT_FLUSH:
                return conflict._replace(cache="stale")
            if not observed(before, reader) and not precedes(earlier, reader.core, reader.pipe.clock):
                observe(reader, before)
            if cached:
                self._caches.renew(reader, access)
            return None
        if observed(before, reader):
            return None
        return conflict._replace(cache="stale") if precedes(earlier, reader.core, reader.pipe.clock) else conflict
