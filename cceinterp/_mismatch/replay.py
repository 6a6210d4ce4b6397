"""Runs recorded commits again on memory of its own, some of them changed.

Nothing is checked and nothing waits: the commits keep their recorded order, and their scalars their recorded values.
"""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from cceinterp._diagnostics.finding import Fault
from cceinterp._history.why.events import Event, Values, as_numbers
from cceinterp._history.why.tape import GmSpace, Space, TapeOperand
from cceinterp._machine.effect import Effect
from cceinterp._machine.issue.planner import Planner
from cceinterp._memory.buffers import Access, Memory
from cceinterp._memory.dtypes import Array
from cceinterp._memory.host_arrays import bytes_at, poisoned
from cceinterp._memory.region import Region
from cceinterp._spec.loader import load_target

_BYTES_OF_A_COMMIT = 16 << 10  # replaying this many bytes takes about as long as a commit's fixed cost
_PLANNING = 8  # planning a call takes about as long as this many commits


class TriedCall(NamedTuple):
    """What a trial may change of a step."""

    name: str
    args: tuple[Any, ...]
    registers: Mapping[str, Any]
    scalar: Any
    cleared: int = -1  # a read that gives zeros

    def with_argument(self, slot: int, value: Any) -> TriedCall:
        return self._replace(args=(*self.args[:slot], value, *self.args[slot + 1 :]))

    def with_registers(self, **registers: Any) -> TriedCall:
        return self._replace(registers={**self.registers, **registers})


class _Commit(NamedTuple):
    effect: Effect
    reads: list[Access]
    writes: list[Access]
    scalar: Any
    cleared: int = -1

    def run(self) -> None:
        effect, reads, writes, scalar, cleared = self
        given = [access.load() for access in reads] + [scalar] * (effect.scalar is not None)
        if cleared >= 0:
            given[cleared] = np.zeros_like(given[cleared])
        results = given[0] if effect.compute is None else effect.compute(*given)
        for access, result in zip(writes, [*map(np.array, results)] if writes[1:] else [results], strict=True):
            access.store(result)


def _key(space: Space) -> object:
    return (space.location, space.size) if isinstance(space, GmSpace) else space


def _first_bytes(space: Space, region: Region) -> Array:
    if not isinstance(space, GmSpace):
        assert region.place.buffer is not None
        return np.zeros(region.place.buffer.bytes, np.uint8) if space.zeroed else poisoned(region.place.buffer.bytes)
    owner = space.owner and space.owner()
    return np.zeros(space.size, np.uint8) if owner is None else bytes_at(space.location, space.size).copy()


class TapeReplay:
    """It is asked what ends up where `stored` are. `work` counts what it has done, in commits of a small tile."""

    def __init__(self, events: Sequence[Event], stored: Values) -> None:
        self._stored = stored
        self._memories: dict[object, Memory] = {}
        self._planners: dict[tuple[str, str], Planner] = {}
        self._commits = {event: self._commit(event.step.effect, event.step.operands, event) for event in events}
        for event, commit in reversed(self._commits.items()):
            for access, values in zip(commit.reads, event.step.values, strict=True):
                if access.memory.space == "gm":  # as it was at its first read
                    access.store(values)
        self._first = {memory: memory.data.copy() for memory in self._memories.values()}
        sizes = (sum(each.region.nbytes for each in event.step.operands) for event in events)
        self.work, self._work_of_a_run = 0, sum(1 + size // _BYTES_OF_A_COMMIT for size in sizes)

    def _access(self, operand: TapeOperand) -> Access:
        space, region, start = operand
        if (memory := self._memories.get(_key(space))) is None:
            memory = self._memories[_key(space)] = Memory(region.place.space, space.label, _first_bytes(space, region))
        return Access(memory, region, start - region.start - getattr(space, "location", 0), "")

    def _commit(self, effect: Effect, operands: Sequence[TapeOperand], event: Event) -> _Commit:
        accesses, count = list(map(self._access, operands)), len(effect.reads)
        return _Commit(effect, accesses[:count], accesses[count:], event.step.scalar)

    def _planned(self, event: Event, call: TriedCall) -> _Commit | None:
        """None if the call would be refused, or its elements depend on data."""
        target, key = load_target(event.tape.target), (event.tape.target, event.tape.kinds[event.step.core])
        planner = self._planners.setdefault(key, Planner(target, key[1]))
        registers = {name: register.reset for name, register in target.registers.items()} | {**call.registers}
        self.work += _PLANNING
        try:
            plan = planner[call.name].plan(call.args, {}, registers)[0]
        except Fault:
            return None
        if not isinstance(effect := plan.action, Effect) or any(each.severity == "error" for each in plan.warnings):
            return None
        spaces = {(each.region.place.space, each.region.place.peer): each.space for each in event.step.operands}
        arrays = {each.region.place.slot: each.space for each in event.step.operands}
        operands = []
        for region in effect.regions:
            place, start = region.place, region.start
            if (
                space := arrays.get(place.slot) if place.buffer is None else spaces.get((place.space, place.peer))
            ) is None:
                return None
            if isinstance(space, GmSpace):
                start += call.args[place.slot].address - space.address
                if start < 0 or start + region.end - region.start > space.size:
                    return None
                start += space.location
            operands.append(TapeOperand(space, region, start))
        return self._commit(effect, operands, event)

    def _run(self, changed: Mapping[Event, _Commit]) -> Array:
        commits, stored = (self._commits | {**changed}).values(), self._stored
        for commit in commits:
            commit.run()
        assert isinstance(stored.space, GmSpace)
        found = self._memories[_key(stored.space)].data[stored.byte_addresses - stored.space.location]
        for commit in commits:
            for access in commit.writes:
                access.memory.data[access.start : access.end] = self._first[access.memory][access.start : access.end]
        self.work += self._work_of_a_run
        return found

    def is_faithful(self) -> bool:
        """Whether, with no change, it stores what the launch did."""
        return bool((self._run({}) == self._stored.data).all())

    def outcome(self, rounds: Sequence[Event], change: Callable[[TriedCall], TriedCall]) -> Array | None:
        """The numbers that it stores with some steps changed; None if the change cannot be made."""
        changed = {}
        for event in rounds:
            step = event.step
            try:
                call = change(given := TriedCall(event.name, step.args, step.plan.registers, step.scalar))
            except ValueError:  # a number does not fit its field
                return None
            planned_alike = call.name == given.name and call.args is given.args and call.registers is given.registers
            if (commit := self._commits[event] if planned_alike else self._planned(event, call)) is None:
                return None
            changed[event] = commit._replace(scalar=call.scalar, cleared=call.cleared)
        return as_numbers(self._run(changed), self._stored.dtype)
