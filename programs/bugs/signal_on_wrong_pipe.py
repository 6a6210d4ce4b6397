"""A cross-core signal waits for the earlier work of one pipe only. This one names the pipe that loads.

So the other core may be told that the data is in GM while PIPE_MTE3 is still storing it.
"""

import numpy as np

import cceinterp as ci
from cceinterp.cce import *


@ci.kernel(core="vector")
def swap_halves(x: ci.Pointer, shared: ci.Pointer, y: ci.Pointer) -> None:
    set_ffts_base_addr(0)
    tile, mine = ubuf(float32, 0), get_block_idx() * 64
    copy_gm_to_ubuf(tile, x + mine, 0, 1, 8, 0, 0)
    set_flag(PIPE_MTE2, PIPE_MTE3, EVENT_ID0)
    wait_flag(PIPE_MTE2, PIPE_MTE3, EVENT_ID0)
    copy_ubuf_to_gm(shared + mine, tile, 0, 1, 8, 0, 0)  # expect: race
    ffts_cross_core_sync(PIPE_MTE2, 1)  # mode 0, counter 0
    wait_flag_dev(0)

    other = tile + 64
    copy_gm_to_ubuf(other, shared + (64 - mine), 0, 1, 8, 0, 0)  # expect: race
    set_flag(PIPE_MTE2, PIPE_MTE3, EVENT_ID0)
    wait_flag(PIPE_MTE2, PIPE_MTE3, EVENT_ID0)
    copy_ubuf_to_gm(y + mine, other, 0, 1, 8, 0, 0)


if __name__ == "__main__":
    x, y = np.arange(128, dtype=np.float32), ci.empty(128, float32)
    swap_halves[2](x, np.zeros(128, np.float32), y)
    np.testing.assert_array_equal(y, np.roll(x, 64))
