"""Memory instructions that have to wait for data before they can commit."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from cceinterp._diagnostics.finding import Fault
from cceinterp._machine.effect import Effect
from cceinterp._machine.state import Action, Awaited, Instruction
from cceinterp._memory.buffers import Bank
from cceinterp._memory.region import Region
from cceinterp._spec.pipes import V


class Deferred(Action):
    """An Effect whose Regions depend on data: `resolve` gets the values of `reads` when the instruction executes.

    The Effect that it returns lists all its reads, these too. It may raise a Fault.
    """

    def __init__(self, reads: Sequence[Region], resolve: Callable[..., Effect | None]) -> None:
        self._reads, self._resolve = reads, resolve
        self._first = Effect(reads, [], lambda *values: None)
        self.weight = self._first.weight

    def bind(self, bank: Bank) -> Any:
        return self._first.bind(bank)

    def issue(self, instruction: Instruction) -> None:
        self._first.issue(instruction)

    def execute(self, instruction: Instruction) -> bool:
        core, first = instruction.core, instruction.accesses
        if core.launch.skips is not None and core.launch.skips(instruction):
            return True
        given = iter(first)
        values = [np.zeros(r.shape, r.dtype) if r.empty else next(given).load() for r in self._reads]
        try:
            effect = self._resolve(*values) or self._first
            instruction.accesses = effect.bind(core.bank)
            effect.issue(instruction)
        except Fault as fault:
            instruction.accesses = first
            self._first.execute(instruction)  # a race or an unset register explains a wild value better
            core.launch.fault(fault, instruction)
            return True
        for found in effect.faults:
            core.launch.fault(found, instruction)
        return effect.execute(instruction)


class ReadState(Action):
    """Returns to the scalar unit a result that the vector pipe leaves in a register, once that pipe has caught up."""

    def __init__(self, region: Region) -> None:
        self._effect = Effect([region], [], lambda values: int(values.item()))

    def bind(self, bank: Bank) -> Any:
        return self._effect.bind(bank)

    def execute(self, instruction: Instruction) -> bool:
        return not instruction.core.pipes[V].queue and self._effect.execute(instruction)

    def awaited(self, instruction: Instruction) -> Awaited:
        return Awaited("PIPE_V to produce its result")
