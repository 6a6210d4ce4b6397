"""The softmax of each row of a float32 matrix.

A tile of whole rows sits in UB. Every vector instruction covers a strip of 64 columns, with one repeat for each row.
"""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

import cceinterp as ci
from cceinterp.cce import *

LANES = 64  # float32 elements in a repeat
BLOCK = 8  # and in a block of 32 bytes
TILE_ROWS = 16
MAX_COLUMNS = 255 * BLOCK  # a row's blocks are a repeat stride, which has 8 bits

PARTIAL = ubuf(float32, 0)  # LANES partial results for each row
PER_ROW = PARTIAL + TILE_ROWS * LANES  # one result for each row
SPREAD = PER_ROW + TILE_ROWS  # the same, each filling a block
TILE = SPREAD + TILE_ROWS * BLOCK


def strips(columns: int) -> Iterator[ci.Pointer]:
    """Each strip of the tile, with the mask set to its width. The mask ends up full."""
    for column in range(0, columns, LANES):
        set_vector_mask(0, (1 << min(LANES, columns - column)) - 1)
        yield TILE + column
    set_vector_mask(-1, -1)


def spread_over_blocks(rows: int) -> None:
    pipe_barrier(PIPE_V)
    vbrcb(SPREAD.cast(uint32), PER_ROW.cast(uint32), 1, 8, -(-rows // 8))
    pipe_barrier(PIPE_V)


def softmax_tile(rows: int, columns: int) -> None:
    pitch = -(-columns // BLOCK)  # blocks from one row to the next

    vector_dup(PARTIAL, -np.inf, rows, 1, 1, 8, 8)
    for strip in strips(columns):
        pipe_barrier(PIPE_V)
        vmax(PARTIAL, PARTIAL, strip, rows, 1, 1, 1, 8, 8, pitch)
    pipe_barrier(PIPE_V)
    vcmax(PER_ROW, PARTIAL, rows, 1, 1, 8, ONLY_VALUE)
    spread_over_blocks(rows)

    vector_dup(PARTIAL, 0.0, rows, 1, 1, 8, 8)
    for strip in strips(columns):
        vsub(strip, strip, SPREAD, rows, 1, 1, 0, pitch, pitch, 1)  # a block stride of 0 reuses the row's block
        pipe_barrier(PIPE_V)
        vexp(strip, strip, rows, 1, 1, pitch, pitch)
        pipe_barrier(PIPE_V)
        vadd(PARTIAL, PARTIAL, strip, rows, 1, 1, 1, 8, 8, pitch)
    pipe_barrier(PIPE_V)
    vcadd(PER_ROW, PARTIAL, rows, 1, 1, 8, False)
    spread_over_blocks(rows)

    for strip in strips(columns):
        vdiv(strip, strip, SPREAD, rows, 1, 1, 0, pitch, pitch, 1)


@ci.kernel(core="vector")
def softmax_kernel(x: ci.Pointer, y: ci.Pointer, total_rows: int, columns: int) -> None:
    row_bytes = columns * sizeof(float32)
    for first in range(get_block_idx() * TILE_ROWS, total_rows, get_block_num() * TILE_ROWS):
        rows = min(TILE_ROWS, total_rows - first)
        copy_gm_to_ubuf_align_b32(TILE, x + first * columns, 0, rows, row_bytes, 0, 0, 0, 0)  # each row starts a block
        set_flag(PIPE_MTE2, PIPE_V, EVENT_ID0)
        wait_flag(PIPE_MTE2, PIPE_V, EVENT_ID0)

        softmax_tile(rows, columns)

        set_flag(PIPE_V, PIPE_MTE3, EVENT_ID0)
        wait_flag(PIPE_V, PIPE_MTE3, EVENT_ID0)
        copy_ubuf_to_gm_align_b32(y + first * columns, TILE, 0, rows, row_bytes, 0, 0, 0, 0)
        set_flag(PIPE_MTE3, PIPE_MTE2, EVENT_ID0)  # the next load overwrites the tile
        wait_flag(PIPE_MTE3, PIPE_MTE2, EVENT_ID0)


def softmax(x: NDArray[np.float32], blocks: int = 4) -> NDArray[np.float32]:
    rows, columns = x.shape
    if columns > MAX_COLUMNS:
        raise ValueError(f"a row may have up to {MAX_COLUMNS} columns, not {columns}")
    y = ci.empty(x.shape, np.float32)
    softmax_kernel[blocks](x, y, rows, columns)
    return y


def main(rows: int = 133, columns: int = 301) -> None:
    x = np.random.default_rng(0).normal(0, 5, (rows, columns)).astype(np.float32)
    powers = np.exp(x - x.max(axis=1, keepdims=True), dtype=np.float64)
    np.testing.assert_allclose(softmax(x), powers / powers.sum(axis=1, keepdims=True), rtol=1e-5)
    print(f"The softmax of {rows:,} rows of {columns:,} matches NumPy.")


if __name__ == "__main__":
    main()
