"""A scalar store is not published by issuing something after it: the copy may still read the old value.

The scalar unit is a pipe like the others here, and needs a flag from PIPE_S.
"""

import numpy as np

import cceinterp as ci
from cceinterp.cce import *


@ci.kernel(core="vector")
def patch_first(x: ci.Pointer, y: ci.Pointer) -> None:
    tile = ubuf(float32, 0)
    copy_gm_to_ubuf(tile, x, 0, 1, 8, 0, 0)
    set_flag(PIPE_MTE2, PIPE_S, EVENT_ID0)
    wait_flag(PIPE_MTE2, PIPE_S, EVENT_ID0)
    tile[0] = 7.0  # expect: race
    copy_ubuf_to_gm(y, tile, 0, 1, 8, 0, 0)  # expect: race


if __name__ == "__main__":
    x, y = np.arange(64, dtype=np.float32), ci.empty(64, float32)
    patch_first[1](x, y)
    np.testing.assert_array_equal(y, [7, *x[1:]])
