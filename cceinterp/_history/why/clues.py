"""What stands out in a slice: steps that are legal, but seldom meant.

A clue states a fact of the run. It is no finding, since a right kernel can have the same in it, and a wrong one none.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from cceinterp._diagnostics.finding import listing, plural
from cceinterp._history.why.events import Event, QueryCache, Values, as_numbers, element_type
from cceinterp._history.why.names import Lines, elements, number
from cceinterp._history.why.paths import path_of
from cceinterp._history.why.scalars import scalar_of
from cceinterp._history.why.slices import Slice, Visit, merged
from cceinterp._history.why.tape import REGISTERS, GmSpace, TapeOperand
from cceinterp._history.why.writers import Provenance, covers, index_of, origins
from cceinterp._memory.dtypes import Array, DType, half

_ROUNDS = 3  # the rounds of a loop that are searched, for the clues that are costly to find
_MOST_READS = 64  # by one line of what one line wrote
_HALF_MAX = 65504


class Clue(NamedTuple):
    event: Event
    text: str


class SlicedElement(NamedTuple):
    """The element that is asked about, and all that it depends on."""

    cache: QueryCache
    root: Values
    found: Slice
    lines: Lines


def _unwritten(sliced: SlicedElement) -> Iterator[Clue]:
    for values, source, *_ in sliced.found.leaves:
        if source is Provenance.UNWRITTEN and values.reader is not None:
            yield Clue(values.reader, f"it reads {elements(values)}, which nothing had written")


def _odd_inputs(sliced: SlicedElement) -> Iterator[Clue]:
    if not _has(_not_finite, sliced.root):
        return
    for test in (np.isnan, np.isinf):
        odd = [
            values[test(values.numbers)]
            for values, source, *_ in sliced.found.leaves
            if source is Provenance.INPUT and values.reader and _has(test, values)
        ]
        if odd:
            values = merged([each for each in odd if each.space is odd[0].space and each.dtype is odd[0].dtype])
            assert values.reader is not None
            by_mad = values.user is not None and values.user.multiplies_matrices
            text = f"it loads {elements(values)}, where the array holds {number(values.numbers[0])}"
            yield Clue(values.reader, text + "; even times 0, that gives nan" * by_mad)
            return


def _not_finite(numbers: Array) -> Array:
    return ~np.isfinite(numbers)


def _has(test: Callable[[Array], Array], values: Values) -> bool:
    return values.dtype.kind == "f" and bool(test(values.numbers).any())


def _operands_text(made: Visit) -> str:
    texts = [f"{each.role} = {number(each.numbers[0])}" for each in made.operands if len(each) == 1 and not each.guess]
    if (scalar := scalar_of(made.event)) is not None:
        texts.append(f"the scalar {number(as_numbers(*scalar)[0])}")
    return f" from {listing(texts)}" if texts else ""


def _alone(made: Visit, chosen: Array) -> Visit:
    """The part of a visit that made the first of the chosen elements."""
    value = made.values.one(int(chosen.argmax()))
    return made._replace(values=value, operands=made.event.operands(made.write, value))


def _out_of_range(sliced: SlicedElement) -> Iterator[Clue]:
    """The earliest only: what follows from an infinity is no news."""
    for made in reversed(sliced.found.visits):
        if made.moved or made.event.by_own_code or not made.event.reads or not _as_written(made):
            continue
        dtype, results = made.values.dtype, made.values.numbers
        tests: list[Callable[[Array], Array]] = [np.isnan, _not_finite] if dtype.kind == "f" else []
        tests += [lambda numbers: abs(numbers) == _HALF_MAX] * (dtype is half)
        for test in (test for test in tests if test(results).any()):
            one = _alone(made, test(results))
            scalar = scalar_of(made.event)
            if any(one.values.data.tobytes() in map(bytes, each.data) for each in one.operands):  # only passed on
                continue
            if not any(_has(test, each) for each in one.operands) and not (scalar and test(as_numbers(*scalar))[0]):
                limit = ", the largest half," * bool(np.isfinite(one.values.numbers[0]))
                yield Clue(made.event, f"it makes {number(one.values.numbers[0])}{limit}{_operands_text(one)}")
                return
        if dtype.kind in "iu" and len(made.operands) == 1 and made.event.name.startswith("vconv"):
            limits, given = np.iinfo(dtype.storage), made.operands[0].numbers.astype(np.float64)
            if (beyond := given[(given < limits.min - 1) | (given > limits.max + 1)]).size:
                yield Clue(made.event, f"it converts {number(beyond[0])}, which does not fit {dtype}")
                return


def _written_type(made: Visit) -> DType:
    atomic = made.event.atomic
    return atomic[1] if atomic else element_type(made.event.writes[made.write].region)


def _as_written(made: Visit) -> bool:
    return _written_type(made) is made.values.dtype


def _confused(one: DType, other: DType) -> bool:
    """Unsigned types stand for raw bits."""
    return one is not other and one.kind in "fi" and other.kind in "fi"


def _retyped(sliced: SlicedElement) -> Iterator[Clue]:
    def taken(values: Values) -> str:
        asker = "the host" if isinstance(sliced.root.space, GmSpace) else "this question"
        user = sliced.lines(values.user) if values.user else asker
        return f"{user} takes the same bytes as {values.dtype}"

    for made in sliced.found.visits:
        user, written = made.values.user, _written_type(made)
        if not made.moved and made.operands and _confused(written, made.values.dtype):
            if user is None or user.line != made.event.line:
                text = f"it writes {written}, and {taken(made.values)}"
                if written.size == made.values.dtype.size:
                    meant, seen = as_numbers(made.values.data, written)[0], made.values.numbers[0]
                    text += f": {number(meant)} becomes {number(seen)}"
                yield Clue(made.event, text)
    for values, source, *_ in sliced.found.leaves:
        space = values.space
        if source is Provenance.INPUT and values.reader and isinstance(space, GmSpace):
            if _confused(space.dtype, values.dtype):
                yield Clue(values.reader, f"it loads {space.label}, an array of {space.dtype}, and {taken(values)}")


def _end(operand: TapeOperand) -> int:
    return operand.start + operand.region.footprint.span


def _left_over(sliced: SlicedElement) -> Iterator[Clue]:
    """An operand starts with what one instruction wrote, and goes on past its end into older data."""
    counts: Counter[object] = Counter()
    for values, source, older, n in (origin for parts in sliced.found.reads for origin in parts):
        reader, key = values.reader, (values.reader and values.reader.statement, older and older.statement)
        counts[key] += 1
        if (
            reader is None
            or isinstance(values.space, GmSpace)
            or values.space.label == REGISTERS
            or counts[key] > _MOST_READS
        ):
            continue
        if not (older.reads if older else source is Provenance.UNWRITTEN):  # what a fill leaves is padding
            continue
        read = next(each for each in reader.reads if each.space is values.space and covers(each, values.addresses)[0])
        first = replace(values.one(0), addresses=np.array([read.start]))
        _, _, newer, m = origins(sliced.cache, first)[0]
        if newer is None or not newer.reads or (written := newer.writes[m]).start != read.start:
            continue
        if older is None or (older.time < newer.time and older.writes[n].start == read.start):
            accumulates = older and older.line == newer.line and newer.updated is not None
            if not (accumulates or (newer.library_call and newer.line == reader.line)):
                rest = "is unwritten" if older is None else f"is left from {sliced.lines(older)}"
                rest = "is left from an earlier round" if older and older.line == newer.line else rest
                sizes = (each.region.footprint.size // values.dtype.size for each in (written, read))
                text = "it writes {:,} elements, and {reader} takes in {:,}".format(*sizes, reader=sliced.lines(reader))
                yield Clue(newer, f"{text}; {elements(values)} {rest}")


def _past_a_row(sliced: SlicedElement) -> Iterator[Clue]:
    """What is taken from an array runs over the end of one row, and stops inside the next."""
    taken: dict[object, list[Values]] = {}
    for values, source, *_ in sliced.found.leaves:
        if source is Provenance.INPUT:
            taken.setdefault((values.space, values.dtype), []).append(values)
    for parts in taken.values():
        space, whole = parts[0].space, merged(parts)
        if not isinstance(space, GmSpace) or space.dtype is not whole.dtype or sliced.found.cut or sliced.found.guessed:
            continue
        flat, row = (whole.addresses - space.location) // whole.dtype.size, space.shape[-1]
        if flat[-1] - flat[0] == len(flat) - 1 and flat[-1] // row == flat[0] // row + 1 and (flat[-1] + 1) % row:
            beyond = whole[flat // row == flat[-1] // row]
            part = next(each for each in parts if beyond.addresses[-1] in each.addresses)
            users = {each.user.statement for each in parts if each.user and whole.addresses[0] in each.addresses}
            if part.user and part.reader and part.user.statement in users:
                blamed = part.reader if flat[0] % row else part.user  # a row that starts right was loaded right
                yield Clue(blamed, f"it takes in {elements(beyond)}, past the end of the row before")


def _some_rounds(visits: list[Visit]) -> Iterator[Visit]:
    counts: dict[object, int] = {}
    for made in visits:
        counts[made.event.statement] = count = counts.get(made.event.statement, 0) + 1
        if count <= _ROUNDS:
            yield made


def _overwritten(sliced: SlicedElement) -> Iterator[Clue]:
    """A result is lost before anything has read it."""
    for event, write, values, *_ in _some_rounds(sliced.found.visits):
        target, tape = event.writes[write], event.tape
        if (
            not event.reads
            or event.tape.inside
            or (target.region.place.buffer is not None and target.region.place.buffer.state)
        ):
            continue
        before = replace(values, tape=tape, before=event.position)
        for lost, _, earlier, n in origins(sliced.cache, before, checked=False):
            if earlier is None or earlier.tape is not tape or not earlier.reads:
                continue
            if event.library_call and earlier.line == event.line and not isinstance(values.space, GmSpace):
                continue
            edges = np.array([earlier.writes[n].start, _end(earlier.writes[n]) - lost.dtype.size])
            whole = lost if isinstance(lost.space, GmSpace) else replace(lost, addresses=edges)
            reads = index_of(tape).meeting(whole, False, earlier.position + 1, event.position + 1)
            operands = (tape.steps[position - tape.forgotten].operands[m] for position, m in reads)
            if not (any(covers(each, lost.addresses).any() for each in operands) if whole is lost else reads):
                by = "an earlier round of this line" if earlier.line == event.line else sliced.lines(earlier)
                by = f"{sliced.lines(earlier)} on {earlier.step.core}" if earlier.step.core != event.step.core else by
                yield Clue(event, f"it overwrites {elements(lost)}, which {by} had written and nothing had read")


def _unmasked(sliced: SlicedElement) -> Iterator[Clue]:
    """A mad multiplies some computed values by padding, which hides them there; but they also count elsewhere."""
    for made in _some_rounds(sliced.found.visits):
        if not made.event.multiplies_matrices or len(made.values) > 1 or len(made.operands) < 2:
            continue
        for padded, other in (made.operands[:2], made.operands[1::-1]):
            if len(padded) != len(other) or not (hidden := (padded.numbers == 0) & (other.numbers != 0)).any():
                continue
            last = int(np.flatnonzero(hidden)[-1])
            filler = path_of(sliced.cache, padded.one(last)).maker
            chain = [] if filler is None or filler.operands else list(_lane_by_lane(sliced.cache, other.one(last)))
            readers = (reader for each in chain for reader in _readers(sliced.found, each))
            stray = next((r for r in readers if r.step.pipe == "PIPE_V" and all(r is not c.event for c in chain)), None)
            if filler is not None and stray is not None:
                count, product = plural(int(hidden.sum()), "value"), sliced.lines(made.event)
                text = f"it makes {count} that {product} multiplies by the zeros of {sliced.lines(filler.event)}, "
                text += f"but that {sliced.lines(stray)} still takes in"
                yield Clue(chain[-1].event, text)


def _lane_by_lane(cache: QueryCache, value: Values) -> Iterator[Visit]:
    """The vector instructions that made an element from one other, by their first operands."""
    while (made := path_of(cache, value).maker) and made.event.step.pipe == "PIPE_V" and made.operands:
        if len(value := made.operands[0]) != 1:
            return
        yield made


def _readers(found: Slice, made: Visit) -> Iterator[Event]:
    for parts in found.reads:
        for values, _, event, _ in parts:
            if event is made.event and values.reader and made.values.addresses[0] in values.addresses:
                yield values.reader


_SEARCHES = (_unwritten, _odd_inputs, _retyped, _out_of_range, _left_over, _overwritten, _past_a_row, _unmasked)


def clues(sliced: SlicedElement) -> list[Clue]:
    """The first of each kind."""
    with np.errstate(all="ignore"):
        return [clue for search in _SEARCHES if (clue := next(search(sliced), None))]
