"""Puts the patterns, the map and the history together."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from cceinterp._diagnostics.finding import Fault, plural
from cceinterp._history.why.clues import SlicedElement, clues
from cceinterp._history.why.events import QueryCache, Values
from cceinterp._history.why.explanation import explain, sliced_element, wrapped
from cceinterp._history.why.names import elements, number, subscripts
from cceinterp._history.why.tape import TAPES
from cceinterp._host.api import written
from cceinterp._host.why import HOW_TO_RECORD, recorded
from cceinterp._memory.dtypes import Array, DType, as_dtype
from cceinterp._memory.host_arrays import bytes_at
from cceinterp._mismatch import numbers, places, shares
from cceinterp._mismatch.comparison import Comparison, as_numpy_numbers
from cceinterp._mismatch.trials import WrongStore, repairs

_MOST_SHARED = 1 << 22  # elements whose stores are all looked up


def _element_type(array: Array) -> DType | None:
    try:
        return as_dtype(array.dtype)
    except Fault:
        return None


def _headline(compared: Comparison) -> Iterator[str]:
    (got, want), flat, wrong = compared.pairs, compared.flat, compared.wrong

    def pair(n: int) -> str:
        given, wanted = compared.got.flat[flat[n]], compared.want.flat[flat[n]]
        digits = (str(given), str(wanted)) if number(given) == number(wanted) else (number(given), number(wanted))
        return f"{subscripts('got', flat[n : n + 1], wrong.shape)} is {digits[0]}, not {digits[1]}"

    where = "" if len(flat) == 1 else places.extent(wrong)
    tolerance = f"rtol={compared.rtol:g}, atol={compared.atol:g}"
    yield f"{len(flat):,} of {plural(wrong.size, 'element')} differ ({tolerance}){where}"
    worst = int(np.nan_to_num(abs(got - want), nan=np.inf).argmax())
    yield f"first: {pair(0)}" + f"; worst: {pair(worst)}" * bool(worst)


def _patterns(compared: Comparison, unwritten: Array, rounding: str) -> list[str]:
    if rounding:
        return [rounding]
    if count := int(np.count_nonzero(unwritten.reshape(-1)[compared.flat])):
        what = "never written" if count == len(compared.flat) else f"{count:,} of them were never written"
    else:
        what = numbers.pattern(compared)
    return [*filter(None, [what]), *places.patterns(compared.wrong)]


def _summary(compared: Comparison, patterns: list[str]) -> list[str]:
    texts = [*_headline(compared), *(f"pattern: {each}" for each in patterns)]
    return [line for text in texts for line in wrapped(text)] + places.picture(compared.wrong) * (compared.got.size > 1)


def _types(sliced: SlicedElement) -> set[DType]:
    return {sliced.root.dtype, *(each.values.dtype for parts in sliced.found.reads for each in parts)}


def _with_history(compared: Comparison, cache: QueryCache, first: Values) -> list[str]:
    sliced, array, at = sliced_element(cache, first), compared.array, int(compared.flat[0])
    rounding = numbers.rounding(compared, _types(sliced))
    start = 0 if array.size <= _MOST_SHARED else max(at - _MOST_SHARED // 2, 0)
    near = np.arange(start, min(start + _MOST_SHARED, array.size))
    everything = recorded(array, near)
    assert everything is not None
    stores = shares.LastStores.of(cache, everything)
    if array.size > _MOST_SHARED:
        patterns = _patterns(compared, ~written(array), rounding)
    else:
        patterns = _patterns(compared, stores.unwritten, rounding)
        patterns += [] if rounding else shares.patterns(stores, compared.wrong, sliced.lines)
    found = [] if rounding else clues(sliced)
    if stores.unwritten[at - start]:
        found[:0] = shares.nearest_store(stores, at - start, start, array.shape)
    elif not rounding and (store := stores.numbers[at - start]) >= 0:
        own = np.flatnonzero(stores.numbers == store)
        index = tuple(map(int, np.unravel_index(at, array.shape)))
        wrong = WrongStore(stores.stores[store], everything[own], compared.want.flat[near[own]], compared.close, index)
        found[:0] = repairs(sliced, wrong, briefly=bool(found))
    return [*_summary(compared, patterns), "", explain(sliced, elements(first), found).text]


def _original(compared: Comparison) -> Comparison:
    """If `got` is a copy of a recorded output, as after `.astype` or `.float()`, the same for that output."""
    got = compared.got
    for _, space in sorted(TAPES.outputs, key=lambda each: -each.tape.serial):
        owner = space.owner and space.owner()
        if owner is not None and space.size == got.size * space.dtype.size and space.dtype.kind != "V":
            array = bytes_at(space.location, space.size, owner).view(space.dtype.dtype).reshape(got.shape)
            if np.array_equal(as_numpy_numbers(array), got, equal_nan=True):
                return replace(compared, array=array)
    return compared


def describe(compared: Comparison) -> str:
    if not (_element_type(compared.array) and recorded(compared.array, compared.flat[:1])):
        compared = _original(compared)
    dtype = _element_type(compared.array)
    with np.errstate(all="ignore"):
        if dtype and (first := recorded(compared.array, compared.flat[:1])):
            with QueryCache() as cache:
                return "\n".join(_with_history(compared, cache, first))
        unwritten = ~written(compared.array) if dtype else np.zeros(compared.array.shape, bool)
        patterns = _patterns(compared, unwritten, numbers.rounding(compared, [dtype] if dtype else []))
        advice = f"No recorded launch wrote `got`. To see which lines made its first wrong element, {HOW_TO_RECORD}."
        return "\n".join([*_summary(compared, patterns), *wrapped(advice)])
