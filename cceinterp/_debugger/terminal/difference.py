"""Where two arrays differ, in words and as a map."""

from __future__ import annotations

import numpy as np

from cceinterp._debugger.engine.difference import BLOCK, Difference
from cceinterp._debugger.terminal.values import number_text, ranges_text
from cceinterp._diagnostics.finding import plural
from cceinterp._diagnostics.maps import legend, marks
from cceinterp._memory.dtypes import Array

_MAP_ROWS = 64


def difference_lines(difference: Difference, width: int) -> list[str]:
    left, right, tolerance, wrong, worst, transposed = difference
    within = f" (tolerance {tolerance:g})" if tolerance else ""
    if not wrong.any():
        return [f"All {plural(wrong.size, 'element')} agree{within}."]

    def pair(flat: int) -> str:
        index = np.unravel_index(flat, left.shape)
        return f"[{', '.join(map(str, index))}]: {number_text(left[index])} and {number_text(right[index])}"

    first = int(wrong.argmax())
    lines = [f"{np.count_nonzero(wrong):,} of {plural(wrong.size, 'element')} differ{within}."]
    lines += [f"first at {pair(first)}", *[f"most at {pair(worst)}"] * (worst != first)]
    if wrong.ndim == 1:
        return [*lines, f"elements {ranges_text(wrong)}", *_strip_map(wrong, width)]
    wrong = wrong.reshape(-1, wrong.shape[-1])
    rows, columns = (np.asarray(wrong.any(axis=axis)) for axis in (1, 0))
    lines.append(f"rows {ranges_text(rows)}; columns {ranges_text(columns)}")
    return [*lines, *_block_map(wrong, width), *["they are equal once each 16 x 16 block is transposed"] * transposed]


def _side(size: int, most: int) -> int:
    """The least multiple of 16 that divides `size` into at most `most` parts."""
    return BLOCK * -(-size // (BLOCK * max(most, 1)))


def _block_map(wrong: Array, width: int) -> list[str]:
    margin = len(str(wrong.shape[0]))
    room = width - margin - 4
    height, length = _side(wrong.shape[0], _MAP_ROWS), _side(wrong.shape[1], room)
    drawn = marks(wrong, height, length)
    gap = " " if 2 * drawn.shape[1] <= room else ""
    rows = [f"{number * height:>{margin}} | {gap.join(row)}" for number, row in enumerate(drawn)]
    return [legend(f"{height} x {length} block"), *rows]


def _strip_map(wrong: Array, width: int) -> list[str]:
    margin = len(str(wrong.size))
    per_row = 1 << max(min(width - margin - 4, 64), 1).bit_length() - 1
    length = _side(wrong.size, per_row * _MAP_ROWS)
    drawn = "".join(marks(wrong[None], 1, length)[0])
    rows = [f"{at * length:>{margin}} | {drawn[at : at + per_row]}" for at in range(0, len(drawn), per_row)]
    return [legend(f"{length} elements"), *rows]
