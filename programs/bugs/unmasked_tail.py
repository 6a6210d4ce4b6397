"""Only 40 floats are loaded, but the sum takes all 64 lanes, and so whatever the last kernel left in UB.

set_vector_mask(0, (1 << 40) - 1) keeps the other lanes out.
"""

import numpy as np

import cceinterp as ci
from cceinterp.cce import *


@ci.kernel(core="vector")
def add_up(x: ci.Pointer, y: ci.Pointer) -> None:
    tile, total = ubuf(float32, 0), ubuf(float32, 256)
    copy_gm_to_ubuf(tile, x, 0, 1, 5, 0, 0)
    set_flag(PIPE_MTE2, PIPE_V, EVENT_ID0)
    wait_flag(PIPE_MTE2, PIPE_V, EVENT_ID0)
    vcadd(total, tile, 1, 1, 1, 8, False)  # expect: uninitialized
    set_flag(PIPE_V, PIPE_MTE3, EVENT_ID0)
    wait_flag(PIPE_V, PIPE_MTE3, EVENT_ID0)
    copy_ubuf_to_gm_align_b32(y, total, 0, 1, 4, 0, 0, 0, 0)


if __name__ == "__main__":
    x, y = np.arange(40, dtype=np.float32), ci.empty(1, float32)
    add_up[1](x, y)
    np.testing.assert_array_equal(y, x.sum())
