"""A traced function, made ready to run on the bytes of UB."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from cceinterp._decode.op import Op
from cceinterp._decode.operands import misaligned
from cceinterp._diagnostics.finding import Fault
from cceinterp._machine.functions.actions import BYTES, LoadStore
from cceinterp._machine.functions.batches import Batch, Computation
from cceinterp._machine.functions.calls import RegisterCall, Step
from cceinterp._machine.functions.operations import Operation
from cceinterp._machine.functions.schedule import FIRST_AR, UNSET_DATA, UNSET_PREDICATE, Schedule
from cceinterp._machine.functions.streams import Streams
from cceinterp._machine.functions.transfers import Transfers
from cceinterp._memory.buffers import POISON
from cceinterp._memory.dtypes import Array
from cceinterp._spec.model import Target


class FunctionBody:
    """Unless `batched`, each of its `batches` is one step, in order: that is the oracle, and what a debugger shows."""

    def __init__(
        self, target: Target, registers: Mapping[str, Any], steps: Sequence[Step], batched: bool = True
    ) -> None:
        self.target, self.steps = target, steps
        self.registers: dict[str, Any] = {}  # the scalar unit's registers that the function depends on
        self.faults: list[tuple[int, Fault]] = []  # each with its step
        self.operations = self._operations(registers)
        self.constants: list[Batch] = []  # the batches that depend on no data; they have run already
        self.batches: list[Batch] = []  # the batches that depend on data
        self.rows: dict[int, int] = {}  # each value's row in the register file
        self.file: Array = np.zeros((0, BYTES), np.uint8)
        self.refused = any(fault.severity == "error" for _, fault in self.faults)
        if not self.refused:
            streams = Streams(steps, self.operations)
            self.faults += streams.faults
            self.schedule = Schedule(steps, self.operations, target.buffers["ubuf"].bytes, batched)
            self._lay_out(streams.limits)
        special = {key for operation in self.operations for key in (*operation.action.reads, *operation.action.writes)}
        self.uses_ar = "ar" in special
        # Whether no data decides which bytes it touches, and which of them matter.
        self.static = not self.uses_ar and all(batch.static for batch in self.batches)

    def _operations(self, registers: Mapping[str, Any]) -> list[Operation]:
        by_call: dict[RegisterCall, list[int]] = defaultdict(list)
        for number, (call, _) in enumerate(self.steps):
            by_call[call].append(number)
        operations = []
        for call, numbers in by_call.items():
            op = Op(self.target, "vector", call.name, registers)
            try:
                operations.append(operation := Operation(op, call, numbers, [self.steps[n][1] for n in numbers]))
                self._check_addresses(operation)
            except Fault as fault:
                self.faults.append((numbers[0], fault.with_traceback(None)))
            self.registers |= op.captured
            self.faults += [(numbers[0], warning) for warning in op.warnings]
        return operations

    def _check_addresses(self, operation: Operation) -> None:
        if isinstance(action := operation.action, LoadStore):
            starts, call = action.start(operation.numbers).ravel(), operation.call
            align = action.align if (starts % action.align).any() else action.advised
            for n in np.flatnonzero(starts % align)[:1]:
                fault = misaligned(call.name, "the address", "UB", int(starts[n]), align, call.dtypes["base"].size)
                if call.name in ("vlds", "vsts"):
                    fault.hint += ", or use " + ("vstus and vstas" if action.stored else "vldas and vldus")
                if align != action.align:
                    fault.severity = "warning"
                    fault.hint += "; the manual asks for this, though PTO-ISA does without"
                self.faults.append((operation.steps[n], fault))
            if action.stored and action.next_start:
                lengths = action.next_start(operation.numbers).ravel() - starts
                for n in np.flatnonzero(lengths > BYTES)[:1]:
                    message = f"{call.name} is to store {lengths[n]:,} bytes, and a register has {BYTES}"
                    self.faults.append((operation.steps[n], Fault("operand", message, "store them in a loop")))

    def _lay_out(self, limits: Mapping[int, int]) -> None:
        groups, constant = self.schedule.groups, self.schedule.constant
        made = [[value for node in nodes for value in node.results] for _, nodes in groups]
        constants = sum(map(len, made[:constant]))
        made.insert(constant, [UNSET_DATA, UNSET_PREDICATE, FIRST_AR])
        rows = self.rows = {value: row for row, value in enumerate(value for values in made for value in values)}
        self.file = np.zeros((len(rows), BYTES), np.uint8)
        self.file[rows[UNSET_DATA]].view(np.uint16)[:] = POISON
        self.file[rows[UNSET_PREDICATE]] = 1
        unset = rows[UNSET_DATA]  # also stands for the value of a step that was refused
        for number, (operation, nodes) in enumerate(groups):
            sources = [[rows.get(v, unset) for v in values] for values in zip(*(n.sources for n in nodes), strict=True)]
            first = rows[nodes[0].results[0]] if nodes[0].results else 0
            kind = Transfers if isinstance(operation.action, LoadStore) else Computation
            batch = kind(operation, [node.member for node in nodes], sources, first, constants)
            if isinstance(batch, Transfers) and not limits.keys().isdisjoint(batch.steps):
                batch.limits = np.array([[limits.get(step, 1 << 32)] for step in batch.steps])
            if number < constant:
                batch.run(self.file, self.file[:0])
            (self.constants if number < constant else self.batches).append(batch)

    def run(self, file: Array, memory: Array, ar: int = 0) -> int:
        """`file` is its own, or a copy. It takes and returns the AR register."""
        if self.uses_ar:
            file[self.rows[FIRST_AR]].view(np.uint32)[0] = ar
        for batch in self.batches:
            batch.run(file, memory)
        return int(file[self.last_ar].view(np.uint32)[0]) if self.uses_ar else ar

    @property
    def last_ar(self) -> int:
        """The row of the AR register when the function ends."""
        return self.rows[self.schedule.special["ar"]]
