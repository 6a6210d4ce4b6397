"""The scalar unit: the kernel function's calls arrive here, and leave as instructions in the pipes' queues."""

from __future__ import annotations

from types import FrameType
from typing import TYPE_CHECKING, Any

from cceinterp._diagnostics.collector import Stop
from cceinterp._diagnostics.finding import Fault
from cceinterp._diagnostics.sources import Stack, capture
from cceinterp._machine.clocks import S, join
from cceinterp._machine.core import Core
from cceinterp._machine.instruction import Instruction, Plan, Query, site
from cceinterp._machine.operands import misaligned
from cceinterp._machine.planner import planner_for
from cceinterp._machine.pointer import Pointer
from cceinterp._machine.scalar_access import scalar_plan

if TYPE_CHECKING:
    from cceinterp._machine.scheduler import Scheduler


class Issuer:
    def __init__(self, core: Core, scheduler: Scheduler) -> None:
        self.core = core
        self._launch, self._scheduler = core.launch, scheduler
        self._tables = planner_for(core.launch.target, core.kind)
        self.root: FrameType | None = None  # the frame that calls the kernel function
        self.foreign: Stack = ()  # set by a front end whose source is not Python: the stack of its next call

    def stack(self, frame: FrameType) -> Stack:
        return self.foreign or capture(frame, self.root)

    def call(self, name: str, args: tuple[Any, ...], named: dict[str, Any], frame: FrameType) -> Any:
        table = self._tables[name]
        try:
            plan = None if named else table.plans.get(table.key(args, self.core.registers))
        except (TypeError, ValueError):  # an argument that cannot be a key
            plan = None
        if plan is None:
            try:
                plan, args = table.plan(args, named, self.core.registers)
            except Fault as fault:
                self.refuse(fault, name, frame)
                return 0 if table.intrinsic and table.intrinsic.returns else None
        if type(plan.action) is Query:
            return plan.action.answer(self.core)
        instruction = self._issue(plan, args, frame)
        if plan.pipe == S and plan.intrinsic.returns:  # type: ignore[union-attr]
            return getattr(instruction, "result", 0)
        return None

    def load(self, pointer: Pointer, frame: FrameType) -> Any:
        return getattr(self._scalar("load", (pointer,), frame), "result", 0)

    def store(self, pointer: Pointer, value: Any, frame: FrameType) -> None:
        self._scalar("store", (pointer, value), frame)

    def _scalar(self, name: str, args: tuple[Any, ...], frame: FrameType) -> Instruction | None:
        try:
            plan = scalar_plan(self._launch.target, self.core.kind, args[0].space, args[0].dtype, name)
        except Fault as fault:
            self.refuse(fault, name, frame)
            return None
        return self._issue(plan, args, frame)

    def _issue(self, plan: Plan, args: tuple[Any, ...], frame: FrameType) -> Instruction | None:
        core, launch = self.core, self._launch
        number = launch.issued + 1
        if number > launch.instruction_limit:
            self._runaway(plan.name, frame)
        if frame.f_back is self.root and not self.foreign:
            stack: Stack = (frame.f_code, frame.f_lasti)
        else:
            stack = self.stack(frame)
        instruction = Instruction(plan, args, core, number, stack)
        action, pipe = plan.action, instruction.pipe
        try:
            for slot, align in plan.aligned:
                if args[slot].address % align:
                    raise _misaligned_in_gm(plan, slot, args[slot], align)
            action.issue(instruction)
        except Fault as fault:
            self.refuse(fault, plan.name, frame)
            return None
        launch.issued, core.last = number, instruction
        if plan.warnings or core.queued or not launch.direct:
            self._scheduler.submit(instruction, frame)
            return instruction
        # With nothing queued and nobody watching, it runs at once: Scheduler.execute, inlined.
        if instruction.clock is not pipe.issue_clock:
            pipe.issue_clock = instruction.clock
            pipe.clock = join(pipe.clock, instruction.clock)
        if not action.execute(instruction):
            self._scheduler.submit(instruction, frame)
        elif core.polling:
            self._scheduler.pause(core)
        return instruction

    def _runaway(self, name: str, frame: FrameType) -> None:
        if self._launch.stopped:
            raise Stop
        message = f"the launch has issued {self._launch.issued:,} instructions, which is the limit"
        hint = "if this loop is meant to run so long, raise the limit with ci.options(max_instructions=...)"
        self.refuse(Fault("limit", message, hint), name, frame, fatal=True)

    def refuse(self, fault: Fault, name: str, frame: FrameType, fatal: bool = False) -> None:
        if self._launch.stopped:
            raise Stop
        stack, core = self.stack(frame), self.core
        intrinsic = self._launch.target.intrinsics.get(name)
        pipe = f"PIPE_{intrinsic.pipe if intrinsic else 'S'}"

        def build() -> Any:
            return fault.at(site(stack, name, pipe, core))

        self._launch.findings.add(fault.code, fault.severity, (stack,), build, fatal=fatal)


def _misaligned_in_gm(plan: Plan, slot: int, pointer: Pointer, align: int) -> Fault:
    array = pointer._array
    label, offset = (array.label, pointer.address - array.address) if array else ("GM", pointer.address)
    return misaligned(plan.name, plan.form[slot].name, label, offset, align, pointer.dtype.size)
