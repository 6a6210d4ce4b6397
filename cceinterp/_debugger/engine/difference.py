"""Where two arrays differ."""

from __future__ import annotations

import numpy as np

from cceinterp._debugger.engine.errors import CommandError
from cceinterp._debugger.terminal.values import is_float, is_numeric, number_text, ranges_text
from cceinterp._diagnostics.finding import plural
from cceinterp._memory.dtypes import Array

_BLOCK = 16
_MAP_ROWS = 64
_TOLERANCES = {"bfloat16": 1e-2, "float16": 1e-3}


def _default_tolerance(*arrays: Array) -> float:
    return max(_TOLERANCES.get(array.dtype.name, 1e-4) if is_float(array.dtype) else 0 for array in arrays)


def _aligned(left: Array, right: Array) -> tuple[Array, Array]:
    for array in (left, right):
        if not is_numeric(array):
            raise CommandError(f"diff compares arrays of real numbers, not of {array.dtype}")
    if left.shape != right.shape:
        if left.size == right.size and 1 in (left.ndim, right.ndim):
            shape = max(left.shape, right.shape, key=len)
            left, right = left.reshape(shape), right.reshape(shape)
        elif left.ndim and right.ndim:
            raise CommandError(f"the shapes differ: {left.shape} and {right.shape}")
    left, right = np.broadcast_arrays(np.atleast_1d(left), np.atleast_1d(right))
    return left, right


def compare(left: Array, right: Array, tolerance: float | None, width: int) -> list[str]:
    left, right = _aligned(left, right)
    tolerance = _default_tolerance(left, right) if tolerance is None else tolerance
    a, b = left.astype(np.float64), right.astype(np.float64)
    finite = np.abs(b[np.isfinite(b)])
    # The mean magnitude stands for the terms that cancelled where an expected value is near zero.
    wrong = ~np.isclose(a, b, tolerance, tolerance * finite.mean() if finite.size else 0, equal_nan=True)
    if not tolerance and not is_float(left.dtype) and not is_float(right.dtype):
        wrong = left != right
    within = f" (tolerance {tolerance:g})" if tolerance else ""
    if not wrong.any():
        return [f"All {plural(wrong.size, 'element')} agree{within}."]

    def pair(flat: np.intp) -> str:
        index = np.unravel_index(flat, wrong.shape)
        return f"[{', '.join(map(str, index))}]: {number_text(left[index])} and {number_text(right[index])}"

    first, worst = wrong.argmax(), np.where(wrong, np.nan_to_num(np.abs(a - b), nan=np.inf), -1).argmax()
    lines = [f"{np.count_nonzero(wrong):,} of {plural(wrong.size, 'element')} differ{within}."]
    lines += [f"first at {pair(first)}", *[f"most at {pair(worst)}"] * bool(worst != first)]
    if wrong.ndim == 1:
        return [*lines, f"elements {ranges_text(wrong)}", *_strip_map(wrong, width)]
    wrong = wrong.reshape(-1, wrong.shape[-1])
    rows, columns = (np.asarray(wrong.any(axis=axis)) for axis in (1, 0))
    lines.append(f"rows {ranges_text(rows)}; columns {ranges_text(columns)}")
    return [*lines, *_block_map(wrong, width), *_transposed(a, b)]


def _transposed(a: Array, b: Array) -> list[str]:
    if a.ndim != 2 or a.shape[0] % _BLOCK or a.shape[1] % _BLOCK:
        return []
    blocks = a.reshape(-1, _BLOCK, a.shape[1] // _BLOCK, _BLOCK).swapaxes(1, 3).reshape(a.shape)
    return ["they are equal once each 16 x 16 block is transposed"] * np.array_equal(blocks, b)


def _marks(wrong: Array, height: int, length: int) -> Array:
    def sums(array: Array) -> Array:
        padded = np.pad(array, ((0, -array.shape[0] % height), (0, -array.shape[1] % length)))
        return padded.reshape(-1, height, padded.shape[1] // length, length).sum(axis=(1, 3))

    counts, sizes = sums(wrong), sums(np.ones_like(wrong))
    return np.where(counts == 0, ".", np.where(counts == sizes, "#", "+"))


def _side(size: int, most: int) -> int:
    """The least multiple of 16 that divides `size` into at most `most` parts."""
    return _BLOCK * -(-size // (_BLOCK * max(most, 1)))


def _legend(unit: str) -> str:
    return f"one mark per {unit}: . equal, + some differ, # all differ"


def _block_map(wrong: Array, width: int) -> list[str]:
    margin = len(str(wrong.shape[0]))
    room = width - margin - 4
    height, length = _side(wrong.shape[0], _MAP_ROWS), _side(wrong.shape[1], room)
    marks = _marks(wrong, height, length)
    gap = " " if 2 * marks.shape[1] <= room else ""
    rows = [f"{number * height:>{margin}} | {gap.join(row)}" for number, row in enumerate(marks)]
    return [_legend(f"{height} x {length} block"), *rows]


def _strip_map(wrong: Array, width: int) -> list[str]:
    margin = len(str(wrong.size))
    per_row = 1 << max(min(width - margin - 4, 64), 1).bit_length() - 1
    length = _side(wrong.size, per_row * _MAP_ROWS)
    marks = "".join(_marks(wrong[None], 1, length)[0])
    rows = [f"{at * length:>{margin}} | {marks[at : at + per_row]}" for at in range(0, len(marks), per_row)]
    return [_legend(f"{length} elements"), *rows]
