import numpy as np

import cceinterp as ci
from cceinterp.cce import *


@ci.kernel(core="mix")
def kernel(x):
    set_ffts_base_addr(0)
    if is_cube():
        copy_gm_to_cbuf(cbuf(float32, 0), x, 0, 1, 8, 0, 0, PAD_NONE)
        pipe_barrier(PIPE_ALL)
        copy_cbuf_to_gm(x + 64, cbuf(float32, 0), 0, 1, 8, 0, 0)  # expect: race
        ffts_cross_core_sync(PIPE_MTE3, 0x21)
    else:
        copy_gm_to_ubuf(ubuf(float32, 0), x + 64, 0, 1, 8, 0, 0)  # expect: race


kernel[1](np.ones(256, np.float32))
