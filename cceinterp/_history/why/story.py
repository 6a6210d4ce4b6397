"""Tells how one element came to be: a row for each value, above those that it was made from.

A line that feeds itself, as in a sum over a loop or a call of a library, is told once. Of an operand's many elements
the one that matters most is followed: the one that was chosen, else one that is not finite, else the largest.
"""

from __future__ import annotations

import textwrap
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import groupby

import numpy as np

from cceinterp._diagnostics.finding import plural
from cceinterp._history.why.events import Event, QueryCache, Values, as_numbers
from cceinterp._history.why.names import Lines, elements, number
from cceinterp._history.why.paths import Path, path_of
from cceinterp._history.why.scalars import scalar_of
from cceinterp._history.why.slices import Visit, merged, visit
from cceinterp._history.why.tape import GmSpace
from cceinterp._history.why.writers import Lineage, Provenance, origins
from cceinterp._memory.dtypes import Array

WIDTH = 120
_MOST_ROWS = 24
_MOST_FOLDED = 1000  # instructions
_MOST_OPERANDS = 4
_MOST_COPIES = 8
_SIDE = 16
_ENDS = {
    Provenance.INPUT: "{}",
    Provenance.UNWRITTEN: "{}, which nothing had written",
    Provenance.CHANGED: "{}, which the host or an unrecorded launch changed after its last recorded write",
    Provenance.FORGOTTEN: "{}, whose earlier history is not kept",
    Provenance.RESET: "{}, as it is when a kernel starts",
}
_ITSELF = {  # of the element that is asked about
    Provenance.INPUT: "no recorded instruction wrote it, so it is as the host left it",
    Provenance.UNWRITTEN: "never written",
    Provenance.CHANGED: "the host or an unrecorded launch changed it after its last recorded write",
    Provenance.FORGOTTEN: "its history is not kept",
    Provenance.RESET: "as it is when a kernel starts",
}


@dataclass
class _Row:
    text: str
    way: str  # the copies that it went through
    below: list[_Row] = field(default_factory=list)

    def lines(self, first: str = "", rest: str = "") -> Iterator[str]:
        if len(whole := first + ", ".join(filter(None, (self.text, self.way)))) <= WIDTH or not self.way:
            yield whole
        else:
            yield f"{first}{self.text},"
            indent = rest + ("|   " if len(self.below) > 1 else "    ")
            yield from textwrap.wrap(self.way, WIDTH, initial_indent=indent, subsequent_indent=indent)
        for n, row in enumerate(self.below, 1):
            marks = ("", "") if len(self.below) == 1 else ("|- ", "|  ") if n < len(self.below) else ("`- ", "   ")
            yield from row.lines(rest + marks[0], rest + marks[1])


@dataclass
class _Folded:
    """The instructions of one line that lead to a value, and what they took from other lines."""

    visits: list[Visit]
    operands: list[list[Values]]  # grouped by role and by the line that wrote them
    whole: bool


def _magnitudes(numbers: Array) -> Array:
    return np.nan_to_num(np.abs(numbers.astype(np.float64)), nan=2e300, posinf=1e300)


def _weights(values: Values, result: Values) -> Array:
    """How much each of an operand's elements matters to `result`."""
    if "V" in (values.dtype.kind, result.dtype.kind):
        return np.zeros(len(values))
    weights = _magnitudes(values.numbers) * (np.isfinite(values.numbers) | ~np.isfinite(result.numbers[0]))
    if values.dtype.size == result.dtype.size:
        weights[(values.data == result.data[0]).all(axis=1)] = np.inf
    return weights


