"""A traced function as one instruction of PIPE_V: the hardware neither overlaps functions nor waits inside one."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from functools import cache, partial
from types import FrameType
from typing import Any, cast
from weakref import WeakKeyDictionary

import numpy as np

from cceinterp._diagnostics.finding import Fault
from cceinterp._machine.deferred import Deferred
from cceinterp._machine.functions.body import FunctionBody
from cceinterp._machine.functions.calls import Step
from cceinterp._machine.functions.footprints import FunctionEffect, step_of
from cceinterp._machine.functions.rebinding import Moves, Template
from cceinterp._machine.issue.scalar_unit import Issuer
from cceinterp._machine.state import Action, Core, Instruction, Launch, Plan
from cceinterp._memory.buffers import Bank
from cceinterp._spec.pipes import V

NAME = "vector function"
_STEPS_KEPT = 1 << 15  # in the bodies of one launch
_PLAN_STEPS = 16  # a plan's fixed cost, counted as this many steps
_TEMPLATES_KEPT = 4  # of one function, which differ in their counts or in how their operands overlap
_PLANS: WeakKeyDictionary[Launch, _Plans] = WeakKeyDictionary()


class VectorFunction(Action):
    def __init__(self, body: FunctionBody) -> None:
        self.body, self.faults, self.folded = body, body.faults, len(body.steps) - 1

    def rebound(self, body: FunctionBody, moves: Moves) -> VectorFunction:
        return type(self)(body)

    def report(self, faults: Iterable[tuple[int, Fault]], instruction: Instruction) -> None:
        for step, fault in sorted(faults, key=lambda found: found[0]):
            instruction.core.launch.fault(fault, step_of(instruction, self.body.steps[step][0], step))


class _FixedFunction(VectorFunction):
    """No data decides what it touches, so it runs in UB itself."""

    def __init__(self, body: FunctionBody, effect: FunctionEffect | None) -> None:
        super().__init__(body)
        self._effect, self.faults = effect, body.faults + (effect.stray if effect else [])
        self._acts = effect is not None and effect.acts
        self._accesses: dict[Bank, Any] = {}

    @classmethod
    def of(cls, body: FunctionBody) -> _FixedFunction:
        return cls(body, None if body.refused else FunctionEffect(body, body.file))

    def rebound(self, body: FunctionBody, moves: Moves) -> VectorFunction:
        assert self._effect is not None
        action = _FixedFunction(body, self._effect.rebound(body, moves))
        action._accesses = {} if moves else self._accesses
        return action

    def issue(self, instruction: Instruction) -> None:
        if self._effect and self._acts:
            if (bank := instruction.core.bank) not in self._accesses:
                self._accesses[bank] = self._effect.bind(bank)
            instruction.accesses = self._accesses[bank]

    def execute(self, instruction: Instruction) -> bool:
        if self.faults:
            self.report(self.faults, instruction)
        return not (self._effect and self._acts) or self._effect.execute(instruction)


class _DataSteeredFunction(VectorFunction, Deferred):
    """It runs on a copy of UB first, to learn what it touches."""

    def issue(self, instruction: Instruction) -> None: ...

    def execute(self, instruction: Instruction) -> bool:
        body, bank = self.body, instruction.core.bank
        file, (memory, ar) = body.file.copy(), (bank.memory(body.target.buffers[name]).data for name in ("ubuf", "ar"))
        outcome = (memory := memory.copy()), body.run(file, memory, int(ar.view(np.uint32)[0]))
        effect = FunctionEffect(body, file)
        self.report(body.faults + effect.stray, instruction)
        if effect.acts:
            effect.outcome, instruction.accesses = outcome, effect.bind(bank)
        return not effect.acts or effect.execute(instruction)


class _Plans(dict[bytes, Plan]):
    """Those of one launch, by trace."""

    def __init__(self) -> None:
        self._steps = 0
        # By length and first call: the plans that were made from scratch, the latest first.
        self._alike: dict[tuple[int, bytes], list[tuple[Plan, Callable[[], Template]]]] = {}

    def make(self, core: Core, trace: bytes, decode: Callable[[], Sequence[Step]]) -> Plan:
        if self._steps > _STEPS_KEPT:
            self.clear()
            self._steps, self._alike = 0, {}
        alike = self._alike.setdefault((len(trace), trace[:8]), [])
        for plan, template in alike:
            if _holds(plan, core) and (found := template().rebound(trace)):
                return self._keep(trace, cast(VectorFunction, plan.action).rebound(*found))
        body = FunctionBody(core.launch.target, core.registers, decode())
        action = _FixedFunction.of(body) if body.static or body.refused else _DataSteeredFunction(body)
        plan = self._keep(trace, action)
        if not action.faults:
            alike[:] = [(plan, cache(partial(Template, body, trace))), *alike[: _TEMPLATES_KEPT - 1]]
        return plan

    def _keep(self, trace: bytes, action: VectorFunction) -> Plan:
        self._steps += action.folded + _PLAN_STEPS
        plan = self[trace] = Plan(NAME, V, action, registers=action.body.registers)
        return plan


def _holds(plan: Plan, core: Core) -> bool:
    return plan.registers.items() <= core.registers.items()


def issue_function(unit: Issuer, trace: bytes, decode: Callable[[], Sequence[Step]], frame: FrameType) -> None:
    """`trace` has, for each step, a word that stands for its call throughout the launch, and then its own words."""
    core = unit.core
    if (plans := _PLANS.get(core.launch)) is None:
        plans = _PLANS[core.launch] = _Plans()
    if (plan := plans.get(trace)) is None or not _holds(plan, core):
        plan = plans.make(core, trace, decode)
    core.launch.issued += plan.action.folded
    unit.call(NAME, (), {}, frame, plan)
