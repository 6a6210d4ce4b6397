"""Makes a body serve for a trace that differs only in its pointers and scalars, which change at nearly every call.

The schedule and the lanes that matter stay as they were if each call's pointers move together by whole blocks, calls
that move apart share no bytes, and no changed scalar steers. Any other trace is decoded from scratch.
"""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from copy import copy
from typing import Any

import numpy as np

from cceinterp._diagnostics.finding import Fault
from cceinterp._machine.functions.actions import BLOCK, LoadStore
from cceinterp._machine.functions.batches import Batch
from cceinterp._machine.functions.body import FunctionBody
from cceinterp._machine.functions.calls import RegisterCall, Step
from cceinterp._machine.functions.operations import Operation, converted
from cceinterp._memory.dtypes import Array

Moves = Mapping[RegisterCall, int]  # how far the accesses of each call have moved


class _Steps(Sequence[Step]):
    """Those of another trace with the same calls."""

    def __init__(self, steps: Sequence[Step], starts: Array, words: Array) -> None:
        self._steps, self._starts, self._words = steps, starts, words

    def __len__(self) -> int:
        return len(self._steps)

    def __getitem__(self, index: Any) -> Any:
        if isinstance(index, slice):
            return [self[n] for n in range(len(self))[index]]
        call, start = self._steps[index][0], self._starts[index]
        return call, self._words[start : start + len(call.operands)].tolist()


class Template:
    def __init__(self, body: FunctionBody, trace: bytes) -> None:
        self._body, self._words = body, np.frombuffer(trace, np.uint64)
        lengths = np.array([len(call.operands) + 1 for call, _ in body.steps])
        self._starts = np.cumsum(lengths) - lengths + 1  # of each step's operands
        self._fixed = np.ones(len(self._words), bool)
        self._open: list[tuple[Operation, int, Array]] = []  # an operand that may differ, and where its words lie
        steering = _steering(body)
        for operation in body.operations:
            for n, operand in enumerate(operation.call.operands):
                if operand.type == "pointer" or (operand.type == "scalar" and operation not in steering):
                    self._open.append((operation, n, places := self._starts[operation.steps] + n))
                    self._fixed[places] = False
        self._size = body.target.buffers["ubuf"].bytes
        self._spans = [(op, *_span(op, self._size)) for op in body.operations if isinstance(op.action, LoadStore)]
        self._streams: dict[bool, list[RegisterCall]] = {True: [], False: []}  # of stores, and of loads
        for operation in body.operations:
            for operand in operation.call.operands:
                if operand.type == "align":
                    self._streams[operand.role != "out"].append(operation.call)

    def rebound(self, trace: bytes) -> tuple[FunctionBody, Moves] | None:
        words = np.frombuffer(trace, np.uint64)
        changes = (words - self._words).view(np.int64)
        if changes[self._fixed].any():
            return None
        moves: dict[RegisterCall, int] = {}
        numbers: dict[Operation, dict[str, Array]] = {}
        for operation, n, places in self._open:
            if not (changed := changes[places]).any():
                continue
            call, operand = operation.call, operation.call.operands[n]
            if operand.type == "pointer":
                moves[call] = distance = int(changed[0])
                if distance % BLOCK or abs(distance) > self._size or (changed != distance).any():
                    return None
                values = operation.numbers["base"] + distance
            else:
                try:
                    values = converted(words[places, None], call.dtypes[operand.key], call.number_type(operand))
                except Fault:
                    return None
            numbers.setdefault(operation, {})[operand.key] = values
        if moves and not self._may_move(moves):
            return None
        return self._copy(words, numbers, moves), moves

    def _may_move(self, moves: Moves) -> bool:
        if any(len({moves.get(call, 0) for call in calls}) > 1 for calls in self._streams.values()):
            return False
        placed = []
        for operation, start, end in self._spans:
            distance, stores = moves.get(operation.call, 0), bool(operation.action.stored)  # type: ignore[attr-defined]
            if distance and not (min(start, start + distance) >= 0 and max(end, end + distance) <= self._size):
                return False
            placed.append((start + distance, end + distance, distance, stores))
        return not any(
            stores and distance != other[2] and start < other[1] and other[0] < end
            for start, end, distance, stores in placed
            for other in placed
        )

    def _copy(self, words: Array, numbers: Mapping[Operation, Mapping[str, Array]], moves: Moves) -> FunctionBody:
        def rebound(batch: Batch) -> Batch:
            operation = batch.operation
            return batch.rebound(numbers[operation], moves.get(operation.call, 0)) if operation in numbers else batch

        body = copy(self._body)
        body.steps, body.file = _Steps(body.steps, self._starts, words), body.file.copy()
        body.batches = list(map(rebound, body.batches))
        if any(batch.operation in numbers for batch in body.constants):
            body.constants = list(map(rebound, body.constants))
            for batch in body.constants:
                batch.run(body.file, body.file[:0])
        return body


def _span(operation: Operation, size: int) -> tuple[int, int]:
    action = operation.action
    assert isinstance(action, LoadStore)
    if action.span is None:
        return 0, size
    starts = action.start(operation.numbers)
    return int(starts.min()), int((starts + action.span(operation.numbers)).max())


def _steering(body: FunctionBody) -> set[Operation]:
    """The operations whose results reach an operand that steers."""
    by_call = {operation.call: operation for operation in body.operations}
    found: set[Operation] = set()
    values: set[int] = set()
    for step, node in reversed(body.schedule.nodes.items()):
        operation = by_call[body.steps[step][0]]
        if steers := not values.isdisjoint(node.results):
            found.add(operation)
        ports = zip(operation.sources, node.sources, strict=True)
        values.update(value for port, value in ports if steers or port.key in operation.steering)
    return found
