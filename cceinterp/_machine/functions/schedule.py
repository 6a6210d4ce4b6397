"""Sorts the steps of a function into batches.

Steps of one call that wait for none of each other, through a register or through UB, run together. So the rounds of an
ordinary loop cost one NumPy call for each instruction of its body, and an accumulation goes step by step.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from cceinterp._machine.functions.actions import BLOCK, LoadStore, MemoryBarrier, StreamEnd
from cceinterp._machine.functions.calls import VALUE, Step
from cceinterp._machine.functions.operations import Operation

# Values that no step makes.
UNSET_DATA, UNSET_PREDICATE, FIRST_AR = 0, -1, -2


class Node(NamedTuple):
    member: int  # which of its operation's steps it is
    sources: list[int]  # values, for each of the operation's ports
    results: list[int]


class Schedule:
    """`groups` are in an order in which they can run, the `constant` ones first. Unless `batched`, each is one step."""

    def __init__(self, steps: Sequence[Step], operations: Sequence[Operation], memory: int, batched: bool) -> None:
        self.special = {"ar": FIRST_AR}  # the latest value of each special register
        self.nodes: dict[int, Node] = {}  # by step
        self.meets = False  # whether a store may share bytes with another access
        self._written, self._read = [-1] * (memory // BLOCK), [-1] * (memory // BLOCK)  # the latest rank, by block
        self._spare = FIRST_AR
        known = {op.call: (n, op, _blocks(op, memory // BLOCK), [0]) for n, op in enumerate(operations)}
        ranks: dict[int, int] = {}  # by value; a batch has one rank, which leaves its operation's number modulo `many`
        constants: set[int] = set()
        groups: tuple[dict[int, list[Node]], ...] = defaultdict(list), defaultdict(list)
        many, last = len(operations), -1
        for step, (call, words) in enumerate(steps):
            number, operation, blocks, seen = known[call]
            if isinstance(action := operation.action, MemoryBarrier | StreamEnd):
                continue
            node = self.nodes[step] = self._node(step, words, operation, seen[0])
            seen[0] += 1
            constant = blocks is None and constants.issuperset(node.sources)
            after = max([ranks.get(value, -1) for value in node.sources if constant or value not in constants] or [-1])
            stores = isinstance(action, LoadStore) and bool(action.stored)
            if blocks is not None:
                first, end = blocks[node.member]
                after = max(after, self._waits(first, end, stores))
            after = after if batched else last
            last = rank = after + 1 + (number - after - 1) % many
            if blocks is not None:
                self._note(first, end, stores, rank)
            for value in node.results:
                ranks[value] = rank
            if constant:
                constants.update(node.results)
            groups[not constant][rank].append(node)
        self.groups = [(operations[rank % many], part[rank]) for part in groups for rank in sorted(part)]
        self.constant = len(groups[0])

    def _node(self, step: int, words: Sequence[int], operation: Operation, member: int) -> Node:
        sources = [
            self.special.get(port.key, UNSET_DATA)
            if port.position is None
            else words[port.position] & VALUE or (UNSET_DATA if port.dtype else UNSET_PREDICATE)
            for port in operation.sources
        ]
        results = []
        for port in operation.results:
            if port.position is None:
                self._spare = self.special[port.key] = self._spare - 1
            results.append(self._spare if port.position is None else 2 * step + port.position + 1)
        return Node(member, sources, results)

    def _waits(self, first: int, end: int, stores: bool) -> int:
        """A store may share the batch of an earlier one to the same bytes, since a batch stores in order."""
        written = max(self._written[first:end], default=-1)
        read = max(self._read[first:end], default=-1) if stores else -1
        self.meets |= max(written, read) >= 0
        return max(written - 1, read) if stores else written

    def _note(self, first: int, end: int, stores: bool, rank: int) -> None:
        if stores:
            self._written[first:end] = [rank] * (end - first)
        elif max(before := self._read[first:end], default=-1) <= rank:
            self._read[first:end] = [rank] * (end - first)
        else:
            self._read[first:end] = [max(rank, other) for other in before]


def _blocks(operation: Operation, count: int) -> list[list[int]] | None:
    """For each step of a load or a store: the first block that it may touch, and the end."""
    if not isinstance(action := operation.action, LoadStore):
        return None
    if action.span is None:
        return [[0, count]] * len(operation.steps)
    start = action.start(operation.numbers)
    end = start + action.span(operation.numbers) + BLOCK - 1
    return np.clip(np.concatenate([start, end], axis=1) // BLOCK, 0, count).tolist()
