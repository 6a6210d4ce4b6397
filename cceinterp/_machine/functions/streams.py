"""Follows the alignment registers through the unaligned loads and stores of a function.

Each load and store moves its own bytes at once, which is right as long as the register holds the block in which the
access starts. This finds the streams where it does not, and the bytes that a store then loses.
"""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from cceinterp._diagnostics.finding import Fault, plural
from cceinterp._machine.functions.actions import BLOCK, LoadStore, StreamEnd
from cceinterp._machine.functions.calls import VALUE, Step
from cceinterp._machine.functions.operations import Operation


class _Use(NamedTuple):
    step: int
    operation: Operation
    start: int | None
    end: int | None  # where the stream goes on; like `start`, None if data decides


class Streams:
    def __init__(self, steps: Sequence[Step], operations: Iterable[Operation]) -> None:
        self.faults: list[tuple[int, Fault]] = []
        self.limits: dict[int, int] = {}  # by step: the address from which its bytes never reach UB
        primed: dict[int, int | None] = {}  # by the register's value: where it lets a load start
        open_: dict[int, list[_Use]] = {}  # by the register's value: the stores since the last close
        for use in sorted(use for operation in operations for use in _uses(operation)):
            call, words = steps[use.step]
            position = call.position("align")
            before, after = words[position] & VALUE, 2 * use.step + position + 1
            action = use.operation.action
            if isinstance(action, StreamEnd) and call.operands[position].role:
                primed[after] = use.start
            elif isinstance(action, LoadStore) and not action.stored:
                self._check_load(use, primed.get(before))
                primed[after] = use.end
            else:
                stores = open_.pop(before, [])
                if stores and None not in (use.start, stores[-1].end) and use.start != stores[-1].end:
                    self._lose(stores, f"the next {call.name} is at UB[{use.start:#x}] instead")
                    stores = []
                if isinstance(action, LoadStore):
                    stores.append(use)
                    open_[after] = stores
        for stores in open_.values():
            self._lose(stores, "nothing closes the stream")

    def _check_load(self, use: _Use, primed: int | None) -> None:
        assert use.start is not None
        if use.start % BLOCK and (primed is None or primed // BLOCK != use.start // BLOCK):
            holds = "has not been primed" if primed is None else f"holds the block of UB[{primed:#x}]"
            message = f"{use.operation.call.name} starts at UB[{use.start:#x}], but its alignment register {holds}"
            hint = "prime it with vldas at this address: the first bytes come from the register, not from UB"
            self.faults.append((use.step, Fault("uninitialized", message, hint, severity="warning")))

    def _lose(self, stores: list[_Use], why: str) -> None:
        last, lost = stores[-1], "bytes"
        if last.end is not None:
            limit = max(last.end - last.end % BLOCK, stores[0].start or 0)
            if limit == last.end:
                return
            self.limits |= {use.step: limit for use in stores if use.end is None or use.end > limit}
            lost = plural(last.end - limit, "byte")
        name = last.operation.call.name
        closer = {"vstur": "vstar", "vstu": "vsta"}.get(name, "vstas")
        message = f"{name} holds back the last {lost} in its alignment register, and {why}"
        hint = f"call {closer} at the end of the stream; without it, those bytes never reach UB"
        self.faults.append((last.step, Fault("uninitialized", message, hint, severity="warning")))


def _uses(operation: Operation) -> Iterable[_Use]:
    action, unknown = operation.action, [None] * len(operation.steps)
    if not isinstance(action, LoadStore | StreamEnd) or all(o.type != "align" for o in operation.call.operands):
        return []
    start, end = action.start, action.next_start if isinstance(action, LoadStore) else action.start
    starts, ends = (find(operation.numbers).ravel().tolist() if find and end else unknown for find in (start, end))
    return [_Use(step, operation, *span) for step, *span in zip(operation.steps, starts, ends, strict=True)]
