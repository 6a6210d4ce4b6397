"""z = x + y for float32 vectors of any length, double-buffered: one tile loads while another is added and stored.

The blocks take tiles in turn. The last tile may be short, which the byte-exact copies and a count mask allow.
"""

from __future__ import annotations

import numpy as np
from numpy.typing import NDArray

import cceinterp as ci
from cceinterp.cce import *

TILE = 2048  # elements
SLOTS = (0, 1)  # each has its own buffers and its own event


@ci.kernel(core="vector")
def add_kernel(x: ci.Pointer, y: ci.Pointer, z: ci.Pointer, count: int) -> None:
    buffers = [[ubuf(float32, (3 * slot + n) * TILE * sizeof(float32)) for n in range(3)] for slot in SLOTS]
    for slot in SLOTS:  # at first every buffer is free
        set_flag(PIPE_V, PIPE_MTE2, slot)
        set_flag(PIPE_MTE3, PIPE_V, slot)
    set_mask_count()

    for step, start in enumerate(range(get_block_idx() * TILE, count, get_block_num() * TILE)):
        slot = step % len(SLOTS)
        x_ub, y_ub, z_ub = buffers[slot]
        length = min(TILE, count - start)
        size = length * sizeof(float32)

        wait_flag(PIPE_V, PIPE_MTE2, slot)  # the slot's last inputs have been added
        copy_gm_to_ubuf_align_b32(x_ub, x + start, 0, 1, size, 0, 0, 0, 0)
        copy_gm_to_ubuf_align_b32(y_ub, y + start, 0, 1, size, 0, 0, 0, 0)
        set_flag(PIPE_MTE2, PIPE_V, slot)

        wait_flag(PIPE_MTE2, PIPE_V, slot)
        wait_flag(PIPE_MTE3, PIPE_V, slot)  # the slot's last result has been stored
        set_vector_mask(0, length)
        vadd(z_ub, x_ub, y_ub, 1, 1, 1, 1, 8, 8, 8)  # in count mode the mask sets the repeats
        set_flag(PIPE_V, PIPE_MTE2, slot)
        set_flag(PIPE_V, PIPE_MTE3, slot)

        wait_flag(PIPE_V, PIPE_MTE3, slot)
        copy_ubuf_to_gm_align_b32(z + start, z_ub, 0, 1, size, 0, 0, 0, 0)
        set_flag(PIPE_MTE3, PIPE_V, slot)

    set_mask_norm()
    set_vector_mask(-1, -1)
    for slot in SLOTS:  # every flag that is set must be waited for
        wait_flag(PIPE_V, PIPE_MTE2, slot)
        wait_flag(PIPE_MTE3, PIPE_V, slot)


def vector_add(x: NDArray[np.float32], y: NDArray[np.float32], blocks: int = 8) -> NDArray[np.float32]:
    z = ci.empty(x.shape, np.float32)
    add_kernel[blocks](x, y, z, x.size)
    return z


def main(count: int = 100_003) -> None:
    x, y = np.random.default_rng(0).standard_normal((2, count), np.float32)
    np.testing.assert_array_equal(vector_add(x, y), x + y)
    print(f"The sum of {count:,} pairs matches NumPy.")


if __name__ == "__main__":
    main()
