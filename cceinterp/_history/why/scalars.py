"""Guesses which load a scalar came from.

The kernel's own code runs between a load and the use of a scalar, and is not recorded. So a scalar is only matched by
value with what its core has lately loaded, and whatever follows from that is told as a guess.
"""

from __future__ import annotations

from bisect import bisect_left
from collections.abc import Callable, Iterator
from dataclasses import replace

import numpy as np

from cceinterp._history.why.events import Event, Values, as_numbers, bytes_of, element_type
from cceinterp._history.why.tape import GmSpace
from cceinterp._history.why.writers import index_of
from cceinterp._memory.dtypes import Array, DType, as_dtype

EQUAL, UNMATCHED = "equals", "may be computed from"
_RELATIONS: dict[str, Callable[[Array], Array]] = {
    EQUAL: lambda x: x,
    "is minus": np.negative,
    "is 1 over": np.reciprocal,
    "is the root of": np.sqrt,
    "is 1 over the root of": lambda x: 1 / np.sqrt(x),
}
_LOOKED_BACK = 128  # loads, and uses of a scalar
_MOST_UNMATCHED = 16  # loads


def scalar_of(event: Event) -> tuple[Array, DType] | None:
    """Its scalar operand, as a row of bytes."""
    scalar = event.step.scalar
    if not isinstance(scalar, np.generic):
        return None
    typed = (element_type(each.region) for each in event.step.operands)
    return bytes_of(np.array(scalar)), next((t for t in typed if t.storage == scalar.dtype), as_dtype(scalar.dtype))


def _earlier_loads(event: Event, dtype: DType) -> Iterator[tuple[Values, bool]]:
    """Latest first, each with whether no other scalar has been used since."""
    scalar, fresh = event.step.scalar, True
    tape, before = event.tape.inside or (event.tape, event.position)
    loads_first = event.by_threads  # the loads of a SIMT function are committed ahead of all its stores
    positions = index_of(tape).loads[event.step.core]
    end = bisect_left(positions, before)
    for position in reversed(positions[max(end - _LOOKED_BACK, 0) : end]):
        load = event.cache.event(tape, position)
        if load.step.number > event.step.number:  # issued while this one was queued
            continue
        if load.writes or not load.reads:
            fresh &= bool(loads_first and load.by_threads) or (
                isinstance(load.step.scalar, np.generic) and load.step.scalar == scalar
            )
            continue
        loads_first = False
        region = load.reads[0].region
        every = np.arange(load.step.values[0].size)
        in_register = region.place.buffer is not None and region.place.buffer.state  # a number, in its low bits
        yield (load.read(0, every, dtype).one(0) if in_register else load.read(0, every, element_type(region))), fresh


def _matches(wanted: Array, dtype: DType, loaded: Values, relation: str) -> Array:
    """For each wanted number the element of `loaded` that gives it, or -1."""
    with np.errstate(all="ignore"):
        given = _RELATIONS[relation](loaded.numbers.astype(np.float64))
        rounding = np.finfo(dtype.storage).eps if dtype.storage.kind == "f" else 2**-8 * (dtype.kind == "f")
        tolerance = 0 if relation == EQUAL and dtype is loaded.dtype else 2 * rounding
        order = given.argsort(kind="stable")
        least = np.where(np.isfinite(wanted), wanted - tolerance * abs(wanted), wanted)
        nearest = order[np.minimum(given[order].searchsorted(least), len(order) - 1)]
        return np.where(np.isclose(given[nearest], wanted, tolerance, 0, equal_nan=True), nearest, -1)


def guesses(event: Event, write: int, values: Values) -> list[Values]:
    """The loads behind the scalar with which an instruction made `values`, or which the scalar unit stored there."""
    if (scalar := scalar_of(event)) is not None:
        (data, dtype), stored = scalar, None
    elif event.by_own_code and not event.reads and not event.tape.inside:  # the stores of a loop, or of threads
        stored = np.unique(event.cache.locate(event.writes[write], values.byte_addresses)[0])
        data, dtype = event.results[write][stored], element_type(event.writes[write].region)
    else:
        return []
    wanted, found = as_numbers(data, dtype).astype(np.float64), []
    loads = list(_earlier_loads(event, dtype))
    for relation in _RELATIONS if dtype.kind == "f" and not event.by_threads else (EQUAL,):
        for loaded, fresh in loads:
            if not wanted.size or not (_is_data(loaded, dtype) or (fresh and event.by_own_code)):
                continue
            chosen = _matches(wanted, dtype, loaded, relation)
            if not fresh:  # so common a number proves nothing
                chosen[np.isin(wanted, (0, 1, -1, np.inf, -np.inf))] = -1
            if (chosen >= 0).any():
                found.append(replace(loaded[np.unique(chosen[chosen >= 0])], guess=relation))
                wanted, stored = wanted[chosen < 0], stored if stored is None else stored[chosen < 0]
    if wanted.size:
        for loaded in [each for each, fresh in loads if fresh and _is_data(each, dtype)][:_MOST_UNMATCHED]:
            in_step = stored is not None and len(loaded) == len(event.results[write])
            found.append(replace(loaded[stored] if in_step else loaded, guess=UNMATCHED))
    return [replace(each, role="it" if event.by_own_code else "the scalar") for each in found]


def _is_data(loaded: Values, dtype: DType) -> bool:
    """Integers from GM mostly give addresses and counts."""
    return loaded.dtype.kind == "f" or (dtype.kind != "f" and (dtype is loaded.dtype or _on_chip(loaded)))


def _on_chip(values: Values) -> bool:
    return not isinstance(values.space, GmSpace)
