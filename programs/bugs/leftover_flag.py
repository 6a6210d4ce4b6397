"""The last round says that the tile is free, and nobody waits for that.

This launch gives the right numbers. The flag outlives it, and releases a wait of the next kernel too early.
"""

import numpy as np

import cceinterp as ci
from cceinterp.cce import *


@ci.kernel(core="vector")
def copy(x: ci.Pointer, y: ci.Pointer) -> None:
    tile = ubuf(float32, 0)
    set_flag(PIPE_MTE3, PIPE_MTE2, EVENT_ID0)
    for start in range(0, 256, 64):
        wait_flag(PIPE_MTE3, PIPE_MTE2, EVENT_ID0)
        copy_gm_to_ubuf(tile, x + start, 0, 1, 8, 0, 0)
        set_flag(PIPE_MTE2, PIPE_MTE3, EVENT_ID0)
        wait_flag(PIPE_MTE2, PIPE_MTE3, EVENT_ID0)
        copy_ubuf_to_gm(y + start, tile, 0, 1, 8, 0, 0)
        set_flag(PIPE_MTE3, PIPE_MTE2, EVENT_ID0)  # expect: unconsumed-flag


if __name__ == "__main__":
    x, y = np.arange(256, dtype=np.float32), ci.empty(256, float32)
    copy[1](x, y)
    np.testing.assert_array_equal(y, x)
