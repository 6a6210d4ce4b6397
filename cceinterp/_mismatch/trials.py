"""Looks for one change to one line that would make the wrong elements right.

Each change (changes.py) is tried in a replay of the cores that fed them. A change that works is a fact about that
replay, and may not be the only one or the best. It misses a mistake that takes two changes or a new instruction, and
one whose effect passes through the scalar unit or SIMT threads. It changes nothing inside a vector function.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from cceinterp._diagnostics.finding import plural
from cceinterp._history.why.clues import Clue, SlicedElement
from cceinterp._history.why.events import Event, Values, as_numbers
from cceinterp._history.why.names import number
from cceinterp._history.why.scalars import scalar_of
from cceinterp._history.why.tape import GmSpace
from cceinterp._memory.dtypes import Array
from cceinterp._mismatch.changes import ReplayedLine, TrialChange, TrialHints, numbers_of, trials
from cceinterp._mismatch.replay import TapeReplay, TriedCall

_MOST_STEPS = 3000
_MOST_GM_BYTES = 128 << 20
_MOST_WORK = 100_000  # as TapeReplay counts it: a few seconds
_BRIEF_WORK = 10_000  # and once a change has worked, as much again for others
_MOST_LINES = 3
_SECANT_STEPS = 6


@dataclass
class WrongStore:
    """The store of the first wrong element, and all that it left in the array."""

    event: Event
    values: Values
    want: Array
    close: Callable[[Array, Array], Array]
    index: tuple[int, ...]  # of that element

    def is_right(self, got: Array) -> bool:
        return bool(self.close(got, self.want).all())


def _replayed(sliced: SlicedElement, last: Event) -> list[Event]:
    """Every write by the cores in the slice, as far as the last; or none, if that is too much."""
    cores = {(event.tape.launch, event.step.core) for event in sliced.found.events}
    found = [
        (tape, position)
        for tape in sorted({tape for tape, _ in cores}, key=lambda tape: tape.serial)
        for position, step in enumerate(tape.steps, tape.forgotten)
        if (tape, step.core) in cores and (tape.serial, position, 0) <= last.time and step.effect.writes
    ]
    arrays = {(array.location, array.size) for tape, _ in cores for array in tape.arrays}
    too_large = len(found) > _MOST_STEPS or sum(size for _, size in arrays) > _MOST_GM_BYTES
    return [] if too_large else [sliced.cache.event(*each) for each in found]


def _statements(sliced: SlicedElement, events: list[Event]) -> Iterator[ReplayedLine]:
    calls: dict[object, list[Event]] = {}
    for event in events:
        for places in dict.fromkeys((event.places[:1], event.places)):  # a helper is wrong, or one call of it
            calls.setdefault((places, event.name, len(event.step.args)), []).append(event)
    last, feeding = events[-1], {each.outer for each in sliced.found.events}
    stores = [each.time for each in events[:-1] if (each.line, each.step.core) == (last.line, last.step.core)]
    for rounds in map(list, dict.fromkeys(map(tuple, calls.values()))):
        if not rounds[0].by_own_code:
            current = [each for each in rounds if not stores or each.time > stores[-1]]
            own = [each for each in rounds if each in feeding] or current  # a line may have passed the element over
            if own:
                yield ReplayedLine(rounds, own, current or own, events[: events.index(rounds[0])][::-1])


def _lengths(statements: list[ReplayedLine]) -> set[int]:
    """The sides of the arrays, and the counts that differ in a line's last round."""
    found: set[int] = set()
    for statement in statements:
        first, last = statement.rounds[0].step, statement.feeding[-1].step
        found.update(side for each in last.operands if isinstance(each.space, GmSpace) for side in each.space.shape)
        found.update(n.get(last.args) for n in numbers_of(last) if n.get(last.args) < n.get(first.args))
    return found


def _solved(replay: TapeReplay, statement: ReplayedLine, store: WrongStore) -> Iterator[TrialChange]:
    """The scalar that makes the worst element right, by the secant method."""
    if (scalar := scalar_of(statement.feeding[-1])) is None or (dtype := scalar[1]).kind != "f":
        return
    worst = int(np.nan_to_num(abs(store.values.numbers - store.want.astype(np.float64))).argmax())
    given = float(as_numbers(*scalar)[0])

    def change(value: float) -> Callable[[TriedCall], TriedCall]:
        return partial(TriedCall._replace, scalar=dtype.to_storage(value))

    before, error_before = given, float(store.values.numbers[worst]) - float(store.want[worst])
    value = given * 1.05 or 0.05
    for _ in range(_SECANT_STEPS):
        if (got := replay.outcome(statement.feeding, change(value))) is None:
            return
        if (error := float(got[worst]) - float(store.want[worst])) in (0, error_before) or not np.isfinite(error):
            break
        before, error_before, value = value, error, value - error * (value - before) / (error - error_before)
    yield TrialChange(0, statement.feeding, change(value), f"the scalar {number(value)} in place of {number(given)}")


def repairs(sliced: SlicedElement, store: WrongStore, briefly: bool) -> Iterator[Clue]:
    """`briefly` tries only the likeliest changes, for when there is a clue already."""
    if not (events := _replayed(sliced, store.event)):
        return
    replay = TapeReplay(events, replace(store.values, space=store.event.writes[0].space))
    if not replay.is_faithful():
        return
    statements = list(_statements(sliced, events))
    around = TrialHints(sliced.lines, store.index, _lengths(statements))
    listed = sorted((each for statement in statements for each in trials(statement, around)), key=lambda t: t.rank)
    fits_anything = len(np.unique(store.want)) < 2  # a single wanted value could be matched by chance

    def in_order() -> Iterator[TrialChange]:
        yield from (each for each in listed if not each.rank)
        yield from (each for one in statements if not fits_anything for each in _solved(replay, one, store))
        yield from (each for each in listed if each.rank)

    mended: dict[object, tuple[Event, str]] = {}
    limit = _BRIEF_WORK if briefly else _MOST_WORK
    for trial in in_order():
        event = trial.rounds[-1]
        if event.line[0] not in mended and (got := replay.outcome(trial.rounds, trial.change)) is not None:
            if store.is_right(got):
                mended[event.line[0]] = (
                    event,
                    trial.text + f" in its {event.name}" * bool(event.library_call and event.name not in trial.text),
                )
                limit = min(limit, replay.work + _BRIEF_WORK)
        if replay.work > limit or len(mended) == _MOST_LINES:
            break
    if mended:
        (event, text), *others = mended.values()
        also = "".join(f"; so does {text} at {sliced.lines(other)}" for other, text in others)
        yield Clue(
            event, f"with {text}, a replay gets this store of {plural(len(store.values), 'element')} right{also}"
        )
