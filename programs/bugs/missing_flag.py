"""The add is issued after the load, but on another pipe, and nothing makes it wait.

With `--schedule lazy --keep-going` the add really runs first, and the result is wrong.
"""

import numpy as np

import cceinterp as ci
from cceinterp.cce import *


@ci.kernel(core="vector")
def double(x: ci.Pointer, y: ci.Pointer) -> None:
    tile = ubuf(float32, 0)
    copy_gm_to_ubuf(tile, x, 0, 1, 8, 0, 0)  # expect: race
    vadd(tile, tile, tile, 1, 1, 1, 1, 8, 8, 8)  # expect: race
    set_flag(PIPE_V, PIPE_MTE3, EVENT_ID0)
    wait_flag(PIPE_V, PIPE_MTE3, EVENT_ID0)
    copy_ubuf_to_gm(y, tile, 0, 1, 8, 0, 0)


if __name__ == "__main__":
    x, y = np.arange(64, dtype=np.float32), ci.empty(64, float32)
    double[1](x, y)
    np.testing.assert_array_equal(y, 2 * x)