class Story:
    def __init__(self, cache: QueryCache, lines: Lines) -> None:
        self._cache, self._lines = cache, lines
        self._told: set[object] = set()
        self._rows = 0

    def tell(self, value: Values, name: str) -> list[str]:
        with np.errstate(all="ignore"):
            return list(self._row(f"{name} = {number(value.numbers[0])}", value, None).lines())

    def _row(self, head: str, value: Values, parent: Event | None) -> _Row:
        self._rows += 1
        path = path_of(self._cache, value)
        below: list[tuple[str, Values]] = []
        if path.maker is not None:
            text, below = self._made(path.maker, parent)
            parent = path.maker.event
        elif path.origins[0].values.dtype is value.dtype:
            there, source = path.origins[0][:2]
            text = _ITSELF[source] if self._rows == 1 and not path.copies else _ENDS[source].format(elements(there))
        else:
            text = "put together from bytes of different elements"
            below = [self._headed("a byte", each.values.one(0)) for each in path.origins[:_MOST_OPERANDS]]
        row = _Row(f"{head}: {text}", self._through(path, named=self._rows == 1))
        for inner, operand in below:
            if self._rows < _MOST_ROWS:
                row.below.append(self._row(inner, operand, parent))
        return row

    def _through(self, path: Path, named: bool) -> str:
        """Its way from there, in the order in which it went. `named`: the row starts with where it ends."""
        stops: list[Event | str] = []
        made = [path.maker] if path.maker else []
        for each in (*made, *path.copies[::-1]):
            stops += [each.event] * (not made or each.event.line != made[0].event.line)
            stops += [elements(each.values)] * isinstance(each.values.space, GmSpace)
        if named and stops and isinstance(stops[-1], str):
            stops.pop()
        if len(stops) > 2 * _MOST_COPIES:
            stops[_MOST_COPIES:-_MOST_COPIES] = ["..."]
        parts = []
        for is_text, group in groupby(stops, lambda stop: isinstance(stop, str)):
            run = list(group)
            parts += list(map(str, run)) if is_text else [self._lines(s for s in run if isinstance(s, Event))]
        return f"through {', '.join(parts)}" if parts else ""

    def _where(self, event: Event, parent: Event | None, notes: list[str]) -> str:
        if parent is not None and event.tape.launch is not parent.tape.launch:
            notes = [*notes, f"in the earlier launch {event.tape.kernel}[{event.tape.blocks}]", event.step.core]
        elif parent is None or event.step.core != parent.step.core:
            block, _, core = event.step.core.partition(", ")
            notes = [*notes, core if parent and parent.step.core.startswith(f"{block}, ") else event.step.core]
        return f"at {self._lines(event)}" + (f" ({', '.join(notes)})" if notes else "")

    def _made(self, made: Visit, parent: Event | None) -> tuple[str, list[tuple[str, Values]]]:
        event = made.event
        name = event.library_call or event.name
        if made.moved:
            return f"padding by {name} {self._where(event, parent, [])}", []
        if not made.operands:
            what = "a lane that no source feeds" if event.reads else "a constant"
            what = _own_code(event) if event.by_own_code else f"{what}, by {name}"
            return f"{what} {self._where(event, parent, [])}", []
        if (event.tape.launch, event.statement) in self._told:
            return f"{name} {self._where(event, parent, [])}, as above", []
        self._told.add((event.tape.launch, event.statement))
        folded = self._fold(made)
        count = len({each.event for each in folded.visits})
        notes = [f"{'' if folded.whole else 'over '}{plural(count, 'instruction')}"] * (count > 1)
        where = self._where(event, parent, notes)
        operands = [self._chosen(group, made.values) for group in folded.operands[:_MOST_OPERANDS]]
        if event.multiplies_matrices and len(made.operands) > 1:
            total, largest = self._products(folded.visits)
            return f"{_cell('C', *_result_cell(made))}, {total} by {name} {where}", largest + operands
        if event.by_own_code and not event.library_call:
            name = _own_code(event)
        elif event.atomic and not event.by_own_code:
            name = f"atomic {event.atomic[0]} by {name}"
        elif (
            (scalar := scalar_of(event)) is not None
            and event.reads
            and len({each.event.name for each in folded.visits}) == 1
        ):
            name = f"{name} with {number(as_numbers(*scalar)[0])}"
        return f"{name} {where}", operands

    def _fold(self, first: Visit) -> _Folded:
        visits, groups = [first], dict[object, list[Values]]()
        seen: set[object] = set()
        whole, cube = True, first.event.multiplies_matrices
        for made in visits:  # which grows
            for operand in made.operands:
                if cube and _is_factor(operand):
                    continue
                for origin in origins(self._cache, operand):
                    event = origin.event
                    if event is None or not _one_call(event, first.event) or event.multiplies_matrices != cube:
                        groups.setdefault(_group(origin), []).append(origin.values)
                    elif len(visits) >= _MOST_FOLDED:
                        whole = False
                    elif (key := (event, origin.values.addresses.tobytes())) not in seen:
                        seen.add(key)
                        visits.append(visit(event, origin.write, origin.values))
        return _Folded(visits, list(groups.values()), whole)

    def _chosen(self, group: list[Values], result: Values) -> tuple[str, Values]:
        weights = [_weights(each, result) for each in group]
        best = max(range(len(group)), key=lambda n: weights[n].max())
        value, count = group[best].one(int(weights[best].argmax())), sum(map(len, group))
        if value.guess and value.reader:
            loaded = number(value.numbers[0]) + f" (1 of {count:,})" * (count > 1)
            return f"{value.role} {value.guess} {loaded}, loaded at {self._lines(value.reader)}", value
        return self._headed(value.role + f" (1 of {count:,})" * (count > 1), value)

    def _headed(self, role: str, value: Values) -> tuple[str, Values]:
        return f"{role} = {number(value.numbers[0])}", value

    def _products(self, visits: list[Visit]) -> tuple[str, list[tuple[str, Values]]]:
        """How many there are, and the factors of the largest."""
        count, best, factors = 0, -1.0, []
        for made in visits:
            left, right, *more = (each for each in made.operands if _is_factor(each))
            count += made.event.step.plan.operands["k"]
            weights = _magnitudes(
                left.numbers * right.numbers.astype(float) if len(left) == len(right) else np.zeros(1)
            )
            if weights.max() > best:
                best, k, (m, n) = weights.max(), int(weights.argmax()), _result_cell(made)
                c0 = 2 * _SIDE // left.dtype.size
                factors = [(_cell("A", m, k, _SIDE, c0), left.one(k)), (_cell("B", k, n, c0, _SIDE), right.one(k))]
                factors += [(each.role, each.one(0)) for each in more]
        return f"the sum of {plural(count, 'product')}", [self._headed(*factor) for factor in factors]


