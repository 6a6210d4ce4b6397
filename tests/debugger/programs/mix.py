import numpy as np

import cceinterp as ci
from cceinterp.cce import *


def signal(pipe, flag):
    ffts_cross_core_sync(pipe, 1 | 2 << 4 | flag << 8)


@ci.kernel(core="mix")
def relay(x, middle, y):
    set_ffts_base_addr(0)
    if is_cube():
        copy_gm_to_cbuf(cbuf(int32, 0), x, 0, 1, 2, 0, 0, PAD_NONE)
        pipe_barrier(PIPE_ALL)
        copy_cbuf_to_gm(middle, cbuf(int32, 0), 0, 1, 2, 0, 0)
        signal(PIPE_MTE3, 3)
        wait_flag_dev(4)
    else:
        mine, ub = get_subblockid() * 8, ubuf(int32, 0)
        wait_flag_dev(3)
        copy_gm_to_ubuf(ub, middle + mine, 0, 1, 1, 0, 0)
        pipe_barrier(PIPE_ALL)
        copy_ubuf_to_gm(y + mine, ub, 0, 1, 1, 0, 0)
        signal(PIPE_MTE3, 4)


relay[1](np.arange(16, dtype=np.int32), ci.empty(16, np.int32), ci.empty(16, np.int32))
