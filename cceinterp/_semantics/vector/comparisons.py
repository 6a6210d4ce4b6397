"""Comparisons into a bit per lane, in UB or in CMPMASK. The state `cmpmask` holds each of its bits in a byte."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import numpy as np

from cceinterp._decode import overlap
from cceinterp._decode.op import Op
from cceinterp._decode.values import Scalar
from cceinterp._machine import flows
from cceinterp._machine.effect import Effect
from cceinterp._memory.dtypes import Array
from cceinterp._memory.region import Place, Region
from cceinterp._semantics import floats
from cceinterp._semantics.vector.lanes import Lanes

_CMPMASK_BITS = 128
_TESTS: dict[str, Callable[[Any, Any], Array]] = {
    "eq": np.equal,
    "ne": lambda first, second: (first < second) | (first > second),  # false for NaN, unlike in IEEE 754
    "lt": np.less,
    "gt": np.greater,
    "le": np.less_equal,
    "ge": np.greater_equal,
}


def pack(bits: Array) -> Array:
    """Along the last axis, lowest bit first."""
    return np.packbits(bits, axis=-1, bitorder="little")


def unpack(packed: Array) -> Array:
    return np.unpackbits(packed, axis=-1, bitorder="little")


def set_cmpmask(op: Op, *, src: Place) -> Effect:
    source = src.region((_CMPMASK_BITS // 8,), dtype=np.uint8)
    return Effect([source], [op.place("cmpmask").region((_CMPMASK_BITS,))], unpack, flows.unpack_bits)


def get_cmpmask(op: Op, *, dst: Place) -> Effect:
    target = dst.region((_CMPMASK_BITS // 8,), dtype=np.uint8)
    return Effect([op.place("cmpmask").region((_CMPMASK_BITS,))], [target], pack, flows.pack_bits)


def cmpmask_lanes(op: Op, lanes: Lanes) -> Region:
    """The bits of CMPMASK that belong to the active lanes: the same in every repeat."""
    return op.place("cmpmask").region(lanes.shape, (0, lanes.shape[-1], 1), mask=lanes.shaped_mask)


def _sources(lanes: Lanes, places: tuple[Place, ...], strides: dict[str, Any]) -> list[Region]:
    return [lanes.region(p, strides[f"{p.name}_block_stride"], strides[f"{p.name}_repeat_stride"]) for p in places]


def _tester(test: str, source: Place) -> Callable[[Array, Array], Array]:
    function, dtype = _TESTS[test], source.dtype
    return lambda first, second: function(floats.widen(first, dtype), floats.widen(second, dtype))


def into_cmpmask(op: Op, *, test: str, src0: Place, src1: Place, repeat: int, **strides: Any) -> Effect:
    lanes = Lanes(op, repeat, src0.dtype.size)
    return Effect(_sources(lanes, (src0, src1), strides), [cmpmask_lanes(op, lanes)], _tester(test, src0))


def vectors(op: Op, *, test: str, dst: Place, src0: Place, src1: Place, repeat: int, **strides: Any) -> Effect:
    lanes = Lanes(op, repeat, src0.dtype.size, masked=False)
    return _into_memory(lanes, dst, _sources(lanes, (src0, src1), strides), _tester(test, src0))


def with_scalar(
    op: Op,
    *,
    test: str,
    dst: Place,
    src0: Place,
    src1: Scalar,
    repeat: int,
    src_block_stride: int,
    src_repeat_stride: int,
) -> Effect:
    lanes, tester = Lanes(op, repeat, src0.dtype.size, masked=False), _tester(test, src0)
    source = lanes.region(src0, src_block_stride, src_repeat_stride)
    return _into_memory(lanes, dst, [source], lambda values, scalar: tester(values, np.array([scalar])), src1)


def _into_memory(
    lanes: Lanes, dst: Place, sources: list[Region], tester: Callable[..., Array], scalar: Scalar | None = None
) -> Effect:
    shape = (lanes.repeats, lanes.count)
    return Effect(
        sources,
        [dst.region((lanes.repeats, lanes.count // 8))],
        lambda *values: pack(tester(*values).reshape(shape)),
        lambda *tags: flows.pack_bits(flows.lanes(*tags).reshape(shape)),
        scalar=scalar,
        aliasing=overlap.in_order,
    )
