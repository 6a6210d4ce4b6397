"""mad: C = A @ B, onto zero, the earlier C or a bias."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from itertools import permutations
from typing import Any

import numpy as np

from cceinterp._decode.op import Op
from cceinterp._decode.operands import misaligned
from cceinterp._diagnostics.finding import Fault
from cceinterp._machine.effect import Effect
from cceinterp._machine.flows import lanes
from cceinterp._memory.dtypes import FLOAT4, Array, float32
from cceinterp._memory.region import Place, Region
from cceinterp._semantics.cube import products
from cceinterp._semantics.cube.fractals import (
    FRACTAL,
    ROW,
    SIDE,
    check_fractal_aligned,
    left_matrix,
    pieces,
    result_matrix,
    right_matrix,
    valid,
)
from cceinterp._semantics.sync.unit_flags import unit_flag_gate

_STREAM_FRACTALS = 10  # from this size of C on, the hardware orders mads into one tile by itself


@dataclass(frozen=True)
class _Inputs:
    """The Regions of A and then of B, and the function from their arrays to matrices of floats.

    A comes as (rows, columns) and B as (column of fractals, rows, 16), both with their padding. Of a Region of A, the
    last two axes run along k; of one of B, axes 1 and 2.
    """

    regions: list[Region]
    decode: Callable[..., tuple[Array, Array]]
    lefts: int = 1  # how many of the Regions are A's


def mad(op: Op, *, dst: Place, m: int, k: int, n: int, encoding: str, unit_flag: int = 0, **rest: Any) -> Effect | None:
    if 0 in (m, k, n):
        return None
    check_fractal_aligned(op, dst)
    result = result_matrix(dst, m, n, "stream" if pieces(m) * pieces(n) >= _STREAM_FRACTALS else "")
    inputs = _ENCODINGS[encoding](op, m=m, k=k, n=n, **rest)
    start = _start(op, result, n, **rest)
    decode, count, finish = inputs.decode, len(inputs.regions), products.finisher(op, dst.dtype)

    def compute(*arrays: Array) -> Array:
        left, right = decode(*arrays[:count])
        return finish(left[:m, :k] @ right[:, :k], *arrays[count:])

    def flow(*arrays: Array) -> Array:
        rows = [tags.max(axis=(-2, -1)).reshape(-1, 1)[:m] for tags in arrays[: inputs.lefts]]
        columns = [tags.max(axis=(1, 2))[:, None] for tags in arrays[inputs.lefts : count]]
        return lanes(*rows, *columns, *arrays[count:])

    gate = unit_flag_gate(unit_flag, result, produces=True)
    return Effect([*inputs.regions, *start], [result], compute, flow, gate=gate)


def _start(
    op: Op,
    result: Region,
    n: int,
    *,
    cmatrix_init_val: int,
    cmatrix_source: int = 0,
    bt_addr: Place | None = None,
    **_: Any,
) -> list[Region]:
    """What the product is added to."""
    if cmatrix_init_val:
        return []
    if not cmatrix_source:
        return [result]
    dst = result.place
    bias = op.place("bt", dst.high, "the bias") if bt_addr is None else bt_addr
    table = op.target.buffers["bt"]
    if bias.address % table.align:
        raise misaligned(op.name, bias.name, table.label, bias.address, table.align, dst.dtype.size)
    return [bias.region((pieces(n), 1, SIDE), dtype=dst.dtype.storage, mask=valid(n)[:, None, :])]


def _left(place: Place, m: int, k: int, dtype: Any, *, gemv: bool, aligned: bool = False) -> Region:
    if gemv and m == 1:
        return place.region((1, 1, k), dtype=dtype)
    pitch = 2 * pieces(k) if aligned else pieces(k, ROW // np.dtype(dtype).itemsize)
    return left_matrix(place, m, k, pitch=pitch, dtype=dtype)


def _plain(
    op: Op,
    *,
    src0: Place,
    src1: Place,
    m: int,
    k: int,
    n: int,
    k_direction_align: int = 0,
    disable_gemv: int = 0,
    hf32_bits: int = 0,
    **_: Any,
) -> _Inputs:
    aligned = bool(k_direction_align) and src0.dtype is float32
    left = _left(src0, m, k, src0.dtype.storage, gemv=not disable_gemv, aligned=aligned)
    right = right_matrix(src1, k, n, dtype=src1.dtype.storage)
    first, second = (
        products.decoder(op, own.dtype, other.dtype, k, hf32_bits) for own, other in permutations((src0, src1))
    )
    left_shape, right_shape = (-1, left.shape[-2] * left.shape[-1]), (pieces(n), -1, SIDE)
    return _Inputs([left, right], lambda a, b: (first(a).reshape(left_shape), second(b).reshape(right_shape)))


def _int4(op: Op, *, src0: Place, src1: Place, m: int, k: int, n: int, **_: Any) -> _Inputs:
    if k % 2:
        hint = "pad A with a column of zeros and B with a row, and pass k + 1"
        raise Fault("operand", f"k of {op.name} is {k}, but int4 values come in pairs", hint, operand="k")
    left, right = _left(src0, m, k // 2, np.int8, gemv=True), right_matrix(src1, k // 2, n, dtype=np.int8)
    columns = 2 * left.shape[-2] * left.shape[-1]

    def decode(a: Array, b: Array) -> tuple[Array, Array]:
        return products.nibbles(a, -1).reshape(-1, columns), products.nibbles(b, -2).reshape(len(b), -1, SIDE)

    return _Inputs([left, right], decode)


def _sparse(op: Op, *, src0: Place, src1: Place, m: int, k: int, n: int, **_: Any) -> _Inputs:
    if m == 1:
        hint = "pass m = 16, with the row as the first of a fractal, and copy out only that row"
        raise Fault("operand", f"{op.name} has no matrix-vector mode, so m cannot be 1", hint, operand="m")
    kept = 2 * pieces(k, 4)
    left, right = _left(src0, m, k, np.int8, gemv=False), right_matrix(src1, kept, n, dtype=np.int8)
    indices = op.place("sparse_index", src1.address // 4, "the index of src1")
    index = right_matrix(indices, pieces(kept, 4), n, dtype=np.uint8, row=ROW // 4)
    widen = products.decoder(op, src0.dtype, src1.dtype, k, 0)

    def decode(a: Array, b: Array, picks: Array) -> tuple[Array, Array]:
        return widen(a).reshape(-1, pieces(k, ROW) * ROW), products.expand_sparse(widen(b), picks)

    return _Inputs([left, right, index], decode)


def _scaled(op: Op, *, src0: Place, src1: Place, m: int, k: int, n: int, disable_gemv: int, **_: Any) -> _Inputs:
    """A fractal of scales has two for each of 16 rows of A or columns of B, and the fractals run along k first."""
    depth, pairs = k // 2 if src0.dtype in FLOAT4 else k, k // (2 * products.SCALED_GROUP)
    for place in () if src0.dtype in FLOAT4 else (src0, src1):
        if not place.is_aligned(2 * FRACTAL):
            raise misaligned(op.name, place.name, op.target.buffers[place.space].label, place.address, 2 * FRACTAL, 1)
    left = _left(src0, m, depth, np.uint8, gemv=not disable_gemv)
    right = right_matrix(src1, depth, n, dtype=np.uint8)
    of_a, of_b = (op.place(f"{p.space}_mx", p.address // SIDE, f"the scales of {p.name}") for p in (src0, src1))
    if m == 1 and not disable_gemv:
        left_scales = of_a.region((1, pairs, 2))
    else:
        shape, mask = (pieces(m), SIDE, pairs, 2), valid(m)[:, :, None, None]
        left_scales = of_a.region(shape, (pairs * ROW, 2, ROW, 1), mask=mask)
    right_scales = of_b.region((pieces(n), pairs, 2, SIDE), (pairs * ROW, ROW, 1, 2), mask=valid(n)[:, None, None, :])
    left_type, right_type = src0.dtype, src1.dtype

    def decode(a: Array, a_scales: Array, b: Array, b_scales: Array) -> tuple[Array, Array]:
        rows = products.scaled(a.reshape(m, depth), a_scales.reshape(-1, 2 * pairs)[:m], left_type)
        columns, scales = (each.reshape(pieces(n), -1, SIDE).swapaxes(1, 2) for each in (b, b_scales))
        return rows, products.scaled(columns, scales, right_type).swapaxes(1, 2)

    return _Inputs([left, left_scales, right, right_scales], decode, lefts=2)


_ENCODINGS: dict[str, Callable[..., _Inputs]] = {"plain": _plain, "int4": _int4, "sparse": _sparse, "scaled": _scaled}
