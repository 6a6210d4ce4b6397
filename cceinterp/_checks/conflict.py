"""Two accesses that nothing orders, and how serious that is."""

from __future__ import annotations

from bisect import bisect
from typing import NamedTuple

from cceinterp._checks.races.clocks import REMOTE, Clock
from cceinterp._checks.races.history import Cell
from cceinterp._machine.core import Core
from cceinterp._machine.instruction import Instruction
from cceinterp._memory.buffers import Access
from cceinterp._spec.pipes import FIX, S, V

QUEUE_DEPTH = 16  # memory instructions that one pipe can have in flight


def precedes(earlier: Instruction, core: Core, clock: Clock) -> bool:
    """Whether one of `core`'s clocks knows that `earlier` has finished."""
    pipe = earlier.pipe
    return bool(earlier.done <= (clock[pipe.index] if pipe.core is core else clock[REMOTE].get(pipe, 0)))


class Side(NamedTuple):
    instruction: Instruction
    cell: Cell

    @property
    def reads(self) -> bool:
        return self.cell.kind == "read"


class Conflict(NamedTuple):
    """`now` is executing, and `before` executed earlier. `cache` names the data cache's part in it, if it has one."""

    now: Side
    before: Side
    access: Access  # of `now`
    cache: str = ""  # "unflushed", "stale" or "line"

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
        first, second = (side.instruction for side in self.in_program_order)
        if self.same_core:
            return number < second.number
        return any(second.pipe.clock[REMOTE].get(pipe, 0) > number for pipe in first.core.pipes)

    @property
    def fenced(self) -> bool:
        """Whether a dsb stands between a scalar access and the other side."""
        first = self.in_program_order[0].instruction
        fences = first.core.fences
        if first.pipe.index != S or self.cache or (n := bisect(fences, first.done)) == len(fences):
            return False
        return self._second_issued_after(fences[n])

    @property
    def severity(self) -> str:
        first, second = self.in_program_order
        pipe = first.instruction.pipe.index
        if self.same_pipe:
            mild = (
                second.instruction.ordinal - first.instruction.ordinal > QUEUE_DEPTH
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
