"""The softmax of each row of a float32 matrix, in the vector registers of the 950.

A tile of whole rows sits in UB, and one vector function takes it in three passes over each row. A row's maximum and sum
never leave the registers. Loads run past the end of a row, and its last predicate keeps those lanes out of the result.
"""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

import cceinterp as ci
from cceinterp.cce import *
from cceinterp.cce import __VEC_SCOPE__  # type checkers take it for private, so they miss it in the line above

LANES = 64  # float32 elements in a register
BLOCK = 8  # and in a block of 32 bytes
TILE_ROWS = 8
MAX_COLUMNS = 4096

TILE = ubuf(float32, 0)


def strips(row: ci.Pointer, columns: int) -> Iterator[tuple[ci.Pointer, Any]]:
    """Each register's worth of a row, with the predicate of its lanes that lie in the row."""
    left = variable(columns)
    for column in range(0, columns, LANES):
        yield row + column, plt_b32(left, POST_UPDATE)


def softmax_row(row: ci.Pointer, columns: int) -> None:
    x, peak, total = vector_f32(), vector_f32(), vector_f32()
    every = pset_b32(PAT_ALL)

    vbr(peak, -np.inf)
    for strip, inside in strips(row, columns):
        vlds(x, strip, 0, NORM)
        vmax(peak, peak, x, inside, MODE_MERGING)  # zeroing would wipe out the other lanes' maxima
    vcmax(peak, peak, every)
    vdup(peak, peak, every, POS_LOWEST, MODE_ZEROING)

    vbr(total, 0.0)
    for strip, inside in strips(row, columns):
        vlds(x, strip, 0, NORM)
        vexpdif(x, x, peak, inside, PART_EVEN)
        vadd(total, total, x, every)
        vsts(x, strip, 0, NORM_B32, inside)
    vcadd(total, total, every)
    vdup(total, total, every, POS_LOWEST, MODE_ZEROING)

    mem_bar(VST_VLD)  # the hardware follows no dependence through UB
    for strip, inside in strips(row, columns):
        vlds(x, strip, 0, NORM)
        vdiv(x, x, total, inside)
        vsts(x, strip, 0, NORM_B32, inside)


@ci.kernel(core="vector", target="dav-3510")
def softmax_kernel(x: ci.Pointer, y: ci.Pointer, total_rows: int, columns: int) -> None:
    row_bytes, pitch = columns * sizeof(float32), -(-columns // BLOCK) * BLOCK
    pitch_bytes = pitch * sizeof(float32)
    for first in range(get_block_idx() * TILE_ROWS, total_rows, get_block_num() * TILE_ROWS):
        rows = min(TILE_ROWS, total_rows - first)
        copy_gm_to_ubuf_align_v2(TILE, x + first * columns, 0, rows, row_bytes, 0, 0, False, 0, row_bytes, pitch_bytes)
        set_flag(PIPE_MTE2, PIPE_V, EVENT_ID0)
        wait_flag(PIPE_MTE2, PIPE_V, EVENT_ID0)

        with __VEC_SCOPE__:
            for row in range(rows):
                softmax_row(TILE + row * pitch, columns)

        set_flag(PIPE_V, PIPE_MTE3, EVENT_ID0)
        wait_flag(PIPE_V, PIPE_MTE3, EVENT_ID0)
        copy_ubuf_to_gm_align_v2(y + first * columns, TILE, 0, rows, row_bytes, 0, row_bytes, pitch_bytes)
        set_flag(PIPE_MTE3, PIPE_MTE2, EVENT_ID0)  # the next load overwrites the tile
        wait_flag(PIPE_MTE3, PIPE_MTE2, EVENT_ID0)


def softmax(x: NDArray[np.float32], blocks: int = 4) -> NDArray[np.float32]:
    rows, columns = x.shape
    if columns > MAX_COLUMNS:
        raise ValueError(f"a row may have up to {MAX_COLUMNS} columns, not {columns}")
    y = ci.empty(x.shape, np.float32)
    softmax_kernel[blocks](x, y, rows, columns)
    return y


def main(rows: int = 37, columns: int = 301) -> None:
    x = np.random.default_rng(0).normal(0, 5, (rows, columns)).astype(np.float32)
    powers = np.exp(x - x.max(axis=1, keepdims=True), dtype=np.float64)
    np.testing.assert_allclose(softmax(x), powers / powers.sum(axis=1, keepdims=True), rtol=1e-5)
    print(f"The softmax of {rows:,} rows of {columns:,} matches NumPy.")


if __name__ == "__main__":
    main()
