"""Two accesses that nothing orders, and how serious that is."""

from __future__ import annotations

from bisect import bisect
from typing import NamedTuple

from cceinterp._checks.clocks import REMOTE, Clock, finished_on
from cceinterp._machine.state import Instruction
from cceinterp._memory.buffers import Access
from cceinterp._memory.footprint import Footprint
from cceinterp._spec.pipes import FIX, S, V

QUEUE_DEPTH = 16  # memory instructions that one pipe can have in flight
LINE_SHIFT = 6
LINE = 1 << LINE_SHIFT  # bytes in a line of the data cache


class Record:
    """What the race checker keeps of a memory instruction."""

    __slots__ = ("clock", "done", "instruction", "ordinal")

    instruction: Instruction
    done: float  # it has finished once its pipe has finished the instruction of this number
    clock: Clock  # its pipe's clock when it started
    ordinal: int  # its position among the memory instructions of its pipe


def precedes(earlier: Record, later: Record, clock: Clock | None = None, done: float | None = None) -> bool:
    """Whether one has finished before the other starts. `clock` and `done` replace theirs."""
    known = finished_on(earlier.instruction.pipe, later.instruction.pipe, clock or later.clock)
    return (earlier.done if done is None else done) <= known


class Touched:
    """A set of bytes in one memory, and the kind of access to them."""

    __slots__ = ("footprint", "kind", "start")

    def __init__(self, start: int, footprint: Footprint, kind: str) -> None:
        self.start, self.footprint, self.kind = start, footprint, kind


class Side(NamedTuple):
    record: Record
    cell: Touched

    @property
    def instruction(self) -> Instruction:
        return self.record.instruction

    @property
    def reads(self) -> bool:
        return self.cell.kind == "read"


class Conflict(NamedTuple):
    """`now` is executing, and `before` executed earlier. `cache` names the data cache's part in it, if it has one."""

    now: Side
    before: Side
    access: Access  # the access that `now` makes
    cache: str = ""  # "unflushed", "stale" or "line"
    line: int = 0  # the address of the cache line, when `cache` is "line"

    @property
    def same_core(self) -> bool:
        return self.now.instruction.core is self.before.instruction.core

    @property
    def same_pipe(self) -> bool:
        return self.now.instruction.pipe is self.before.instruction.pipe

    @property
    def in_program_order(self) -> tuple[Side, Side]:
        """On one core by issue, so that the verdict does not depend on the schedule."""
        swapped = self.same_core and self.now.instruction.number < self.before.instruction.number
        return (self.now, self.before) if swapped else (self.before, self.now)

    @property
    def mixed_atomics(self) -> bool:
        return self.now.cell.kind.startswith("atomic") and self.before.cell.kind.startswith("atomic")

    def _second_issued_after(self, number: float) -> bool:
        """Whether the first side's core issued its instruction `number` before the second side could start."""
        first, second = self.in_program_order
        if self.same_core:
            return number < second.instruction.number
        return any(second.record.clock[REMOTE].get(pipe, 0) > number for pipe in first.instruction.core.pipes)

    @property
    def issued_in_order(self) -> bool:
        """Whether only a missing dcci keeps a scalar store from being ordered."""
        store = self.before.record
        return self.cache == "unflushed" and precedes(store, self.now.record, done=store.instruction.number)

    @property
    def distance(self) -> int:
        """Within one pipe: how many memory instructions later the second side is."""
        return self.now.record.ordinal - self.before.record.ordinal

    @property
    def fenced(self) -> bool:
        """Whether a dsb stands between a scalar access and the other side."""
        first = self.in_program_order[0].instruction
        fences = first.core.fences
        if first.pipe.index != S or self.cache or (n := bisect(fences, first.number)) == len(fences):
            return False
        return self._second_issued_after(fences[n])

    @property
    def severity(self) -> str:
        first, second = self.in_program_order
        pipe = first.instruction.pipe.index
        if self.same_pipe:
            mild = (
                self.distance > QUEUE_DEPTH
                or (pipe == V and not second.reads)
                or (pipe == FIX and (first.reads or second.reads))
                or is_register(self.access)
            )
        else:
            mild = pipe == S and (self.fenced or (first.reads and self._second_issued_after(first.instruction.number)))
        return "warning" if mild or self.mixed_atomics else "error"


def is_register(access: Access) -> bool:
    buffer = access.region.place.buffer
    return buffer is not None and buffer.state
