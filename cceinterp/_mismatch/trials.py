"""Looks for one change to one argument of one line that would make the wrong elements right.

Each change is tried in a replay of the cores that fed them. It finds a wrong stride, count, flag or buffer; it cannot
find a missing instruction, a wrong scalar, or a wrong mask or other register.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from cceinterp._diagnostics.finding import plural
from cceinterp._history.why.clues import Clue, Scene
from cceinterp._history.why.events import Event, Values, as_numbers
from cceinterp._history.why.tape import GmSpace
from cceinterp._memory.dtypes import Array
from cceinterp._memory.pointer import Pointer
from cceinterp._mismatch.replay import Commit, Replay
from cceinterp._spec.enums import enumerator_name
from cceinterp._spec.layout import ConfigLayout
from cceinterp._spec.model import INTEGER_TYPES, Operand

_MOST_STEPS = 3000
_MOST_GM_BYTES = 128 << 20
_MOST_WORK = 150_000  # commits, of which planning one again counts as several: some seconds
_PLANNING = 8
_OTHER_BUFFERS = 3

Args = tuple[Any, ...]


class Trial(NamedTuple):
    rank: int  # the likelier mistakes are tried first
    rounds: list[int]  # the steps of the line, by their numbers in the replay
    change: Callable[[Args], Args]
    text: str  # of the change, as made to the line's latest round in the slice
    event: Event


class _Number(NamedTuple):
    """An integer argument, or a field of a packed one."""

    slot: int
    operand: Operand
    layout: ConfigLayout | None = None

    def get(self, args: Args) -> int:
        word = int(args[self.slot])
        return self.layout.decode(word % 2**64)[self.operand.key] if self.layout else word

    def changed(self, change: Callable[[int], int], args: Args) -> Args:
        value = change(self.get(args))
        if self.layout:
            word = int(args[self.slot]) % 2**64
            value = self.layout.encode(self.layout.decode(word) | {self.operand.key: value}, self.layout.reserved(word))
        return (*args[: self.slot], value, *args[self.slot + 1 :])

    def text(self, value: int) -> str:
        operand = self.operand
        return enumerator_name(operand.enum, value) if operand.enum else str(bool(value) if operand.type == "bool" else value)


def _numbers(event: Event) -> Iterator[_Number]:
    plan = event.step.plan
    for slot, operand in enumerate(plan.form):
        if operand.layout and plan.intrinsic:
            known = plan.intrinsic.operands
            yield from (_Number(slot, known[f.name], operand.layout) for f in operand.layout.fields if f.name in known)
        elif operand.type in INTEGER_TYPES and not operand.late and operand.key != "sid":
            yield _Number(slot, operand)


def _constant(value: int) -> Callable[[int], int]:
    return lambda _: value


def _changes(number: _Number, value: int, others: set[int]) -> Iterator[tuple[int, Callable[[int], int]]]:
    operand = number.operand
    if operand.type == "bool" or operand.values:
        yield from ((0, _constant(each)) for each in operand.values or (0, 1))
        return
    yield from ((1, lambda old: 2 * old), (1, lambda old: old // 2), (1, _constant(0)), (1, _constant(1)))
    yield from ((2, lambda old: old + 1), (2, lambda old: old - 1), (2, _constant(8)))
    yield from ((3, _constant(each)) for each in sorted(others))
    yield from ((4, lambda old, n=n: old * n) for n in (4, 8, 16))  # type: ignore[misc]
    yield from ((4, lambda old, n=n: old // n) for n in (4, 8, 16) if value >= n)  # type: ignore[misc]


def _pitches(event: Event) -> set[int]:
    """What a stride or a gap in GM may have been meant to be: a row of the array, in elements, bytes or blocks."""
    found: set[int] = set()
    for space, region, _ in event.step.operands:
        if isinstance(space, GmSpace):
            burst = region.shape[-1] * region.dtype.itemsize if region.shape else 0
            for row in np.cumprod(space.shape[:0:-1]).tolist():
                size = row * space.dtype.size
                found |= {row, size, size // 32, size - burst, (size - burst) // 32}
    return found


def _number_trials(event: Event, rounds: list[int], differ: Callable[..., bool]) -> Iterator[Trial]:
    numbers, args = list(_numbers(event)), event.step.args
    others = {number.get(args) for number in numbers} | _pitches(event)
    for number in numbers:
        value, name = number.get(args), number.operand.name
        tried = set() if differ(number.get) else {value}
        for rank, change in _changes(number, value, others):
            if (new := change(value)) not in tried and new >= 0:
                tried.add(new)
                instead = f"in place of {number.text(value)}" if new != value else "in every round"
                text = f"{name} = {number.text(new)} {instead}"
                yield Trial(rank, rounds, partial(number.changed, change), text, event)
        if number.operand.type == "bool" and not differ(number.get) and len(rounds) > 1:
            text = f"{name} = {number.text(value)} only in the first round of each sum"
            yield Trial(0, rounds[1:], partial(number.changed, _constant(1 - value)), text, event)


def _swapped(one: int, other: int, args: Args) -> Args:
    return tuple(args[{one: other, other: one}.get(slot, slot)] for slot in range(len(args)))


def _pointed(slot: int, distance: int, args: Args) -> Args:
    old = args[slot]
    return (*args[:slot], Pointer(old.space, old.dtype, old.address + distance), *args[slot + 1 :])


def _pointer_trials(scene: Scene, event: Event, rounds: list[int], earlier: list[Event]) -> Iterator[Trial]:
    """A source is swapped with another, or becomes what an instruction shortly before it wrote."""
    args = event.step.args
    sources = [read.region.place for read in event.reads if 0 <= read.region.place.slot < len(args)]
    sources = [place for place in sources if place.buffer is not None and type(args[place.slot]) is Pointer]
    if len(sources) > 1 and sources[0].space == sources[1].space:
        text = f"{sources[0].name} and {sources[1].name} swapped"
        yield Trial(1, rounds, partial(_swapped, sources[0].slot, sources[1].slot), text, event)
    for place in sources:
        pointer, space = args[place.slot], next(read.space for read in event.reads if read.region.place is place)
        written: dict[object, tuple[Event, int]] = {}
        for other in earlier:  # latest first, so that a loop is left with its first round
            if other.writes and other.writes[0].space is space and other.line != event.line:
                if other.statement in written or len(written) < _OTHER_BUFFERS:
                    written[other.statement] = other, other.writes[0].start
        for other, start in written.values():
            if start != pointer.address:
                text = f"{place.name} at what {scene.lines(other)} wrote"
                yield Trial(2, rounds, partial(_pointed, place.slot, start - pointer.address), text, event)


def _replayed(scene: Scene, last: Event) -> list[Event]:
    """Every step of the cores in the slice, as far as the last."""
    cores = {(event.tape, event.step.core) for event in scene.found.events}
    found = [
        (tape, position)
        for tape in sorted({tape for tape, _ in cores}, key=lambda tape: tape.serial)
        for position, step in enumerate(tape.steps, tape.forgotten)
        if (tape, step.core) in cores and (tape.serial, position) <= last.time and step.effect.writes
    ]
    arrays = {(array.location, array.size) for tape, _ in cores for array in tape.arrays}
    too_large = len(found) > _MOST_STEPS or sum(size for _, size in arrays) > _MOST_GM_BYTES
    return [] if too_large else [scene.inquiry.event(*each) for each in found]


def _trials(scene: Scene, events: list[Event]) -> list[Trial]:
    calls: dict[object, list[int]] = {}
    for number, event in enumerate(events):
        calls.setdefault((event.places, event.name, len(event.step.args)), []).append(number)
    feeding, found = set(scene.found.events), list[Trial]()
    for rounds in calls.values():
        own = [number for number in rounds if events[number] in feeding]
        if own and (event := events[own[-1]]).step.pipe != "PIPE_S" and event.step.plan.form:

            def differ(get: Callable[[Args], int], rounds: list[int] = rounds) -> bool:
                return len({get(events[number].step.args) for number in rounds}) > 1

            found += _number_trials(event, rounds, differ)
            found += _pointer_trials(scene, events[rounds[0]], rounds, events[: rounds[0]][::-1])
    return sorted(found, key=lambda trial: trial.rank)


def _changed(replay: Replay, events: list[Event], trial: Trial) -> dict[int, Commit] | None:
    changes = {}
    for number in trial.rounds:
        try:
            args = trial.change(events[number].step.args)
        except ValueError:  # it does not fit its field
            return None
        if (commit := replay.changed(number, args)) is None:
            return None
        changes[number] = commit
    return changes


def repair(scene: Scene, store: Event, stored: Values, right: Callable[[Array], bool]) -> Iterator[Clue]:
    """`stored` is what one `store` left in the array, and `right` tells whether other numbers would do for it."""
    if not (events := _replayed(scene, store)):
        return
    replay, stored = Replay([(event.tape, event.step) for event in events]), replace(stored, space=store.writes[0].space)
    if not isinstance(stored.space, GmSpace) or (replay.outcome({}, stored) != stored.data).any():
        return
    work = 0
    for trial in _trials(scene, events):
        changes = _changed(replay, events, trial)
        if changes and right(as_numbers(replay.outcome(changes, stored), stored.dtype)):
            of = f" in its {trial.event.name}" * bool(trial.event.library_call)
            tile = f"the {plural(len(stored), 'element')} that {scene.lines(store)} stored with the first wrong one"
            yield Clue(trial.event, f"with {trial.text}{of}, a replay gives what is wanted for all {tile}")
            return
        if (work := work + (replay.work + _PLANNING * len(trial.rounds) if changes else _PLANNING)) > _MOST_WORK:
            return
