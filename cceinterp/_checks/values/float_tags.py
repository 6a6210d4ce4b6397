"""The tags of values that are not finite.

One has the number of its origin, and the float type that its bytes now hold, so that it can be dropped once they hold a
finite number, even after a copy through a pointer of another type. The low byte is that of any tag (flows.py).
"""

from __future__ import annotations

from typing import Any

import numpy as np

from cceinterp._machine.flows import Tag
from cceinterp._memory.buffers import UNWRITTEN
from cceinterp._memory.dtypes import DTYPES, Array, DType, as_dtype
from cceinterp._memory.region import Region
from cceinterp._semantics import floats

_TYPES = [dtype for dtype in DTYPES.values() if dtype.kind == "f"]  # numbered from 1; 0 is a number being computed with
_TYPE_SHIFT, _ORIGIN_SHIFT = 8, 12
_TYPE_BITS = Tag((1 << _ORIGIN_SHIFT) - (1 << _TYPE_SHIFT))
_INFINITE, _NAN = Tag(1 << 8 | UNWRITTEN), Tag(2 << 8 | UNWRITTEN)


def levels(values: Any) -> Any:
    """Tags that say how bad each number is, so that a flow gives the worst that feeds each result."""
    return Tag(0) if values is None else np.isinf(values) * _INFINITE + np.isnan(values) * _NAN


def tag(origin: int) -> int:
    return origin << _ORIGIN_SHIFT | UNWRITTEN


def origin(tag: int) -> int:
    return tag >> _ORIGIN_SHIFT


def type_in(tag: int) -> DType:
    return _TYPES[((tag & int(_TYPE_BITS)) >> _TYPE_SHIFT) - 1]


def type_of(region: Region) -> DType:
    return as_dtype(region.dtype) if region.dtype.kind == "f" else region.place.dtype


def _bits(dtype: DType) -> Any:
    return Tag(_TYPES.index(dtype) + 1 << _TYPE_SHIFT if dtype.kind == "f" and dtype.name in DTYPES else 0)


def as_operands(tags: Array, region: Region) -> Array:
    """Values that are read as their own type take the type of the result. Any others are only bits, and keep theirs."""
    return np.where(tags & _TYPE_BITS == _bits(type_of(region)), tags & ~_TYPE_BITS, tags)


def as_results(tags: Array, region: Region) -> Array:
    """A number that becomes an integer, or a bit of a comparison, loses its tag."""
    bits = _bits(type_of(region))
    return np.where((tags == 0) | (tags & _TYPE_BITS != 0), tags, tags | bits if bits else Tag(0))


def as_type(tags: Array, dtype: DType) -> Array:
    return np.where(tags, tags & ~_TYPE_BITS | _bits(dtype), tags)


def still_nonfinite(tags: Array, data: Array) -> Array:
    """The tags of some bytes that start at an element, less those of finite numbers."""
    kept, types = np.zeros_like(tags), tags & _TYPE_BITS
    for dtype in _TYPES:
        if (own := types == _bits(dtype)).any():
            whole = data.size - data.size % dtype.size
            values = floats.widen(data[:whole].view(dtype.storage), dtype)
            kept[:whole] |= tags[:whole] * (own[:whole] & np.repeat(~np.isfinite(values), dtype.size))
    return kept


def dense(region: Region, values: Any) -> Array:
    """The elements of a Region, flat."""
    return np.ascontiguousarray(np.broadcast_to(values, region.shape), region.dtype).reshape(-1)


def numbers(region: Region, values: Any) -> Array | None:
    """The float that each element of a Region is, or is a part of; None if it holds none."""
    dtype, size = type_of(region), region.dtype.itemsize
    if not _bits(dtype) or dtype.size % size or region.nbytes % dtype.size:
        return None
    widened = floats.widen(dense(region, values).view(dtype.storage), dtype)
    return np.repeat(widened, dtype.size // size).reshape(region.shape)
