"""Regions for the matrices in L0A, L0B and L0C. Padding inside a fractal is masked out, so it is never touched."""

from __future__ import annotations

from typing import Any

import numpy as np

from cceinterp._decode.op import Op
from cceinterp._decode.operands import misaligned
from cceinterp._memory.dtypes import Array
from cceinterp._memory.region import Place, Region

SIDE = 16  # the rows of a fractal, and in L0C its columns too
ROW = 32  # the bytes of a fractal's row in L0A and L0B
FRACTAL = SIDE * ROW


def pieces(count: int, size: int = SIDE) -> int:
    return -(-count // size)


def valid(count: int, size: int = SIDE) -> Array:
    """For `count` elements in pieces of `size`: which positions of each piece hold one."""
    return np.arange(pieces(count, size) * size).reshape(-1, size) < count


def check_fractal_aligned(op: Op, place: Place) -> None:
    """A fractal of L0C takes 512 or 1024 bytes, by its type."""
    if not place.is_aligned(align := SIDE * SIDE * place.dtype.size):
        raise misaligned(op.name, place.name, "L0C", place.address, align, place.dtype.size)


def left_matrix(place: Place, m: int, k: int, *, pitch: int, dtype: Any) -> Region:
    """A in L0A, whose array reshapes to (rows, k rounded up). In ZZ a row of fractals is `pitch` fractals long."""
    assert place.buffer is not None
    size = np.dtype(dtype).itemsize
    c0 = ROW // size
    if place.buffer.layout == "nz":
        strides = ROW, pieces(m) * FRACTAL, size
        return place.region((m, pieces(k, c0), c0), strides, dtype=dtype, mask=valid(k, c0))
    shape, mask = (pieces(m), SIDE, pieces(k, c0), c0), valid(m)[:, :, None, None] & valid(k, c0)
    return place.region(shape, (pitch * FRACTAL, ROW, FRACTAL, size), dtype=dtype, mask=mask)


def right_matrix(place: Place, k: int, n: int, *, dtype: Any, row: int = ROW) -> Region:
    """B in ZN, whose array reshapes to (column of fractals, k rounded up, 16). A fractal is 16 times `row` bytes."""
    size = np.dtype(dtype).itemsize
    c0 = row // size
    shape, mask = (pieces(n), pieces(k, c0), c0, SIDE), valid(n)[:, None, None, :] & valid(k, c0)[:, :, None]
    return place.region(shape, (SIDE * row, pieces(n) * SIDE * row, size, row), dtype=dtype, mask=mask)


def result_matrix(place: Place, m: int, n: int, kind: str) -> Region:
    """C in NZ, as (column of fractals, m, 16)."""
    size = place.dtype.size
    strides = pieces(m) * SIDE * SIDE * size, SIDE * size, size
    return place.region((pieces(n), m, SIDE), strides, mask=valid(n)[:, None, :], kind=kind)
