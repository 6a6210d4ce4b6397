"""The length of a burst counts 32-byte blocks, not elements, so this copy takes eight times too much.

The device would read on past the array without a word, until it met an unmapped page.
"""

import numpy as np

import cceinterp as ci
from cceinterp.cce import *


@ci.kernel(core="vector")
def copy(x: ci.Pointer, y: ci.Pointer) -> None:
    tile = ubuf(float32, 0)
    copy_gm_to_ubuf(tile, x, 0, 1, 64, 0, 0)  # expect: out-of-bounds
    set_flag(PIPE_MTE2, PIPE_MTE3, EVENT_ID0)
    wait_flag(PIPE_MTE2, PIPE_MTE3, EVENT_ID0)
    copy_ubuf_to_gm(y, tile, 0, 1, 8, 0, 0)


if __name__ == "__main__":
    x, y = np.arange(64, dtype=np.float32), ci.empty(64, float32)
    copy[1](x, y)
    np.testing.assert_array_equal(y, x)
