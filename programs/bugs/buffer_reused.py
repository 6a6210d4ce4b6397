"""Each round is ordered within itself, but the next load may overwrite the tile before it has been stored.

A buffer in a loop needs a flag each way: one says that it is full, and the other that it is free again.
"""

import numpy as np

import cceinterp as ci
from cceinterp.cce import *


@ci.kernel(core="vector")
def copy(x: ci.Pointer, y: ci.Pointer) -> None:
    tile = ubuf(float32, 0)
    for start in range(0, 256, 64):
        copy_gm_to_ubuf(tile, x + start, 0, 1, 8, 0, 0)  # expect: race
        set_flag(PIPE_MTE2, PIPE_MTE3, EVENT_ID0)
        wait_flag(PIPE_MTE2, PIPE_MTE3, EVENT_ID0)
        copy_ubuf_to_gm(y + start, tile, 0, 1, 8, 0, 0)


if __name__ == "__main__":
    x, y = np.arange(256, dtype=np.float32), ci.empty(256, float32)
    copy[1](x, y)
    np.testing.assert_array_equal(y, x)
