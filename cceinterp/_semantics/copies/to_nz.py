"""Copies of matrices from GM into L1 that cut their rows into blocks."""

from __future__ import annotations

import numpy as np

from cceinterp._machine import overlap
from cceinterp._machine.effect import Effect
from cceinterp._machine.planner import Op
from cceinterp._machine.region import Place
from cceinterp._semantics.copies import BLOCK, blocks_for
from cceinterp._semantics.copies.padding import surrounded

Triple = tuple[int, int, int]


def _to_nz(dst: Place, src: Place, shape: Triple, src_strides: Triple, dst_strides: Triple) -> Effect | None:
    """`shape` counts matrices, rows and columns. Strides are bytes: to the next column in GM, the next block in L1."""
    if 0 in shape:
        return None
    size = src.dtype.size
    count, rows, columns = shape
    blocks = blocks_for(columns * size)
    target = dst.region((count, rows, blocks, BLOCK), (*dst_strides, 1), dtype=np.uint8)
    if src_strides[2] == size and columns * size % BLOCK == 0:
        source = src.region(target.shape, (*src_strides[:2], BLOCK, 1), dtype=np.uint8)
        return Effect([source], [target], aliasing=overlap.distinct)
    source = src.region((*shape, size), (*src_strides, 1), dtype=np.uint8)
    values, tags = surrounded(0, np.zeros(blocks * BLOCK, np.uint8))
    return Effect(
        [source],
        [target],
        lambda matrices: values(matrices.reshape(count, rows, -1)).reshape(target.shape),
        lambda matrices: tags(matrices.reshape(count, rows, -1)).reshape(target.shape),
        aliasing=overlap.distinct,
    )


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
