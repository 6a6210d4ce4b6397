"""The set names its pipes in the wrong order, so it is another flag, and the wait never ends.

Both calls take the pipe that signals first, and the pipe that waits second.
"""

import numpy as np

import cceinterp as ci
from cceinterp.cce import *


@ci.kernel(core="vector")
def copy(x: ci.Pointer, y: ci.Pointer) -> None:
    tile = ubuf(float32, 0)
    copy_gm_to_ubuf(tile, x, 0, 1, 8, 0, 0)
    set_flag(PIPE_MTE3, PIPE_MTE2, EVENT_ID0)
    wait_flag(PIPE_MTE2, PIPE_MTE3, EVENT_ID0)  # expect: deadlock
    copy_ubuf_to_gm(y, tile, 0, 1, 8, 0, 0)


if __name__ == "__main__":
    x, y = np.arange(64, dtype=np.float32), ci.empty(64, float32)
    copy[1](x, y)
    np.testing.assert_array_equal(y, x)
