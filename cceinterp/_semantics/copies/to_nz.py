"""Copies of matrices from GM into L1 that cut their rows into blocks."""

from __future__ import annotations

import numpy as np

from cceinterp._decode import overlap
from cceinterp._decode.op import Op
from cceinterp._machine.effect import Effect
from cceinterp._memory.dtypes import Array
from cceinterp._memory.region import Place
from cceinterp._semantics.copies import BLOCK, blocks_for
from cceinterp._semantics.copies.padding import surrounded

Triple = tuple[int, int, int]
_SMALL_C0 = 4  # elements


def _to_nz(dst: Place, src: Place, shape: Triple, src_strides: Triple, dst_strides: Triple) -> Effect | None:
    """`shape` counts matrices, rows and columns. Strides are bytes: to the next column in GM, the next block in L1."""
    if 0 in shape:
        return None
    size = src.dtype.size
    count, rows, columns = shape
    blocks = blocks_for(columns * size)
    per_block, step = BLOCK // size, src_strides[2]
    target = dst.region((count, rows, blocks, per_block), (*dst_strides, size), dtype=f"u{size}")
    if columns % per_block == 0:
        source = src.region(target.shape, (*src_strides[:2], per_block * step, step), dtype=f"u{size}")
        return Effect([source], [target], aliasing=overlap.distinct)
    source = src.region(shape, src_strides, dtype=f"u{size}")
    values, tags = surrounded(0, np.zeros(blocks * per_block, source.dtype))
    return Effect(
        [source],
        [target],
        lambda matrices: values(matrices).reshape(target.shape),
        lambda matrices: tags(matrices).reshape(target.shape),
        aliasing=overlap.distinct,
    )


def _to_small_c0(dst: Place, src: Place, shape: Triple, src_strides: Triple, matrix_stride: int) -> Effect:
    """Rows of four elements follow one another, and each matrix is filled up to a block."""
    size = src.dtype.size
    count, rows, columns = shape
    source = src.region(shape, src_strides, dtype=f"u{size}")
    length = blocks_for(rows * _SMALL_C0 * size) * BLOCK // size
    target = dst.region((count, length), (matrix_stride, size), dtype=source.dtype)

    def pad(matrices: Array) -> Array:
        padded = np.zeros((count, length // _SMALL_C0, _SMALL_C0), matrices.dtype)
        padded[:, :rows, :columns] = matrices
        return padded.reshape(target.shape)

    return Effect([source], [target], pad, pad, aliasing=overlap.distinct)


def nd2nz(
    op: Op,
    *,
    dst: Place,
    src: Place,
    nd_num: int,
    n_value: int,
    d_value: int,
    src_nd_matrix_stride: int,
    src_d_value: int,
    dst_nz_c0_stride: int,
    dst_nz_n_stride: int,
    dst_nz_matrix_stride: int,
) -> Effect | None:
    size = src.dtype.size
    src_strides = src_nd_matrix_stride * size, src_d_value * size, size
    dst_strides = dst_nz_matrix_stride * size, dst_nz_n_stride * BLOCK, dst_nz_c0_stride * BLOCK
    return _to_nz(dst, src, (nd_num, n_value, d_value), src_strides, dst_strides)


def with_nz_register(
    op: Op,
    *,
    dst: Place,
    src: Place,
    loop1_src_stride: int,
    n_value: int,
    d_value: int,
    loop4_src_stride: int,
    smallc0_en: int,
    column_major: bool,
) -> Effect | None:
    """The number of matrices and the destination's strides are in a register."""
    if not (n_value and d_value):
        return None
    para = op.fields("mte2_nz_para")
    rows, columns = (src.dtype.size, loop1_src_stride) if column_major else (loop1_src_stride, src.dtype.size)
    dst_strides = para["loop4_dst_stride"] * BLOCK, para["loop2_dst_stride"] * BLOCK, para["loop3_dst_stride"] * BLOCK
    shape, src_strides = (para["nd_num"], n_value, d_value), (loop4_src_stride, rows, columns)
    if smallc0_en and d_value <= _SMALL_C0:
        return _to_small_c0(dst, src, shape, src_strides, dst_strides[0])
    return _to_nz(dst, src, shape, src_strides, dst_strides)