def _one_call(one: Event, other: Event) -> bool:
    return one.line == other.line and one.library_call == other.library_call


def _own_code(event: Event) -> str:
    who = "SIMT threads" if event.by_threads else "the kernel's own code"
    return f"{'updated' if event.reads else 'stored'} by {who}"


def _group(origin: Lineage) -> object:
    values = origin.values
    return values.role, values.guess, origin.event.line if origin.event else (origin.source, values.space)


def _is_factor(operand: Values) -> bool:
    """Whether a mad multiplies by it, and does not just add to it."""
    return operand.space.label not in ("L0C", "BT")


def _result_cell(made: Visit) -> tuple[int, int]:
    target = made.event.writes[made.write]
    flat = made.event.cache.locate(target, made.values.addresses[:1])[0][0]
    strip, row, column = map(int, np.unravel_index(flat, target.region.shape))
    return row, strip * _SIDE + column


def _cell(matrix: str, row: int, column: int, height: int = _SIDE, width: int = _SIDE) -> str:
    """An element of a mad's operand, with its fractal unless that is the first."""
    fractal = row // height, column // width
    return f"{matrix}[{row}, {column}]" + (f" in fractal {fractal}" if any(fractal) else "")


def inputs(leaves: list[Lineage], lines: Lines) -> list[str]:
    """The elements of the host's arrays that a slice takes in, by the line that reads them."""
    read: dict[object, list[Values]] = {}
    for values, source, *_ in leaves:
        if source is Provenance.INPUT and values.reader is not None:
            assert isinstance(values.space, GmSpace)
            read.setdefault((values.space.location, values.reader.line, values.dtype), []).append(values)
    whole = sorted(map(merged, read.values()), key=lambda values: values.reader.time if values.reader else ())
    rows = [f"{elements(values)} at {lines(values.reader or ())}" for values in whole]
    return rows if len(rows) <= _MOST_COPIES else [*rows[:_MOST_COPIES], f"and {len(rows) - _MOST_COPIES} more"]
