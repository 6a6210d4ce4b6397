import numpy as np

import cceinterp as ci
from cceinterp.cce import *


@ci.kernel(core="vector")
def early_wait(x):
    ub = ubuf(int16, 0)
    wait_flag(PIPE_MTE2, PIPE_V, EVENT_ID1)
    set_vector_mask(0, 0xF)
    vadd(ub + 128, ub, ub, 1, 1, 1, 1, 8, 8, 8)
    copy_gm_to_ubuf(ub, x, 0, 1, 1, 0, 0)
    set_flag(PIPE_MTE2, PIPE_V, EVENT_ID1)
    set_flag(PIPE_V, PIPE_S, EVENT_ID0)
    wait_flag(PIPE_V, PIPE_S, EVENT_ID0)
    print("read", ub[131])


early_wait[1](np.arange(16, dtype=np.int16))
early_wait[1](np.arange(16, dtype=np.int16) * 10)
