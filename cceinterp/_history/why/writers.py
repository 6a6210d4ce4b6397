"""Finds the last write to some elements: in their own launch, and for GM in those before it."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from enum import Enum, auto
from typing import NamedTuple

import numpy as np

from cceinterp._history.why.events import Event, QueryCache, Values, is_own_code
from cceinterp._history.why.functions import opened
from cceinterp._history.why.tape import REGISTERS, GmSpace, Space, Tape, TapeOperand, Written, meeting
from cceinterp._machine.functions.footprints import FunctionEffect
from cceinterp._memory.dtypes import Array
from cceinterp._memory.host_arrays import poisoned


class Provenance(Enum):
    INSTRUCTION = auto()
    INPUT = auto()  # the host put it there
    UNWRITTEN = auto()
    CHANGED = auto()  # by something that was not recorded, after a recorded write
    FORGOTTEN = auto()
    RESET = auto()  # a register's first value


class Lineage(NamedTuple):
    values: Values
    source: Provenance
    event: Event | None = None
    write: int = 0


class Index:
    """The accesses of a tape in order, by memory. None stands for all of GM."""

    def __init__(self, tape: Tape) -> None:
        self.end = tape.end
        rows: dict[tuple[Space | None, bool], list[tuple[int, int, int, int]]] = defaultdict(list)
        self.loads: dict[str, list[int]] = defaultdict(list)  # by core: its scalar loads, and the uses of a scalar
        for position, step in enumerate(tape.steps, tape.forgotten):
            for n, (space, region, start) in enumerate(step.operands):
                key = None if type(space) is GmSpace else space, n >= len(step.values)
                rows[key].append((position, n, start, start + region.end - region.start))
            if is_own_code(step) or step.scalar is not None:
                self.loads[step.core].append(position)
        self._rows = {key: np.array(found, np.int64).T.copy() for key, found in rows.items()}

    def meeting(self, values: Values, writes: bool, since: int, before: int) -> list[list[int]]:
        """The position and the operand of each access whose span meets that of `values`, latest first."""
        if (rows := self._rows.get((None if isinstance(values.space, GmSpace) else values.space, writes))) is None:
            return []
        rows = rows[:, slice(*np.searchsorted(rows[0], (since, before)))]
        met = (rows[2] < values.addresses.max() + values.dtype.size) & (rows[3] > values.addresses.min())
        return rows[:2, met].T[::-1].tolist()


def index_of(tape: Tape) -> Index:
    if tape.index is None or tape.index.end != tape.end:
        tape.index = Index(tape)
    return tape.index


def covers(operand: TapeOperand, addresses: Array) -> Array:
    footprint, offsets = operand.region.footprint, addresses - operand.start
    if footprint.dense:
        return (offsets >= 0) & (offsets < footprint.size)
    run = np.searchsorted(footprint.starts, offsets, side="right") - 1
    return (run >= 0) & (offsets < footprint.ends[run])


def _tapes(values: Values) -> Iterator[tuple[Tape, int]]:
    """Where a write to them may be, latest first, each with the position to look back from."""
    yield values.tape, values.before
    if values.tape.inside:
        yield values.tape.inside
    if isinstance(values.space, GmSpace):
        span = int(values.addresses.min()), int(values.addresses.max()) + values.dtype.size
        waiting: set[Written] = set(meeting(values.space.earlier, *span))
        while waiting:
            tape = max((each.tape for each in waiting), key=lambda tape: tape.serial)
            yield tape, tape.end
            taken = {each for each in waiting if each.tape is tape}
            waiting = waiting - taken | {older for each in taken for older in meeting(each.array.earlier, *span)}


def _writes(cache: QueryCache, values: Values, tape: Tape, before: int) -> Iterator[tuple[Tape, int, int]]:
    """Those that may meet `values`, latest first, as positions and operands. A vector function gives its own."""
    last = None
    for position, n in index_of(tape).meeting(values, True, 0, before):
        step = tape.steps[position - tape.forgotten]
        if not isinstance(step.effect, FunctionEffect) or step.operands[n].region.place.space != "ubuf":
            yield tape, position, n
        elif position != last:
            last = position
            if (function := cache.functions.get((tape, position))) is None:
                function = cache.functions[tape, position] = opened(tape, position, values.space)
            yield from _writes(cache, values, function, function.end)


def last_writers(cache: QueryCache, values: Values, addresses: Array) -> tuple[list[tuple[Event, int]], Array, bool]:
    """Of some bytes of `values`: their writes, that of each byte or -1, and whether some may be forgotten."""
    order = addresses.argsort(kind="stable")
    ascending, left = addresses[order], addresses.size
    numbers = np.full(addresses.size, -1)
    writers: list[tuple[Event, int]] = []
    lost = False
    for tape, before in _tapes(values):
        for holder, position, n in _writes(cache, values, tape, before):
            step = holder.steps[position - holder.forgotten]
            operand = step.operands[n]
            span = slice(*ascending.searchsorted((operand.start, operand.start + operand.region.footprint.span)))
            if (found := covers(operand, ascending[span]) & (numbers[span] < 0)).any():
                numbers[span][found] = len(writers)
                writers.append((cache.event(holder, position), n - len(step.values)))
                if not (left := left - int(found.sum())):
                    break
        if not left or (lost := _may_have_lost(tape, values.space)):
            break
    numbers[order] = numbers.copy()
    return writers, numbers, lost


def origins(cache: QueryCache, values: Values, checked: bool = True) -> list[Lineage]:
    """Divides `values` by what last wrote them. An element whose bytes have several writers comes back as bytes.

    GM can change with no record of it, so its data is `checked` against what the writer stored.
    """
    writers, by_byte, lost = last_writers(cache, values, values.byte_addresses.ravel())
    by_byte = by_byte.reshape(len(values), -1)
    mixed = (by_byte != by_byte[:, :1]).any(axis=1)
    result = origins(cache, values[mixed].as_bytes(), checked) if mixed.any() else []
    whole = np.flatnonzero(~mixed)
    whole = whole[by_byte[whole, 0].argsort(kind="stable")]
    present, starts = np.unique(by_byte[whole, 0], return_index=True)
    for number, chosen in zip(present, np.split(whole, starts[1:]), strict=False):
        part = values[chosen]
        if number < 0:
            result += _without_writer(part, lost)
        elif checked and isinstance(part.space, GmSpace):
            result += _checked(part, *writers[number])
        else:
            result.append(Lineage(part, Provenance.INSTRUCTION, *writers[number]))
    return [origin for origin in result if len(origin.values)]


def _may_have_lost(tape: Tape, space: Space) -> bool:
    if space.label == REGISTERS:
        return False
    return not tape.complete or (tape.forgotten > 0 and (not isinstance(space, GmSpace) or _writes_to(tape, space)))


def _writes_to(tape: Tape, space: GmSpace) -> bool:
    return any(a.location < space.location + space.size and space.location < a.location + a.size for a in tape.outputs)


def _checked(values: Values, event: Event, write: int) -> list[Lineage]:
    same = (event.wrote(write, values) == values.data).all(axis=1)
    there = replace(values, space=event.writes[write].space) if event.tape is not values.tape else values
    return [Lineage(there[same], Provenance.INSTRUCTION, event, write), Lineage(values[~same], Provenance.CHANGED)]


def _without_writer(values: Values, lost: bool) -> list[Lineage]:
    space = values.space
    if lost:
        return [Lineage(values, Provenance.FORGOTTEN)]
    if not isinstance(space, GmSpace):
        return [Lineage(values, Provenance.RESET if space.zeroed else Provenance.UNWRITTEN)]
    poison = (poisoned(2)[(values.byte_addresses - space.location) % 2] == values.data).all(axis=1) & space.blank
    if values.dtype.size == 1:  # one byte equals the pattern by chance
        poison &= poison.all()
    return [Lineage(values[poison], Provenance.UNWRITTEN), Lineage(values[~poison], Provenance.INPUT)]
