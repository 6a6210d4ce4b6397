"""Rows that are written with padding around them."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import numpy as np

from cceinterp._machine.dtypes import Array, half
from cceinterp._machine.instruction import Action, Assign
from cceinterp._machine.planner import Op

Mapper = Callable[[Array], Array]


def pattern(bits: int, size: int, length: int) -> Array:
    """`length` bytes that repeat the low `size` bytes of `bits`."""
    return np.frombuffer((bits % 256**size).to_bytes(size, "little") * -(-length // size), np.uint8)[:length]


def surrounded(left: int, filler: Array) -> tuple[Mapper, Mapper]:
    """The compute and the flow that lay each row over a copy of `filler`, from `left` on."""

    def over(background: Array | int, rows: Array) -> Array:
        padded = np.empty((*rows.shape[:-1], filler.size), rows.dtype)
        padded[...] = background
        padded[..., left : left + rows.shape[-1]] = rows
        return padded

    return (lambda rows: over(filler, rows)), (lambda tags: over(0, tags))


def surrounded_by_first(left: int, length: int, width: int, size: int) -> tuple[Mapper, Mapper]:
    """The same for rows of `length` bytes that grow to `width` with copies of their own first element."""

    def pad(rows: Array) -> Array:
        padded = np.tile(rows[..., :size], width // size)
        padded[..., left : left + length] = rows
        return padded

    return pad, pad


def raw_bits(value: Any) -> int:
    """An int as it is, and a float as the bits of a half. A bfloat16 operand arrives as its bits."""
    return int(value if isinstance(value, int | np.integer) else half.to_storage(value).view(np.uint16))


def set_bits(op: Op, *, register: str, value: Any) -> Action:
    return Assign(**{register: raw_bits(value)})
