"""A traced function as one instruction of PIPE_V: the hardware neither overlaps functions nor waits inside one."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterable, Sequence
from types import FrameType
from typing import Any
from weakref import WeakKeyDictionary

import numpy as np

from cceinterp._diagnostics.finding import Fault
from cceinterp._machine.deferred import Deferred
from cceinterp._machine.functions.body import FunctionBody
from cceinterp._machine.functions.calls import Step
from cceinterp._machine.functions.footprints import FunctionEffect, step_of
from cceinterp._machine.issue.scalar_unit import Issuer
from cceinterp._machine.state import Action, Awaited, Instruction, Launch, Plan
from cceinterp._memory.buffers import Bank
from cceinterp._memory.dtypes import Array
from cceinterp._spec.pipes import S, V

NAME = "vector function"
_STEPS_KEPT = 1 << 15  # in the bodies of one launch
_PLANS: WeakKeyDictionary[Launch, _Plans] = WeakKeyDictionary()


class VectorFunction(Action):
    body: FunctionBody

    def report(self, faults: Iterable[tuple[int, Fault]], instruction: Instruction) -> None:
        for step, fault in sorted(faults, key=lambda found: found[0]):
            instruction.core.launch.fault(fault, step_of(instruction, self.body.steps[step][0], step))


class _Static(VectorFunction):
    """No data decides what it touches, so it runs in UB itself."""

    def __init__(self, body: FunctionBody) -> None:
        self.body = body
        self._effect = None if body.refused else FunctionEffect(body, body.file)
        self._faults = body.faults + (self._effect.stray if self._effect else [])
        self._accesses: dict[Bank, Any] = {}

    def issue(self, instruction: Instruction) -> None:
        if self._effect:
            if (bank := instruction.core.bank) not in self._accesses:
                self._accesses[bank] = self._effect.bind(bank)
            instruction.accesses = self._accesses[bank]

    def execute(self, instruction: Instruction) -> bool:
        if self._faults:
            self.report(self._faults, instruction)
        return not self._effect or bool(self._effect.stray) or self._effect.execute(instruction)


class _Steered(VectorFunction, Deferred):
    """It runs on a copy of UB first, to learn what it touches."""

    def __init__(self, body: FunctionBody) -> None:
        self.body = body

    def issue(self, instruction: Instruction) -> None: ...

    def execute(self, instruction: Instruction) -> bool:
        body, bank = self.body, instruction.core.bank
        file = body.file.copy()
        outcome = _tried(body, file, bank)
        effect = FunctionEffect(body, file)
        self.report(body.faults + effect.stray, instruction)
        effect.outcome, instruction.accesses = outcome, effect.bind(bank)
        return bool(effect.stray) or effect.execute(instruction)


def _tried(body: FunctionBody, file: Array, bank: Bank) -> tuple[Array, int]:
    """UB and the AR register as the function would leave them."""
    memory, ar = (bank.memory(body.target.buffers[name]).data for name in ("ubuf", "ar"))
    return (memory := memory.copy()), body.run(file, memory, int(ar.view(np.uint32)[0]))


class _Plans(dict[Hashable, Plan]):
    steps = 0


def issue_function(unit: Issuer, key: Hashable, trace: Callable[[], Sequence[Step]], frame: FrameType) -> None:
    """Equal keys stand for equal traces, for the length of a launch."""
    core = unit.core
    if (plans := _PLANS.get(core.launch)) is None:
        plans = _PLANS[core.launch] = _Plans()
    plan = plans.get(key)
    if plan is None or not plan.registers.items() <= core.registers.items():
        if not (steps := trace()):
            return
        body = FunctionBody(core.launch.target, core.registers, steps)
        action = _Static(body) if body.static or body.refused else _Steered(body)
        action.folded = len(steps) - 1
        if plans.steps > _STEPS_KEPT:
            plans.clear()
            plans.steps = 0
        plan = plans[key] = Plan(NAME, V, action, registers=body.registers)
        plans.steps += len(steps)
    core.launch.issued += plan.action.folded
    unit.call(NAME, (), {}, frame, plan)


class _Turn(Action):
    """Holds the scalar unit until PIPE_V has come to the function that is being traced."""

    def execute(self, instruction: Instruction) -> bool:
        return not instruction.core.pipes[V].queue

    def awaited(self, instruction: Instruction) -> Awaited:
        return Awaited("PIPE_V to start this vector function")


_TURN = Plan("load", S, _Turn())


def loaded(unit: Issuer, earlier: Sequence[Step], address: int, size: int, frame: FrameType) -> bytes:
    """What a scalar load inside a function finds after its `earlier` steps. It is checked when the function runs."""
    core = unit.core
    if core.pipes[V].queue:
        unit.call("load", (), {}, frame, _TURN)
    memory = core.bank.memory(core.launch.target.buffers["ubuf"]).data
    # It races with any store of a register that no barrier follows.
    if seen := next((n for n in range(len(earlier), 0, -1) if earlier[n - 1][0].name in ("store", "mem_bar")), 0):
        body = FunctionBody(core.launch.target, core.registers, earlier[:seen])
        memory = _tried(body, body.file, core.bank)[0]
    return memory[max(address, 0) : max(address + size, 0)].tobytes().ljust(size, b"\0")
