"""Rows that are written with padding around them."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import numpy as np

from cceinterp._decode import overlap
from cceinterp._decode.op import Op
from cceinterp._machine.actions import Assign
from cceinterp._machine.effect import Effect
from cceinterp._machine.state import Action
from cceinterp._memory.dtypes import Array, half
from cceinterp._memory.region import Region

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


def padded_with_first(source: Region, target: Region, left: int, length: int, size: int) -> Effect:
    """Each `length` bytes of `source` go into a row of `target` from `left` on, amid copies of their first element."""
    shape, width = (*target.shape[:-1], length), target.shape[-1]

    def pad(data: Array) -> Array:
        rows = data.reshape(shape)
        padded = np.tile(rows[..., :size], width // size)
        padded[..., left : left + length] = rows
        return padded

    return Effect([source], [target], pad, pad, aliasing=overlap.distinct)


class PaddedWithConstant(Effect):
    """The same amid an element with the given `bits`. None is a register that was never set: undefined padding."""

    def __init__(self, source: Region, target: Region, left: int, length: int, size: int, bits: int | None) -> None:
        shape = (*target.shape[:-1], length)
        values, tags = surrounded(left, pattern(bits or 0, size, target.shape[-1]))
        super().__init__(
            [source],
            [target],
            lambda data: values(data.reshape(shape)),
            lambda data: tags(data.reshape(shape)),
            aliasing=overlap.distinct,
        )
        if bits is None:
            self.filler = np.ones(target.shape[-1], bool)
            self.filler[left : left + length] = False


def raw_bits(value: Any) -> int:
    """An int as it is, and a float as the bits of a half. A bfloat16 operand arrives as its bits."""
    return int(value if isinstance(value, int | np.integer) else half.to_storage(value).view(np.uint16))


def set_bits(op: Op, *, register: str, value: Any) -> Action:
    return Assign(**{register: raw_bits(value)})
