"""The scalar unit: the kernel function's calls arrive here, and leave as instructions in the pipes' queues."""

from __future__ import annotations

from types import FrameType
from typing import TYPE_CHECKING, Any

from cceinterp._checks.races.clocks import join
from cceinterp._decode.operands import misaligned
from cceinterp._diagnostics.collector import Stop
from cceinterp._diagnostics.finding import Fault
from cceinterp._diagnostics.sources import Stack, capture
from cceinterp._machine.core import Core
from cceinterp._machine.instruction import Instruction, Plan, Query, site
from cceinterp._machine.planner import planner_for
from cceinterp._memory.pointer import Pointer
from cceinterp._spec.pipes import S

if TYPE_CHECKING:
    from cceinterp._machine.scheduler import Scheduler


class Issuer:
    def __init__(self, core: Core, scheduler: Scheduler) -> None:
        self.core = core
        self._launch, self._scheduler = core.launch, scheduler
        self._tables = planner_for(core.launch.target, core.kind)
        self._scalar_pipe = core.pipes[S]
        self._refused, self._refused_after = 0, core.last  # calls in a row, and the instruction before them
        self.root: FrameType | None = None  # the frame that calls the kernel function
        self.foreign: Stack = ()  # set by a front end whose source is not Python: the stack of its next call

    def stack(self, frame: FrameType) -> Stack:
        return self.foreign or capture(frame, self.root)

    def call(self, name: str, args: tuple[Any, ...], named: dict[str, Any], frame: FrameType) -> Any:
        core, launch, table = self.core, self._launch, self._tables[name]
        try:
            plan = None if named else table.plans[table.keys[len(args)](args, core.registers)]
        except Exception:  # new operands, or ones that cannot be a key
            plan = None
        if plan is None:
            try:
                plan, args = table.plan(args, named, core.registers)
            except Fault as fault:
                self.refuse(fault, name, frame)
                return table.refused
        action = plan.action
        if type(action) is Query:
            return action.answer(core)
        number = launch.issued + 1
        if number > launch.instruction_limit:
            self._runaway(name, frame)
        instruction = Instruction()  # filled in here, since a constructor would cost a tenth of a flag's time
        instruction.plan, instruction.args, instruction.core = plan, args, core
        instruction.number = instruction.done = number
        instruction.pipe = pipe = core.pipes[plan.pipe]
        instruction.clock = clock = self._scalar_pipe.clock
        instruction.accesses = instruction.after = ()
        instruction.result = None
        if frame.f_back is self.root and not self.foreign:
            instruction.stack = frame.f_code, frame.f_lasti
        else:
            instruction.stack = self.stack(frame)
        try:
            if plan.aligned:
                for slot, align in plan.aligned:
                    if args[slot].address % align:
                        raise _misaligned_in_gm(plan, slot, args[slot], align)
            action.issue(instruction)
        except Fault as fault:
            self.refuse(fault, name, frame)
            return table.refused
        launch.issued, core.last = number, instruction
        if plan.warnings or core.queued or not launch.direct:
            self._scheduler.submit(instruction, frame)
            return instruction.result
        # With nothing queued and nobody watching, it runs at once: Scheduler._execute, inlined.
        if clock is not pipe.issue_clock:
            pipe.issue_clock, pipe.clock = clock, join(pipe.clock, clock)
        if not action.execute(instruction):
            self._scheduler.submit(instruction, frame)
            return instruction.result
        instruction.accesses = ()  # the access history keeps the instruction, and need not keep its views too
        if core.polling:
            self._scheduler.pause()
        return instruction.result

    def load(self, pointer: Pointer, frame: FrameType) -> Any:
        return self.call("load", (pointer,), {}, frame)

    def store(self, pointer: Pointer, value: Any, frame: FrameType) -> None:
        self.call("store", (pointer, value), {}, frame)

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
        self._refused = self._refused + 1 if core.last is self._refused_after else 1
        self._refused_after = core.last
        if self._refused > min(self._launch.options.max_polls, self._launch.options.max_instructions):
            message = f"{self._refused - 1:,} calls in a row have been refused, which is the limit"
            hint = "mend the finding on this line first: a refused load gives 0, so a loop that waits on it never ends"
            self.refuse(Fault("limit", message, hint), name, frame, fatal=True)


def _misaligned_in_gm(plan: Plan, slot: int, pointer: Pointer, align: int) -> Fault:
    array = pointer._array
    label, offset = (array.label, pointer.address - array.address) if array else ("GM", pointer.address)
    return misaligned(plan.name, plan.form[slot].name, label, offset, align, pointer.dtype.size)
