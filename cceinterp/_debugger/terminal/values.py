"""Numbers, arrays, Python values and exceptions as text."""

from __future__ import annotations

import textwrap
from typing import Any

import numpy as np

from cceinterp._debugger.engine.difference import is_float, is_numeric
from cceinterp._debugger.engine.errors import CommandError
from cceinterp._debugger.engine.scope import Names
from cceinterp._diagnostics.finding import KernelError, brief, plural
from cceinterp._history.journal import Forgotten
from cceinterp._history.register_lanes import RegisterLanes
from cceinterp._memory.dtypes import Array

UNDEFINED = "--"
_ROWS_SHOWN = 32
_ITEMS_SHOWN = 200
_LONGEST = 400


def number_text(value: Any, hexadecimal: bool = False) -> str:
    """A NumPy scalar in the fewest digits that identify it, or its bits."""
    if hexadecimal and value.itemsize in (1, 2, 4, 8) and value.dtype.names is None:
        return f"{int(np.array(value).view(f'u{value.itemsize}')):#0{2 * value.itemsize + 2}x}"
    if is_float(value.dtype) and abs(number := float(value)) < 1e9 and number.is_integer():
        return f"{number:.1f}"  # NumPy would round a half's 65504, or give it an exponent
    return str(value)


def short_text(value: Any, hexadecimal: bool = False) -> str:
    """For a table: a long float is cut to five digits."""
    text = number_text(value, hexadecimal)
    return f"{float(value):.5g}" if is_float(value.dtype) and not hexadecimal and len(text) > 7 else text


def value_text(value: Any, hexadecimal: bool = False, depth: int = 0) -> str:
    """As repr, but NumPy's scalars are plain numbers, inside containers too."""

    def inner(item: Any) -> str:
        return value_text(item, hexadecimal, depth + 1)

    if isinstance(value, np.generic):
        return number_text(value, hexadecimal)
    if type(value) is int:
        return brief(value) if value.bit_length() > 4096 else hex(value) if hexadecimal else str(value)
    if isinstance(value, np.ndarray) and is_numeric(value):
        formatter: Any = {"all": lambda item: number_text(item, hexadecimal)}
        return np.array2string(value, 100, separator=", ", formatter=formatter, threshold=_ITEMS_SHOWN)
    if isinstance(value, RegisterLanes):
        return _register_text(value, hexadecimal)
    if isinstance(value, Names):
        return value_text(vars(value), hexadecimal, depth)
    if type(value) not in (tuple, list, dict):
        return repr(value)
    if depth > 3 or len(value) > _ITEMS_SHOWN:
        return brief(value)
    if isinstance(value, dict):
        return "{" + ", ".join(f"{inner(key)}: {inner(item)}" for key, item in value.items()) + "}"
    items = ", ".join(map(inner, value))
    return f"[{items}]" if isinstance(value, list) else f"({items}{',' * (len(value) == 1)})"


def active_text(predicate: RegisterLanes) -> str:
    values, undefined = predicate.values, predicate.undefined
    active, count = values & ~undefined, len(predicate)
    text = f"all {count} lanes" if active.all() else f"lanes {ranges_text(active)} of {count}"
    text = text if active.any() else f"none of {count} lanes"
    return text + (f" ({ranges_text(undefined)} undefined)" if undefined.any() else "")


def lane_texts(register: RegisterLanes, hexadecimal: bool, count: int | None = None) -> list[str]:
    return [
        UNDEFINED if bad else short_text(value, hexadecimal) if register.element else "1" if value else "."
        for value, bad in zip(register[:count], register.undefined[:count], strict=True)
    ]


def _register_text(register: RegisterLanes, hexadecimal: bool) -> str:
    if register.writer is None:
        return "<unset>"
    if register.element is None:
        return f"<{active_text(register)}>"
    return f"<{register.element}: {' '.join(lane_texts(register, hexadecimal, 3))} ...>"


def cells(values: Array, undefined: Array, hexadecimal: bool = False) -> list[str]:
    return [UNDEFINED if bad else number_text(v, hexadecimal) for v, bad in zip(values, undefined, strict=True)]


def element_lines(values: Array, undefined: Array, size: int | None, width: int, hexadecimal: bool) -> list[str]:
    """The start of a tensor."""
    count = f"{plural(size, 'element')}: " if size else ""
    text = count + " ".join(cells(values, undefined, hexadecimal)) + " ..." * (size != values.size)
    return textwrap.wrap(text, width - 1, initial_indent="  ", subsequent_indent="  ", break_on_hyphens=False)


def _ends(count: int, shown: int) -> list[int]:
    """All indices, or the first and last few with -1 between them."""
    return list(range(count)) if count <= shown else [*range(shown - shown // 2), -1, *range(count - shown // 2, count)]


def grid(matrix: Array, undefined: Array | None, width: int, hexadecimal: bool = False) -> list[str]:
    """A matrix under its row and column numbers, with the middle left out if it does not fit."""
    height, length = matrix.shape
    rows = _ends(height, _ROWS_SHOWN)
    margin = len(str(height - 1)) if height <= _ROWS_SHOWN else max(len(str(height - 1)), 3)

    def cell(row: int, column: int) -> str:
        if row < 0 or column < 0:
            return "..."
        if undefined is not None and undefined[row, column]:
            return UNDEFINED
        return short_text(matrix[row, column], hexadecimal)

    def column_text(column: int) -> list[str]:
        texts = ["..." if column < 0 else str(column), *(cell(row, column) for row in rows)]
        size = max(map(len, texts))
        return [text.rjust(size) for text in texts]

    shown = min(length, max(width // 2, 2))
    columns = {column: column_text(column) for column in (*_ends(length, shown), -1)}
    while shown > 2 and margin + 2 + sum(len(columns[c][0]) + 1 for c in _ends(length, shown)) >= width:
        shown -= 1
    labels = ["", *("..." if row < 0 else str(row) for row in rows)]
    lines = zip(labels, *(columns[column] for column in _ends(length, shown)), strict=True)
    return [f"{label:>{margin}} {'|' if label else ' '} {' '.join(texts)}" for label, *texts in lines]


def ranges_text(chosen: Array, most: int = 6, hexadecimal: bool = False) -> str:
    """The runs of a mask, such as "0-15, 32-47"; in hexadecimal they are slices of bytes."""
    edges = np.flatnonzero(np.diff(chosen, prepend=False, append=False)).reshape(-1, 2)
    runs = [
        f"{a:#x}:{b:#x}" if hexadecimal else f"{a}-{b - 1}" if b - a > 1 else str(a) for a, b in edges[:most].tolist()
    ]
    return ", ".join(runs) + (f" and {len(edges) - most:,} more runs" if len(edges) > most else "")


def one_line(error: BaseException) -> str:
    try:
        if isinstance(error, KernelError) and error.diagnostics:
            text = error.diagnostics[-1].message
        elif isinstance(error, CommandError | Forgotten):
            text = str(error)
        else:
            text = f"{type(error).__name__}: {error.msg if isinstance(error, SyntaxError) else error}"
    except Exception:  # the user's own exception class can fail to print
        text = type(error).__name__
    text = " ".join(text.split()).removesuffix(":")
    return text if len(text) <= _LONGEST else f"{text[:_LONGEST]}..."
