"""The scalar unit: a front end's calls arrive here, and leave as instructions in the pipes' queues."""

from __future__ import annotations

from contextlib import suppress
from dataclasses import replace
from types import FrameType
from typing import Any

import numpy as np

from cceinterp._decode.operands import misaligned
from cceinterp._diagnostics.collector import Stop
from cceinterp._diagnostics.finding import Fault
from cceinterp._diagnostics.sources import Stack, capture
from cceinterp._machine.actions import Query
from cceinterp._machine.issue.auto_sync import AutoSync, Call
from cceinterp._machine.issue.likely_causes import likely_cause
from cceinterp._machine.issue.planner import PlanTable, planner_for
from cceinterp._machine.issue.queues import Queues, pause
from cceinterp._machine.issue.shapes import Bound
from cceinterp._machine.scalar_access import Offsets, run_plan
from cceinterp._machine.state import Core, Instruction, Plan, site
from cceinterp._memory.dtypes import Array
from cceinterp._memory.pointer import Pointer

_REFUSED_IN_A_ROW = 20_000
_FEWEST_QUERIES = 1000  # this many queries in a row are allowed, however low max_instructions is


class Issuer:
    def __init__(self, core: Core, queues: Queues) -> None:
        self.core = core
        self._launch, self._queues = core.launch, queues
        self._tables, self._seen = planner_for(core), core.bank.calls
        self._refused, self._refused_after = 0, core.last  # refused calls in a row, and the instruction before them
        self._queries, self._queried_after = 0, core.last  # the same for queries
        self._automatic: dict[Call, Plan] = {}
        self._auto_sync: AutoSync | None = None
        self.auto_sync = bool(core.launch.options.auto_sync)  # whether the next call gets what the compiler would add
        self.root: FrameType | None = None  # the frame that calls the kernel function
        self.foreign: Stack = ()  # set by a front end whose source is not Python: the stack of its next call

    def stack(self, frame: FrameType) -> Stack:
        return self.foreign or capture(frame, self.root)

    def call(
        self, name: str, args: tuple[Any, ...], named: dict[str, Any], frame: FrameType, plan: Plan | None = None
    ) -> Any:
        """Issues an intrinsic, and returns its result. Every instruction passes here, so it is spelt out for speed."""
        core, launch = self.core, self._launch
        accesses = ()
        if plan is None:
            table = self._tables[name]
            try:
                key = None if named else table.keys[len(args)][0](args, core.registers)
                bound = self._seen.get(key)
            except Exception:  # a new number of arguments, or ones that cannot be a key
                key = bound = None
            if bound is None:
                try:
                    if named:
                        bound, args = self._bind_named(table, args, named)
                    else:
                        bound = table.bind(args, key, core)
                except Fault as fault:
                    self.refuse(fault, name, frame, args=() if named else args)
                    return table.refused
            plan, accesses = bound
        action = plan.action
        if type(action) is Query:
            self._queries = self._queries + 1 if core.last is self._queried_after else 1
            self._queried_after = core.last
            if self._queries > _FEWEST_QUERIES and not self.foreign:  # another front end counts for itself
                self._check_queries(name, frame)
            return action.answer(core)
        instruction = Instruction()
        instruction.number = number = launch.issued + 1
        if number > launch.instruction_limit:
            self._runaway(name, frame)
        instruction.plan = plan
        instruction.args = args
        instruction.core = core
        instruction.pipe = core.pipes[plan.pipe]
        instruction.accesses = accesses
        instruction.after = ()
        instruction.result = None
        if self.foreign:
            instruction.stack = self.foreign
        elif frame.f_back is self.root:
            instruction.stack = frame.f_code, frame.f_lasti
        else:
            instruction.stack = capture(frame, self.root)
        try:
            if plan.aligned:
                for slot, align in plan.aligned:
                    if args[slot].address % align:
                        raise _misaligned_in_gm(plan, slot, args[slot], align)
            action.issue(instruction)
        except Fault as fault:
            self.refuse(fault, name, frame, args=args)
            return self._tables[name].refused
        if self.auto_sync and self._synchronise(instruction, frame):
            instruction.number = number = launch.issued + 1
        launch.issued = number
        core.last = instruction
        # With nothing queued and nobody stepping, it runs at once.
        if plan.warnings or core.queued or not launch.direct or not action.execute(instruction):
            self._queues.submit(instruction, frame)
            return instruction.result
        instruction.accesses = ()  # the access history keeps the instruction, and need not keep its views too
        if core.paused is not None:
            pause()
        return instruction.result

    def _bind_named(
        self, table: PlanTable, args: tuple[Any, ...], named: dict[str, Any]
    ) -> tuple[Bound, tuple[Any, ...]]:
        """For a call that names some of its arguments; also returns them in C order."""
        core, key = self.core, None
        if (ordered := table.in_c_order(args, named)) is None:
            plan, ordered = table.plan(args, named, core.registers)
            return (plan, plan.action.bind(core.bank)), ordered
        with suppress(KeyError, AttributeError):
            key = table.keys[len(ordered)].exact(ordered, core.registers)
        return self._seen.get(key) or table.bind(ordered, key, core), ordered

    def _synchronise(self, instruction: Instruction, frame: FrameType) -> bool:
        """Issues what the vendor's compiler would put ahead of an instruction, and says whether there was any."""
        if instruction.plan.automatic or self.core.kind == "cube" or self._launch.options.auto_sync is False:
            return False
        if self._auto_sync is None:
            self._auto_sync = AutoSync()
        calls = self._auto_sync.before(instruction)
        self._launch.issued -= instruction.plan.action.folded
        for name, args in calls:
            if (plan := self._automatic.get((name, args))) is None:
                plan = self._tables[name].plan(args, {}, self.core.registers)[0]
                plan = self._automatic[name, args] = replace(plan, automatic=True)
            self.call(name, args, {}, frame, plan)
        self._launch.issued += instruction.plan.action.folded
        return bool(calls)

    def load(self, pointer: Pointer, frame: FrameType) -> Any:
        return self.call("load", (pointer,), {}, frame)

    def store(self, pointer: Pointer, value: Any, frame: FrameType) -> None:
        self.call("store", (pointer, value), {}, frame)

    def peek(self, pointer: Pointer, size: int) -> Array:
        """A copy of up to `size` bytes as they are now, cut at the end of their memory. It is no access."""
        return peek(self.core, pointer, size)

    def load_many(self, pointer: Pointer, offsets: Offsets, frame: FrameType) -> None:
        """Commits the loads of a loop that a front end has run on bytes from `peek`. `offsets` are in bytes."""
        self._run(pointer, offsets, None, frame)

    def store_many(self, pointer: Pointer, offsets: Offsets, values: Array, frame: FrameType) -> None:
        """Commits the stores of such a loop. `values` has the storage type of the pointer's dtype."""
        self._run(pointer, offsets, values, frame)

    def count(self, accesses: int, frame: FrameType) -> None:
        """Counts the accesses of such a loop that only repeat those which it commits."""
        self._launch.issued += accesses
        if self._launch.issued > self._launch.instruction_limit:
            self._runaway("load", frame)

    def _run(self, pointer: Pointer, offsets: Offsets, values: Array | None, frame: FrameType) -> None:
        if not len(offsets):
            return
        launch = self._launch
        least = min(offsets[0], offsets[-1]) if isinstance(offsets, range) else int(offsets.min())
        first = _at(pointer, least)
        steps = (
            range(offsets.start - least, offsets.stop - least, offsets.step)
            if isinstance(offsets, range)
            else offsets - least
        )
        try:
            plan = run_plan(launch.target, self.core.kind, first, steps, values)
            trial = Instruction()
            trial.plan, trial.args, trial.core = plan, (first,), self.core
            plan.action.issue(trial)
        except Fault:  # one by one, so that the finding names the access that is wrong
            for n, offset in enumerate(map(int, offsets)):
                stored = () if values is None else (pointer.dtype.from_storage(values[n]),)
                self.call("store" if stored else "load", (_at(pointer, offset), *stored), {}, frame)
            return
        launch.issued += len(offsets) - 1
        self.call(plan.name, (first,), {}, frame, plan)

    def _check_queries(self, name: str, frame: FrameType) -> None:
        if (made := self._queries - 1) >= self._launch.options.max_instructions // 200:
            message = f"the kernel has made {made:,} calls in a row that change nothing, which is the limit"
            hint = "check the loop's condition; if it is meant to run so long, raise ci.options(max_instructions=...)"
            self.refuse(Fault("limit", message, hint), name, frame, fatal=True)

    def _runaway(self, name: str, frame: FrameType) -> None:
        if self._launch.stopped:
            raise Stop
        message = f"the launch has issued {self._launch.issued:,} instructions, which is the limit"
        hint = "if this loop is meant to run so long, raise the limit with ci.options(max_instructions=...)"
        self.refuse(Fault("limit", message, hint), name, frame, fatal=True)

    def refuse(
        self, fault: Fault, name: str, frame: FrameType, fatal: bool = False, args: tuple[Any, ...] = ()
    ) -> None:
        if self._launch.stopped:
            raise Stop
        stack, core, options = self.stack(frame), self.core, self._launch.options
        intrinsic = self._launch.target.intrinsics.get(name)
        pipe = f"PIPE_{intrinsic.pipe if intrinsic else 'S'}"

        def build() -> Any:
            if args and fault.code in ("out-of-bounds", "operand") and (cause := likely_cause(fault, core, name, args)):
                fault.notes = [f"likely cause: {cause}"]
            return fault.at(site(stack, name, pipe, core))

        self._launch.findings.add(fault.code, fault.severity, (stack,), build, fatal=fatal)
        self._refused = self._refused + 1 if core.last is self._refused_after else 1
        self._refused_after = core.last
        if self._refused > min(_REFUSED_IN_A_ROW, options.max_polls, options.max_instructions):
            message = f"{self._refused - 1:,} calls in a row have been refused, which is the limit"
            hint = "mend the finding on this line first: a refused load gives 0, so a loop that waits on it never ends"
            self.refuse(Fault("limit", message, hint), name, frame, fatal=True)


def peek(core: Core, pointer: Pointer, size: int) -> Array:
    buffer = core.launch.target.buffers.get(pointer.space)
    memory = core.bank.memory(buffer) if buffer else pointer._array
    if memory is None or not 0 <= (start := pointer.address - memory.address) <= memory.size:
        return np.empty(0, np.uint8)
    return memory.data[start : start + size].copy()


def _at(pointer: Pointer, offset: int) -> Pointer:
    return Pointer(pointer.space, pointer.dtype, pointer.address + offset, pointer._array, pointer._extent)


def _misaligned_in_gm(plan: Plan, slot: int, pointer: Pointer, align: int) -> Fault:
    array = pointer._array
    label, offset = (array.label, pointer.address - array.address) if array else ("GM", pointer.address)
    if array and (lead := array.address % align):  # a view of the host's, which starts off the boundary
        label, offset = f"({label} - {lead} bytes)", offset + lead
    return misaligned(plan.name, plan.form[slot].name, label, offset, align, pointer.dtype.size)
