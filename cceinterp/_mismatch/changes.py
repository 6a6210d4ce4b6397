"""The changes to one line that are worth a trial: each undoes a common mistake."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from cceinterp._history.why.events import Event, as_numbers
from cceinterp._history.why.names import Lines, number
from cceinterp._history.why.scalars import scalar_of
from cceinterp._history.why.tape import GmSpace, TapeStep
from cceinterp._memory.pointer import Pointer
from cceinterp._memory.region import Place
from cceinterp._mismatch.replay import TriedCall
from cceinterp._spec.enums import enumerator_name
from cceinterp._spec.layout import ConfigLayout
from cceinterp._spec.loader import load_target
from cceinterp._spec.model import INTEGER_TYPES, Operand

_OTHER_BUFFERS = 3
_BLOCK, _REPEAT = 32, 256  # bytes


@dataclass
class ReplayedLine:
    """One call in the source, as it runs in a replay."""

    rounds: list[Event]
    feeding: list[Event]  # the rounds in the slice, if there are any
    current: list[Event]  # the events since the store before the wrong one
    earlier: list[Event]  # what ran before its first round, latest first


class TrialHints(NamedTuple):
    lines: Lines
    element: Sequence[int]  # the index of the first wrong element
    lengths: set[int]  # the lengths that a tail may have


class TrialChange(NamedTuple):
    rank: int  # the likelier mistakes are tried first
    rounds: list[Event]
    change: Callable[[TriedCall], TriedCall]
    text: str


class Number(NamedTuple):
    """An integer argument, or a field of a packed one."""

    slot: int
    operand: Operand
    layout: ConfigLayout | None = None

    def get(self, args: Sequence[Any]) -> int:
        word = int(args[self.slot])
        return self.layout.decode(word % 2**64)[self.operand.key] if self.layout else word

    def changed(self, change: Callable[[int], int], call: TriedCall) -> TriedCall:
        value = change(self.get(call.args))
        if self.layout:
            word = int(call.args[self.slot]) % 2**64
            value = self.layout.encode(self.layout.decode(word) | {self.operand.key: value}, self.layout.reserved(word))
        return call.with_argument(self.slot, value)

    def text(self, value: int) -> str:
        if self.operand.enum:
            return enumerator_name(self.operand.enum, value)
        return str(bool(value) if self.operand.type == "bool" else value)


def numbers_of(step: TapeStep) -> Iterator[Number]:
    for slot, operand in enumerate(step.plan.form):
        if operand.layout and step.plan.intrinsic:
            known = step.plan.intrinsic.operands
            yield from (Number(slot, known[f.name], operand.layout) for f in operand.layout.fields if f.name in known)
        elif operand.type in INTEGER_TYPES and not operand.late and operand.key != "sid":
            yield Number(slot, operand)


def _constant(value: int) -> Callable[[int], int]:
    return lambda _: value


def _other_values(operand: Operand, others: set[int]) -> Iterator[tuple[int, Callable[[int], int]]]:
    if operand.type == "bool" or operand.values:
        yield from ((0, _constant(each)) for each in operand.values or (0, 1))
        return
    yield from ((1, lambda old: 2 * old), (1, lambda old: old // 2), (1, _constant(0)), (1, _constant(1)))
    yield from ((2, lambda old: old + 1), (2, lambda old: old - 1), (2, _constant(8)))
    yield from ((3, _constant(each)) for each in sorted(others))
    yield from ((4, lambda old, n=n: old * n) for n in (4, 8, 16))
    yield from ((4, lambda old, n=n: old // n) for n in (4, 8, 16))


def _row_sizes(space: GmSpace) -> list[int]:
    """In elements, for each axis."""
    return [1, *np.cumprod(space.shape[:0:-1]).tolist()]


def _pitches(event: Event) -> set[int]:
    """What a stride or a gap in GM may have been meant to be: a row of the array, in elements, bytes or blocks."""
    found: set[int] = set()
    for space, region, _ in event.step.operands:
        if isinstance(space, GmSpace):
            burst = region.shape[-1] * region.dtype.itemsize if region.shape else 0
            for row in _row_sizes(space)[1:]:
                size = row * space.dtype.size
                found |= {row, size, size // _BLOCK, size - burst, (size - burst) // _BLOCK}
    return found


def _integers(statement: ReplayedLine, around: TrialHints) -> Iterator[TrialChange]:
    """A stride, a count or a flag is wrong."""
    event, rounds, current = statement.feeding[-1], statement.rounds, statement.current
    numbers = list(numbers_of(event.step))
    others = {each.get(event.step.args) for each in numbers} | _pitches(event)
    for each in numbers:
        value, name = each.get(event.step.args), each.operand.name
        tried = {value} if all(each.get(other.step.args) == value for other in rounds) else set()
        for rank, change in _other_values(each.operand, others):
            if (new := change(value)) not in tried and new >= 0:
                tried.add(new)
                instead = f"in place of {each.text(value)}" if new != value else "in every round"
                yield TrialChange(rank, rounds, partial(each.changed, change), f"{name} = {each.text(new)} {instead}")
        if each.operand.type == "bool" and current:
            first = each.get(current[0].step.args)
            text = f"{name} = {each.text(1 - first)} in every round of a tile but the first"
            yield TrialChange(0, current[1:], partial(each.changed, _constant(1 - first)), text)
            text = f"{name} = {each.text(1 - first)} in the first round of a tile"
            yield TrialChange(0, current[:1], partial(each.changed, _constant(1 - first)), text)


def _sources(event: Event) -> Iterator[tuple[Place, Any]]:
    for space, region, _ in event.reads:
        if region.place.slot >= 0 and type(event.step.args[region.place.slot]) is Pointer:
            yield region.place, space


def _moved(slot: int, distance: int, call: TriedCall) -> TriedCall:
    old = call.args[slot]
    return call.with_argument(slot, Pointer(old.space, old.dtype, old.address + distance))


def _swapped(one: int, other: int, call: TriedCall) -> TriedCall:
    return call.with_argument(one, call.args[other]).with_argument(other, call.args[one])


def _in_step(slot: int, leader: int, start: int, call: TriedCall) -> TriedCall:
    return _moved(slot, call.args[leader].address - start, call)


def _buffers(statement: ReplayedLine, around: TrialHints) -> Iterator[TrialChange]:
    """A source is swapped with another, is not what was made for it, or does not move on with the destination."""
    event, rounds = statement.rounds[0], statement.rounds
    sources = [(place, space) for place, space in _sources(event) if place.buffer is not None]
    if len(sources) > 1 and sources[0][1] is sources[1][1]:
        one, other = sources[0][0], sources[1][0]
        yield TrialChange(1, rounds, partial(_swapped, one.slot, other.slot), f"{one.name} and {other.name} swapped")
    for place, space in sources:
        address = event.step.args[place.slot].address
        written: dict[object, Event] = {}
        for before in statement.earlier:  # so that a loop is left with its first round
            if before.writes[0].space is space and before.line != event.line:
                if before.statement in written or len(written) < _OTHER_BUFFERS:
                    written[before.statement] = before
        for before in written.values():
            if distance := before.writes[0].start - address:
                text = f"{place.name} at what {around.lines(before)} wrote"
                yield TrialChange(1, rounds, partial(_moved, place.slot, distance), text)
        target, current = event.writes[0].region.place, statement.current
        if current[1:] and target.slot >= 0 and all(each.step.args[place.slot].address == address for each in rounds):
            change = partial(_in_step, place.slot, target.slot, current[0].step.args[target.slot].address)
            yield TrialChange(0, current, change, f"{place.name} moving on as {target.name} does")


def _offsets(statement: ReplayedLine, around: TrialHints) -> Iterator[TrialChange]:
    """A load lacks the offset of its tile."""
    for place, space in _sources(statement.feeding[0]):
        if isinstance(space, GmSpace):
            size = place.dtype.size if space.is_raw else space.dtype.size
            for count in sorted({index * row for index in around.element for row in _row_sizes(space)} - {0}):
                text = f"{place.name} {count:,} elements further on in {space.label} for this tile"
                yield TrialChange(0, statement.feeding, partial(_moved, place.slot, count * size), text)


def _masks(statement: ReplayedLine, around: TrialHints) -> Iterator[TrialChange]:
    """A tail is taken for more than it is."""
    event = statement.feeding[-1]
    registers = event.step.plan.registers
    if "mask0" in registers:
        lanes = _REPEAT // max(each.region.place.dtype.size for each in event.step.operands)
        counted = registers.get("mask_count_mode")
        active = registers["mask0"] if counted else (registers["mask1"] << 64 | registers["mask0"]) % 2**lanes
        for count in sorted({length % (active if counted else lanes) for length in around.lengths} - {0}):
            if counted or (1 << count) - 1 < active:
                high, low = (0, count) if counted else divmod((1 << count) - 1, 2**64)
                change = partial(TriedCall.with_registers, mask1=high, mask0=low)
                yield TrialChange(0, [event], change, f"a mask of only {count} elements in its last round")


def _siblings(statement: ReplayedLine, around: TrialHints) -> Iterator[TrialChange]:
    """It is the wrong one of a family."""
    event = statement.feeding[0]
    if (own := event.step.plan.intrinsic) is not None and own.pipe == "V":
        for other in load_target(event.tape.target).intrinsics.values():
            if other is not own and other.semantics == own.semantics and {*other.dtypes} & {*own.dtypes}:
                change = partial(TriedCall._replace, name=other.name)
                yield TrialChange(0, statement.rounds, change, f"{other.name} in place of {own.name}")


def _starts(statement: ReplayedLine, around: TrialHints) -> Iterator[TrialChange]:
    """A sum does not start from zero."""
    if (read := (event := statement.current[0]).updated) is not None:
        text = f"{event.writes[0].region.place.name} set to zero before its first round"
        yield TrialChange(0, [event], partial(TriedCall._replace, cleared=read), text)


def _scalars(statement: ReplayedLine, around: TrialHints) -> Iterator[TrialChange]:
    event = statement.feeding[-1]
    if (scalar := scalar_of(event)) is not None:
        value, dtype = as_numbers(*scalar)[0].item(), scalar[1]
        floats = (np.inf, -np.inf, *([1 / value] if value else ())) if dtype.kind == "f" else ()
        for new in dict.fromkeys(each for each in (0, 1, -value, *floats) if each != value):
            text = f"the scalar {number(new)} in place of {number(value)}"
            yield TrialChange(0, statement.rounds, partial(TriedCall._replace, scalar=dtype.to_storage(new)), text)


def trials(statement: ReplayedLine, around: TrialHints) -> Iterator[TrialChange]:
    for kind in (_integers, _buffers, _offsets, _masks, _siblings, _starts, _scalars):
        yield from (trial for trial in kind(statement, around) if trial.rounds)
