"""The accesses to one on-chip buffer.

Any access can be checked against the logs of the pipes (pipe_logs.py). But most kernels settle into a loop over the
same few Accesses, and while no new one appears, each is held only against those that it is known to share bytes with.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence

from cceinterp._checks.clocks import REMOTE
from cceinterp._checks.conflict import Conflict, Record, Side, is_register
from cceinterp._checks.races.pipe_logs import RECENT, PipeLog, touched
from cceinterp._machine.state import Pipe
from cceinterp._memory.buffers import Access
from cceinterp._memory.footprint import common_bytes
from cceinterp._spec.pipes import S

_LOOP_ACCESSES = 256  # a loop with more different ones is checked against the logs
_NOTHING = Record()
_NOTHING.done = 0


class RecurringAccess:
    """An Access that recurs: its latest record, and the others that it can race with, each with its pipe's index."""

    __slots__ = ("logged", "neighbours", "record")

    def __init__(self) -> None:
        self.record = self.logged = _NOTHING
        self.neighbours: list[tuple[RecurringAccess, int]] = []


class BufferAccesses:
    def __init__(self, settled: dict[Access, RecurringAccess], passed: Callable[[Pipe], int]) -> None:
        """Into `settled` go the Accesses whose neighbours are known. `passed` is as pipe_logs.passed_by_all."""
        self._all_settled, self._passed = settled, passed
        self._reads: dict[Pipe, PipeLog] = {}
        self._writes: dict[Pipe, PipeLog] = {}
        self._seen: dict[Access, tuple[int, int]] = {}  # with its pipe's index, and `_novelties` when it last ran
        self._novelties = 0  # how many new Accesses there have been
        self._regulars: dict[Access, RecurringAccess] = {}
        self._settled: dict[Access, RecurringAccess] = {}

    def add(self, record: Record, access: Access) -> Sequence[Conflict]:
        """Logs an access, and returns its races."""
        if self._settled:
            self._log_the_settled()
        instruction, clock, found = record.instruction, record.clock, []
        pipe, number, start, end = instruction.pipe, instruction.number, access.start, access.end
        log = (self._reads if access.kind == "read" else self._writes).get(pipe) or self._new_log(pipe, access)
        for rival in log.rivals:
            known = clock[rival.index] if rival.core is pipe.core else clock[REMOTE].get(rival.pipe, 0)
            entries, n = rival.entries, -1
            while (entry := entries[n])[0] > known:
                if entry[1] < end and start < entry[2] and entry[0] != number and _may_race(access, entry[3]):
                    break
                n -= 1
            if entry[0] > known or rival.older > known:
                found += _races(record, access, rival, known)
        log.entries.append((number, start, end, access, record))
        if len(log.entries) > RECENT:
            log.shorten(self._passed(pipe))
        if (before := self._seen.get(access)) is None:
            self._novelties += 1
            if self._settled or len(self._seen) > _LOOP_ACCESSES:
                self._unsettle()
        elif access in self._regulars:
            self._regulars[access].record = self._regulars[access].logged = record
        if before is not None and before[1] == self._novelties and not found and access not in self._settled:
            self._settle(record, access)
        elif access.region.place.peer is None:  # another core's are new each time
            self._seen[access] = pipe.index, self._novelties
        return found

    def _new_log(self, pipe: Pipe, access: Access) -> PipeLog:
        log, reads = PipeLog(pipe), access.kind == "read"
        (self._reads if reads else self._writes)[pipe] = log
        for other in self._writes.values() if reads else (*self._writes.values(), *self._reads.values()):
            if other.pipe is not pipe or pipe.index != S:  # the scalar unit is ordered with itself
                log.rivals.append(other)
                if other is not log:
                    other.rivals.append(log)
        return log

    def _settle(self, record: Record, access: Access) -> None:
        """It has passed all that came before, so from now on only its neighbours' later runs can race with it."""
        regulars, own = self._regulars, record.instruction.pipe.index
        regular = self._all_settled[access] = self._settled[access] = regulars.setdefault(access, RecurringAccess())
        regular.record = regular.logged = record
        regular.neighbours = [
            (regulars.get(other) or regulars.setdefault(other, RecurringAccess()), index)
            for other, (index, _) in self._seen.items()
            if other.start < access.end and access.start < other.end and not index == own == S
            if _may_race(access, other)
        ]

    def _log_the_settled(self) -> None:
        unlogged = [(access, each) for access, each in self._settled.items() if each.record is not each.logged]
        for access, regular in sorted(unlogged, key=lambda item: item[1].record.done):
            record = regular.logged = regular.record
            pipe = record.instruction.pipe
            log = (self._reads if access.kind == "read" else self._writes).get(pipe) or self._new_log(pipe, access)
            log.entries.append((record.instruction.number, access.start, access.end, access, record))

    def _unsettle(self) -> None:
        for access in self._settled:
            del self._all_settled[access]
        for regular in self._regulars.values():
            regular.neighbours = []
        self._settled, self._regulars = {}, {}
        if len(self._seen) > _LOOP_ACCESSES:
            self._seen = {}

    def clear(self) -> None:
        """Forgets the accesses, but not who neighbours whom: the next block is likely to run the same loop."""
        for log in (*self._reads.values(), *self._writes.values()):
            log.rivals.clear()
        self._reads, self._writes = {}, {}
        for regular in self._regulars.values():
            regular.record = regular.logged = _NOTHING

    def close(self) -> None:
        self.clear()
        self._unsettle()


def _may_race(one: Access, other: Access) -> bool:
    if one.kind == other.kind != "write":  # two reads, or streamed mads, which are in order
        return False
    return common_bytes(one.region.footprint, other.region.footprint, other.start - one.start) > 0


def _races(record: Record, access: Access, rival: PipeLog, known: int) -> list[Conflict]:
    if is_register(access):  # only CMPMASK is known to want a barrier between setting and using it
        if access.memory.space != "cmpmask" or access.kind != "read" or rival.pipe is not record.instruction.pipe:
            return []
    now = Side(record, touched(access))
    return [Conflict(now, side, access) for side in rival.rivals_of(access, record, known)]
