"""Host-side conversions between row-major matrices and the fractal layouts, and to and from the narrow floats.

A fractal is 16 by C0 elements, where C0 is 32 bytes' worth. In L0C it is always 16: pass `c0=16` for those.
"""

from __future__ import annotations

from contextlib import suppress
from operator import index
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from cceinterp._diagnostics.finding import Fault, brief
from cceinterp._memory import narrow_floats
from cceinterp._memory.dtypes import FLOAT4, FLOAT8, DType, as_dtype, hifloat8

__all__ = ["from_narrow", "from_nz", "from_zn", "from_zz", "to_narrow", "to_nz", "to_zn", "to_zz"]

# The order in memory of the axes (fractal row, row within it, fractal column, column within it).
_ORDER = {"zz": (0, 2, 1, 3), "zn": (0, 2, 3, 1), "nz": (2, 0, 1, 3)}


def _array(value: Any) -> NDArray[Any]:
    if not isinstance(value, np.ndarray) and hasattr(type(value), "__dlpack__"):  # NumPy cannot convert bfloat16
        from cceinterp._memory.dlpack import from_dlpack

        with suppress(Fault):
            array, dtype = from_dlpack(value, "the tensor")
            return array.view(dtype.dtype)
    return np.asarray(value)


def _sides(shape: Any) -> tuple[int, int]:
    with suppress(TypeError, ValueError):
        height, width = map(index, shape)
        if min(height, width) >= 0:
            return height, width
    raise ValueError(f"a fractal layout needs a matrix of two dimensions, not the shape {brief(shape)}")


def _grid(layout: str, shape: tuple[int, int], itemsize: int, c0: int | None) -> tuple[int, int, int, int]:
    if c0 is None:
        if not 0 < itemsize <= 32:
            raise ValueError(f"a fractal holds elements of 1 to 32 bytes, not of {itemsize}")
        c0 = 32 // itemsize
    if not isinstance(c0, int | np.integer) or c0 < 1:
        raise ValueError(f"c0 must be a positive integer, not {brief(c0)}")
    rows, columns = (int(c0), 16) if layout == "zn" else (16, int(c0))
    return -(-shape[0] // rows), rows, -(-shape[1] // columns), columns


def _to(layout: str, matrix: ArrayLike, c0: int | None) -> NDArray[Any]:
    matrix = _array(matrix)
    grid = _grid(layout, _sides(matrix.shape), matrix.itemsize, c0)
    padded = np.zeros((grid[0] * grid[1], grid[2] * grid[3]), matrix.dtype)
    padded[: matrix.shape[0], : matrix.shape[1]] = matrix
    return padded.reshape(grid).transpose(_ORDER[layout]).reshape(-1)


def _from(layout: str, flat: ArrayLike, shape: tuple[int, int], c0: int | None) -> NDArray[Any]:
    flat, shape = _array(flat).reshape(-1), _sides(shape)
    grid, order = _grid(layout, shape, flat.itemsize, c0), _ORDER[layout]
    rows, columns = grid[0] * grid[1], grid[2] * grid[3]
    if flat.size < rows * columns:
        raise ValueError(
            f"a {shape[0]} x {shape[1]} matrix takes {rows * columns} elements in {layout}, not {flat.size}"
        )
    fractals = flat[: rows * columns].reshape([grid[axis] for axis in order]).transpose(np.argsort(order))
    return fractals.reshape(rows, columns)[: shape[0], : shape[1]].copy()


def to_zz(matrix: ArrayLike, *, c0: int | None = None) -> NDArray[Any]:
    """The left operand's layout: row-major fractals in row-major order, flat and zero-padded."""
    return _to("zz", matrix, c0)


def to_zn(matrix: ArrayLike, *, c0: int | None = None) -> NDArray[Any]:
    """The right operand's layout: column-major fractals in row-major order, flat and zero-padded."""
    return _to("zn", matrix, c0)


def to_nz(matrix: ArrayLike, *, c0: int | None = None) -> NDArray[Any]:
    """The layout of L1 and L0C: row-major fractals in column-major order, flat and zero-padded."""
    return _to("nz", matrix, c0)


def from_zz(flat: ArrayLike, shape: tuple[int, int], *, c0: int | None = None) -> NDArray[Any]:
    """The inverse of `to_zz`."""
    return _from("zz", flat, shape, c0)


def from_zn(flat: ArrayLike, shape: tuple[int, int], *, c0: int | None = None) -> NDArray[Any]:
    """The inverse of `to_zn`."""
    return _from("zn", flat, shape, c0)


def from_nz(flat: ArrayLike, shape: tuple[int, int], *, c0: int | None = None) -> NDArray[Any]:
    """The inverse of `to_nz`."""
    return _from("nz", flat, shape, c0)


def _narrow_type(given: Any) -> DType:
    with suppress(Fault):
        if (dtype := as_dtype(given)) in FLOAT8 | FLOAT4:
            return dtype
    raise ValueError(f"{brief(given)} is no narrow float type: pass one of {', '.join(narrow_floats.FORMATS)}")


def to_narrow(values: ArrayLike, dtype: Any) -> NDArray[np.uint8]:
    """The bytes of the nearest values of an 8-bit or 4-bit float type. Pairs are packed along the last axis."""
    kind, numbers = _narrow_type(dtype), np.atleast_1d(_array(values))
    if kind in FLOAT4 and numbers.shape[-1] % 2:
        raise ValueError(f"{kind} packs pairs, so the last axis must be even, not {numbers.shape[-1]}")
    codes = narrow_floats.encode(numbers, kind.name, "a" if kind is hifloat8 else "r")
    return narrow_floats.pack(codes) if kind in FLOAT4 else codes


def from_narrow(data: ArrayLike, dtype: Any) -> NDArray[np.float32]:
    """The values in an array of bytes of an 8-bit or 4-bit float type."""
    kind, codes = _narrow_type(dtype), np.atleast_1d(_array(data))
    if codes.itemsize != 1:
        raise ValueError(f"{kind} is held in an array of single bytes, such as uint8, not of {codes.dtype}")
    codes = codes.view(np.uint8)
    return narrow_floats.decode(narrow_floats.unpack(codes) if kind in FLOAT4 else codes, kind.name)
