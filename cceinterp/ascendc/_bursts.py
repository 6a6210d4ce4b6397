"""The copies of dav-3510 that several calls lower to. Lengths and strides are bytes, from start to start."""

from __future__ import annotations

import math

from cceinterp._diagnostics.finding import Fault
from cceinterp._memory.pointer import Pointer
from cceinterp.ascendc._calls import cce, integer

_FLOATS = {2: cce.half, 4: cce.float32}


def unsigned(pointer: Pointer) -> Pointer:
    return pointer.cast(f"uint{8 * math.gcd(pointer.dtype.size, 4)}")


def packed(*fields: tuple[str, int, int]) -> int:
    """A register's value from (name, value, width) of each field, lowest first."""
    word = shift = 0
    for name, value, width in fields:
        word |= integer(value, name, 0, 2**width - 1) << shift
        shift += width
    return word


def from_gm(
    dst: Pointer,
    src: Pointer,
    count: int,
    length: int,
    src_stride: int,
    dst_stride: int,
    padding: tuple[int, int, int] = (0, 0, 1),
    floats: bool = False,
) -> None:
    """`padding` is the elements on the left and on the right, and whether they are a constant.

    Only the width of the type matters. The basic API passes unsigned integers, and the Tensor API `floats`.
    """
    dtype = (_FLOATS.get(src.dtype.size) if floats else None) or unsigned(src).dtype
    intrinsic = cce.copy_gm_to_ubuf_align_v2 if dst.space == "ubuf" else cce.copy_gm_to_cbuf_align_v2
    intrinsic(dst.cast(dtype), src.cast(dtype), 0, count, length, *padding, 0, src_stride, dst_stride)


def to_gm(dst: Pointer, src: Pointer, count: int, length: int, src_stride: int, dst_stride: int) -> None:
    cce.copy_ubuf_to_gm_align_v2(dst.cast(cce.void), src.cast(cce.void), 0, count, length, 0, dst_stride, src_stride)


def to_nz(
    order: str,
    dst: Pointer,
    src: Pointer,
    rows: int,
    columns: int,
    src_stride: int,
    column_blocks: int,
    batch: tuple[int, int, int, int] = (1, 1, 0, 0),
) -> None:
    """A matrix in "nd" or "dn" order to NZ, whose 32-byte columns are `column_blocks` blocks apart.

    `batch` is the matrix count, the blocks from row to row and from matrix to matrix, and the source's matrix stride.
    """
    if (dtype := (_FLOATS | {1: cce.int8}).get(src.dtype.size)) is None:
        raise Fault("dtype", f"NZ cannot hold {src.dtype}", "use elements of 1, 2 or 4 bytes")
    count, row_blocks, matrix_blocks, matrix_stride = batch
    fields = {"ndNum": count, "dstNzNStride": row_blocks, "dstNzC0Stride": column_blocks}
    fields["dstNzMatrixStride, in 32 bytes,"] = matrix_blocks
    cce.set_mte2_nz_para(packed(*((name, value, 16) for name, value in fields.items())))
    intrinsic = getattr(cce, f"copy_gm_to_cbuf_multi_{order}2nz")
    intrinsic(dst.cast(dtype), src.cast(dtype), 0, src_stride, 0, rows, columns, matrix_stride, 0)
