"""Patterns in what the wrong elements hold: the right values in other places, or the right ones changed alike."""

from __future__ import annotations

from collections.abc import Iterable, Iterator

import numpy as np

from cceinterp import layouts
from cceinterp._diagnostics.finding import plural
from cceinterp._history.why.names import number, subscripts
from cceinterp._memory.dtypes import Array, DType
from cceinterp._mismatch.comparison import Comparison

_SIDE = 16
_MOST_SHIFTS = 32  # how many shifts are tried
_ENOUGH = 4  # distinct values, for a pattern to be more than chance
_ROUNDINGS = 4
_SPACING = {  # the distance between the numbers next to 1, for each type
    "float32": 2**-23,
    "half": 2**-10,
    "bfloat16": 2**-7,
    "float8_e4m3fn": 2**-3,
    "hifloat8": 2**-3,
    "float8_e5m2": 2**-2,
}


def rounding(compared: Comparison, types: Iterable[DType]) -> str:
    """`types` are those that the first wrong element has passed through."""
    got, want = compared.pairs
    name = max((each.name for each in types if each.name in _SPACING), key=_SPACING.__getitem__, default=None)
    if name is None or not (np.isfinite(got).all() and np.isfinite(want).all()):
        return ""
    # A sum that cancels keeps the error of its terms, for which the typical magnitude stands.
    finite = compared.want[np.isfinite(compared.want)].astype(np.float64)
    typical, bound = np.sqrt(np.mean(finite**2)), _ROUNDINGS * _SPACING[name]
    if (abs(got - want) > bound * (abs(want) + typical)).any():
        return ""
    advice = f"rtol={bound * 1.05:.2g}, atol={bound * typical * 1.05:.2g} would pass"
    return f"all within rounding of {name}, the narrowest type on the way; {advice}"


def _rearranged(compared: Comparison) -> Iterator[tuple[str, Array]]:
    want = compared.want
    if want.ndim < 2:
        return
    yield "a transposition: it holds the transpose of what is wanted", want.swapaxes(-1, -2)
    rows, columns = want.shape[-2:]
    if not (rows % _SIDE or columns % _SIDE):
        blocks = want.reshape(-1, rows // _SIDE, _SIDE, columns // _SIDE, _SIDE)
        yield f"a transposition of each {_SIDE} x {_SIDE} block", blocks.swapaxes(2, 4)
        yield f"a transposition of the {_SIDE} x {_SIDE} blocks, but not within them", blocks.swapaxes(1, 3)
        for layout in ("nz", "zz", "zn") if want.ndim == 2 else ():
            fractals = getattr(layouts, f"to_{layout}")(want, c0=_SIDE)
            yield f"the right values in {layout.upper()} fractals, and not in rows", fractals


def _moved(compared: Comparison) -> str:
    got, want, flat = compared.pairs[0], compared.want.reshape(-1), compared.flat
    if len(np.unique(got[np.isfinite(got)][:4096])) < _ENOUGH:
        return ""
    for text, arranged in _rearranged(compared):
        if compared.close(compared.got.reshape(-1), arranged.reshape(-1)).all():
            return text
    probe = int(np.nan_to_num(abs(got), posinf=0)[: (len(got) + 1) // 2].argmax())  # the least likely to recur
    shifts = np.flatnonzero(compared.close(got[probe], want)) - flat[probe]
    for shift in shifts[abs(shifts).argsort(kind="stable")][:_MOST_SHIFTS].tolist():
        inside = (flat + shift >= 0) & (flat + shift < want.size)
        if 2 * inside.sum() >= len(flat) and compared.close(got[inside], want[flat[inside] + shift]).all():
            rows, left = divmod(abs(shift), compared.want.shape[-1])
            distance = plural(abs(shift), "element") if left or not rows else plural(rows, "row")
            return f"a shift: each holds what is wanted {distance} {'further on' if shift > 0 else 'earlier'}"
    if (tile := int(flat[0])) >= _ENOUGH and compared.close(got, want[flat % tile]).all():
        return f"repeats of the first {plural(tile, 'element')}"
    if compared.close(np.sort(got), np.sort(compared.pairs[1])).all() and shifts.size:
        shape, at = compared.want.shape, flat[probe : probe + 1]
        example = f"{subscripts('got', at, shape)} holds {subscripts('want', at + shifts[0], shape)}"
        return f"the right values in other places; {example}"
    return ""


def _changed_alike(compared: Comparison) -> str:
    got, want = compared.pairs
    if len(got) > 1 and (got == got[0]).all():
        return f"all of them are {number(compared.got.flat[compared.flat[0]])}"
    if not (finite := np.isfinite(got)).all():
        kinds = " or ".join(word for word, test in (("nan", np.isnan), ("infinite", np.isinf)) if test(got).any())
        return f"{'all' if not finite.any() else format((~finite).sum(), ',')} of them are {kinds}"
    if len(np.unique(want[:4096])) < _ENOUGH or not want.any():
        return ""
    if compared.close(got, want * (factor := np.dot(got, want) / np.dot(want, want))).all():
        return f"each is {number(factor)} times what is wanted"
    if compared.close(got, want + (offset := np.mean(got - want))).all():
        return f"each is {number(abs(offset))} {'more' if offset > 0 else 'less'} than what is wanted"
    return ""


def pattern(compared: Comparison) -> str:
    return _moved(compared) or _changed_alike(compared)
