"""Each block owns 20 floats, but a plain copy moves whole 32-byte blocks, so it stores 24.

The extra 4 land in the next block's part, and nothing orders two blocks. copy_ubuf_to_gm_align_b32 counts bytes.
"""

import numpy as np

import cceinterp as ci
from cceinterp.cce import *


@ci.kernel(core="vector")
def number_parts(y: ci.Pointer) -> None:
    tile, start = ubuf(float32, 0), get_block_idx() * 20
    vector_dup(tile, float(get_block_idx()), 1, 1, 1, 8, 8)
    set_flag(PIPE_V, PIPE_MTE3, EVENT_ID0)
    wait_flag(PIPE_V, PIPE_MTE3, EVENT_ID0)
    copy_ubuf_to_gm(y + start, tile, 0, 1, 3, 0, 0)  # expect: race


if __name__ == "__main__":
    y = ci.empty(64, float32)
    number_parts[2](y)
    np.testing.assert_array_equal(y[:40], np.repeat([0, 1], 20))
