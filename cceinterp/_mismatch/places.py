"""Patterns in where the wrong elements lie. They need no record, and allow for some that are right by chance."""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np

from cceinterp._diagnostics.finding import plural
from cceinterp._diagnostics.maps import legend, marks
from cceinterp._history.why.names import subscripts
from cceinterp._memory.dtypes import Array

_MAP_ROWS, _MAP_COLUMNS = 8, 32
_MOST_PARTS = 64  # cores
_DENSE, _NEARLY_ALL = 0.75, 0.95


def _run(chosen: Array) -> tuple[int, int] | None:
    """From the first to past the last, if most of those between are chosen too and they are not all."""
    first, end = int(chosen.argmax()), len(chosen) - int(chosen[::-1].argmax())
    return (first, end) if end - first < len(chosen) and chosen[first:end].mean() >= _DENSE else None


def _along(chosen: Array, noun: str, of: str) -> str:
    if (run := _run(chosen)) is None:
        return _periodic(chosen, noun)
    (first, end), length = run, len(chosen)
    if end == length and first < end - first:
        return f"every {noun}{of} after the first" + f" tile of {first:,}" * (first > 1)
    parts, left = divmod(length, end - first)
    share = ""
    if not left and not first % (end - first) and parts <= _MOST_PARTS and end - first > 1:
        share = f"part {first // (end - first)} of {parts} equal parts, as one core's share or one tile would be"
    if end == length:
        last = plural(end - first, noun).removeprefix("1 ")
        return f"the tail: the last {last}{of}" + f", which is {share}" * bool(share)
    return f"{noun}s {first:,} to {end - 1:,}{of}: {share}" if share else ""


def _periodic(chosen: Array, noun: str) -> str:
    """The same run in each tile."""
    starts = np.flatnonzero(np.diff(chosen.astype(np.int8), prepend=0) == 1)
    if len(starts) < 2 or len(chosen) % (period := int(np.median(np.diff(starts)))) or period == len(chosen):
        return ""
    tiles = chosen.reshape(-1, period)
    if (run := _run(np.asarray(tiles.any(axis=0)))) is None or tiles[:, slice(*run)].mean() < _DENSE:
        return ""
    if run[1] == period:
        return f"the tail of each tile: the last {run[1] - run[0]:,} of every {plural(period, noun)}"
    return f"the same part of each tile: {run[0]:,} to {run[1] - 1:,} of every {plural(period, noun)}"


def patterns(wrong: Array) -> Iterator[str]:
    """At most one."""
    if wrong.all():
        return
    if wrong.ndim > 1:
        nouns = [*["index"] * (wrong.ndim - 2), "row", "column"]
        used = [np.asarray(wrong.any(axis=tuple(set(range(wrong.ndim)) - {axis}))) for axis in range(wrong.ndim)]
        if wrong.sum() >= _DENSE * np.prod([each.sum() for each in used]):
            texts = [
                _along(chosen, noun.replace("index", "slice"), f" of axis {axis}" * (noun == "index"))
                for axis, (chosen, noun) in enumerate(zip(used, nouns, strict=True))
                if not chosen.all()
            ]
            if any(texts):
                yield "; and of those, ".join(filter(None, texts))
                return
    if text := _along(wrong.reshape(-1), "element", ""):
        yield text


def extent(wrong: Array) -> str:
    """The slices that hold them, unless that is the whole array."""
    text = subscripts("got", np.flatnonzero(wrong), wrong.shape).rpartition(" of ")[2]
    return f", in {text}" if any(map(str.isdigit, text)) else ""


def _side(size: int, most: int) -> int:
    return 1 << (-(-size // most) - 1).bit_length()


def picture(wrong: Array) -> list[str]:
    """A small map, with the last axis across. Rows that look alike are drawn once."""
    if wrong.ndim < 2 or 1 in (wrong.shape[-1], wrong.size // wrong.shape[-1]):
        length = _side(wrong.size, 2 * _MAP_COLUMNS)
        return [legend(plural(length, "element")), "  " + "".join(marks(wrong.reshape(1, -1), 1, length)[0])]
    rows = wrong.reshape(-1, wrong.shape[-1])
    most = _MAP_ROWS if wrong.mean() < _NEARLY_ALL else _MAP_ROWS // 4
    height, length = _side(len(rows), most), _side(rows.shape[1], _MAP_COLUMNS)
    drawn = ["".join(row) for row in marks(rows, height, length)]
    starts = [n for n, row in enumerate(drawn) if not n or row != drawn[n - 1]]
    labels = [
        f"{a * height}:{min(b * height, len(rows))}" for a, b in zip(starts, [*starts[1:], len(drawn)], strict=True)
    ]
    margin = max(map(len, labels))
    unit = f"{height} x {length} block" + f" of its {len(rows):,} rows" * (wrong.ndim > 2)
    return [legend(unit), *(f"  {label:>{margin}} | {drawn[n]}" for label, n in zip(labels, starts, strict=True))]
