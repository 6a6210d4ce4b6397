"""Runs recorded commits again on memory of its own, some of them with other arguments.

Nothing is checked and nothing waits: the commits keep their recorded order, and their scalars their recorded values.
"""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from cceinterp._diagnostics.finding import Fault
from cceinterp._history.why.events import Values
from cceinterp._history.why.tape import GmSpace, Operand, Space, Step, Tape
from cceinterp._machine.effect import Effect
from cceinterp._machine.issue.planner import Planner
from cceinterp._memory.buffers import Access, Memory
from cceinterp._memory.dtypes import Array
from cceinterp._memory.host_arrays import bytes_at, poisoned
from cceinterp._memory.region import Region
from cceinterp._spec.loader import load_target

_BYTES_OF_A_COMMIT = 16 << 10  # that take about as long as its fixed cost


class Commit(NamedTuple):
    effect: Effect
    reads: list[Access]
    writes: list[Access]
    scalar: Any

    @property
    def work(self) -> int:
        return 1 + sum(each.region.nbytes for each in (*self.reads, *self.writes)) // _BYTES_OF_A_COMMIT


def _key(space: Space) -> object:
    return (space.location, space.size) if isinstance(space, GmSpace) else space


def _first_bytes(space: Space, region: Region) -> Array:
    if not isinstance(space, GmSpace):
        assert region.place.buffer is not None
        return np.zeros(region.place.buffer.bytes, np.uint8) if space.zeroed else poisoned(region.place.buffer.bytes)
    owner = space.owner and space.owner()
    return np.zeros(space.size, np.uint8) if owner is None else bytes_at(space.location, space.size).copy()


class Replay:
    def __init__(self, steps: Sequence[tuple[Tape, Step]]) -> None:
        self._steps = steps
        self._memories: dict[object, Memory] = {}
        self._planners: dict[tuple[str, str], Planner] = {}
        self._commits = [self._commit(step.effect, step.operands, step) for _, step in steps]
        for commit, (_, step) in zip(reversed(self._commits), reversed(steps), strict=True):
            for access, values in zip(commit.reads, step.values, strict=True):
                if access.memory.space == "gm":  # as it was at its first read
                    access.store(values)
        self._first = {memory: memory.data.copy() for memory in self._memories.values()}
        self.work = sum(commit.work for commit in self._commits)

    def _access(self, operand: Operand) -> Access:
        space, region, start = operand
        if (memory := self._memories.get(_key(space))) is None:
            memory = self._memories[_key(space)] = Memory(region.place.space, space.label, _first_bytes(space, region))
        return Access(memory, region, start - region.start - getattr(space, "location", 0), "")

    def _commit(self, effect: Effect, operands: Sequence[Operand], step: Step) -> Commit:
        accesses, count = list(map(self._access, operands)), len(effect.reads)
        return Commit(effect, accesses[:count], accesses[count:], step.scalar)

    def changed(self, number: int, args: tuple[Any, ...]) -> Commit | None:
        """A step with other arguments. None if it would be refused, or its elements depend on data."""
        tape, step = self._steps[number]
        target, key = load_target(tape.target), (tape.target, tape.kinds[step.core])
        planner = self._planners.setdefault(key, Planner(target, key[1]))
        registers = {name: register.reset for name, register in target.registers.items()} | {**step.plan.registers}
        try:
            plan = planner[step.plan.name].plan(args, {}, registers)[0]
        except Fault:
            return None
        if not isinstance(effect := plan.action, Effect) or any(each.severity == "error" for each in plan.warnings):
            return None
        spaces = {(each.region.place.space, each.region.place.name): each.space for each in step.operands}
        operands = []
        for region in effect.regions:
            space, start = spaces.get((region.place.space, region.place.name)), region.start
            if isinstance(space, GmSpace):
                start += args[region.place.slot].address - space.address
                if start < 0 or start + region.end - region.start > space.size:
                    return None
                start += space.location
            if space is None:
                return None
            operands.append(Operand(space, region, start))
        return self._commit(effect, operands, step)

    def outcome(self, changes: Mapping[int, Commit], values: Values) -> Array:
        """The bytes that end up where `values` are."""
        commits = [changes.get(number, commit) for number, commit in enumerate(self._commits)]
        for effect, reads, writes, scalar in commits:
            given = [access.load() for access in reads] + [scalar] * (effect.scalar is not None)
            results = given[0] if effect.compute is None else effect.compute(*given)
            for access, result in zip(writes, [*map(np.array, results)] if writes[1:] else [results], strict=False):
                access.store(result)
        assert isinstance(values.space, GmSpace)
        found = self._memories[_key(values.space)].data[values.byte_addresses - values.space.location]
        for commit in commits:
            for access in commit.writes:
                access.memory.data[access.start : access.end] = self._first[access.memory][access.start : access.end]
        return found
