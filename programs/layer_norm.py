"""Layer norm over the rows of a float32 matrix, on several vector cores, with double buffering.

One repeat takes 64 columns of one row, so an instruction covers a strip of the whole tile. The last strip has a
narrower mask, and the last tile fewer rows.
"""

from collections.abc import Iterator

import numpy as np

import cceinterp as ci
from cceinterp import Pointer
from cceinterp.cce import *

TILE_ROWS = 16
MAX_COLUMNS = 1024
LANES = 64  # float32 elements in a repeat
BLOCK = 8  # float32 elements in 32 bytes
EPSILON = 1e-5

TILES = ubuf(float32, 0)  # two slots
GAMMA = TILES + 2 * TILE_ROWS * MAX_COLUMNS
BETA = GAMMA + MAX_COLUMNS
PARTIAL = BETA + MAX_COLUMNS  # a repeat for each row
MEAN = PARTIAL + TILE_ROWS * LANES  # an element for each row
SPREAD = MEAN + TILE_ROWS  # a block for each row


def use_lanes(count: int) -> None:
    set_vector_mask(0, (1 << count) - 1)


def strips(columns: int) -> Iterator[int]:
    """Yields the first column of each strip, with the mask set to the strip's width."""
    for start in range(0, columns, LANES):
        use_lanes(min(LANES, columns - start))
        yield start


def spread_mean(tile: Pointer, rows: int, columns: int, pitch: int, *, squared: bool) -> None:
    """Fills block r of SPREAD with the mean of row r, or of its squares."""
    use_lanes(LANES)
    vector_dup(PARTIAL, 0.0, TILE_ROWS, 1, 0, 8, 0)
    pipe_barrier(PIPE_V)
    for start in strips(columns):
        if squared:
            vmla(PARTIAL, tile + start, tile + start, rows, 1, 1, 1, 8, pitch, pitch)
        else:
            vadd(PARTIAL, PARTIAL, tile + start, rows, 1, 1, 1, 8, 8, pitch)
        pipe_barrier(PIPE_V)
    use_lanes(LANES)
    vcadd(MEAN, PARTIAL, TILE_ROWS, 1, 1, 8, False)
    pipe_barrier(PIPE_V)
    vbrcb(SPREAD.cast(uint32), MEAN.cast(uint32), 1, 8, TILE_ROWS // BLOCK)
    pipe_barrier(PIPE_V)
    vmuls(SPREAD, SPREAD, 1 / columns, TILE_ROWS // BLOCK, 1, 1, 8, 8)
    pipe_barrier(PIPE_V)


def normalize(tile: Pointer, rows: int, columns: int) -> None:
    pitch = -(-columns // BLOCK)  # blocks from one row to the next
    spread_mean(tile, rows, columns, pitch, squared=False)
    for start in strips(columns):
        vsub(tile + start, tile + start, SPREAD, rows, 1, 1, 0, pitch, pitch, 1)

    spread_mean(tile, rows, columns, pitch, squared=True)
    vadds(SPREAD, SPREAD, EPSILON, TILE_ROWS // BLOCK, 1, 1, 8, 8)
    pipe_barrier(PIPE_V)
    vsqrt(SPREAD, SPREAD, TILE_ROWS // BLOCK, 1, 1, 8, 8)
    pipe_barrier(PIPE_V)
    for start in strips(columns):
        strip = tile + start
        vdiv(strip, strip, SPREAD, rows, 1, 1, 0, pitch, pitch, 1)
        pipe_barrier(PIPE_V)
        vmul(strip, strip, GAMMA + start, rows, 1, 1, 1, pitch, pitch, 0)
        pipe_barrier(PIPE_V)
        vadd(strip, strip, BETA + start, rows, 1, 1, 1, pitch, pitch, 0)


@ci.kernel(core="vector")
def layer_norm(x: Pointer, gamma: Pointer, beta: Pointer, y: Pointer, total_rows: int, columns: int) -> None:
    assert columns <= MAX_COLUMNS
    row_bytes = columns * sizeof(float32)
    copy_gm_to_ubuf_align_b32(GAMMA, gamma, 0, 1, row_bytes, 0, 0, 0, 0)
    copy_gm_to_ubuf_align_b32(BETA, beta, 0, 1, row_bytes, 0, 0, 0, 0)
    for slot in (0, 1):
        set_flag(PIPE_MTE3, PIPE_MTE2, slot)

    first_rows = range(get_block_idx() * TILE_ROWS, total_rows, get_block_num() * TILE_ROWS)
    for turn, first in enumerate(first_rows):
        slot, rows = turn % 2, min(TILE_ROWS, total_rows - first)
        tile = TILES + slot * TILE_ROWS * MAX_COLUMNS
        wait_flag(PIPE_MTE3, PIPE_MTE2, slot)
        copy_gm_to_ubuf_align_b32(tile, x + first * columns, 0, rows, row_bytes, 0, 0, 0, 0)
        set_flag(PIPE_MTE2, PIPE_V, slot)
        wait_flag(PIPE_MTE2, PIPE_V, slot)
        normalize(tile, rows, columns)
        set_flag(PIPE_V, PIPE_MTE3, slot)
        wait_flag(PIPE_V, PIPE_MTE3, slot)
        copy_ubuf_to_gm_align_b32(y + first * columns, tile, 0, rows, row_bytes, 0, 0, 0, 0)
        set_flag(PIPE_MTE3, PIPE_MTE2, slot)

    for slot in (0, 1):
        wait_flag(PIPE_MTE3, PIPE_MTE2, slot)
    set_vector_mask(-1, -1)


def main() -> None:
    rows, columns = 150, 203
    rng = np.random.default_rng(0)
    x = rng.normal(3, 2, (rows, columns)).astype(np.float32)
    gamma, beta = rng.standard_normal((2, columns), np.float32)
    y = ci.empty(x.shape, float32)

    layer_norm[3](x, gamma, beta, y, rows, columns)

    expected = (x - x.mean(1, keepdims=True)) / np.sqrt(x.var(1, keepdims=True) + EPSILON) * gamma + beta
    np.testing.assert_allclose(y, expected, rtol=1e-5, atol=1e-5)


if __name__ == "__main__":
    main()
