"""mad: C = A @ B, onto zero, the earlier C or a bias."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from cceinterp._decode.op import Op
from cceinterp._decode.operands import misaligned
from cceinterp._diagnostics.finding import Fault
from cceinterp._machine.effect import Effect
from cceinterp._machine.flows import lanes
from cceinterp._memory.dtypes import Array, float32
from cceinterp._memory.region import Place, Region
from cceinterp._semantics.cube import products
from cceinterp._semantics.cube.fractals import (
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

    A comes as (rows, columns) and B as (column of fractals, rows, 16), both with their padding.
    """

    regions: list[Region]
    decode: Callable[..., tuple[Array, Array]]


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

    def flow(left: Array, *others: Array) -> Array:
        rows = left.max(axis=(-2, -1)).reshape(-1, 1)[:m]
        columns = [tags.max(axis=(1, 2))[:, None] for tags in others[: count - 1]]
        return lanes(rows, *columns, *others[count - 1 :])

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
    decode = products.decoder(op, src0.dtype, src1.dtype, k, hf32_bits)
    left_shape, right_shape = (-1, left.shape[-2] * left.shape[-1]), (pieces(n), -1, SIDE)
    return _Inputs([left, right], lambda a, b: (decode(a).reshape(left_shape), decode(b).reshape(right_shape)))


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


_ENCODINGS: dict[str, Callable[..., _Inputs]] = {"plain": _plain, "int4": _int4, "sparse": _sparse}
