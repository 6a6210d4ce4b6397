import numpy as np

import cceinterp as ci
from cceinterp.cce import *


@ci.kernel(core="vector")
def kernel(x):
    ub = ubuf(float32, 0)
    copy_gm_to_ubuf(ub, x, 0, 1, 8, 0, 0)
    set_flag(PIPE_MTE2, PIPE_MTE3, EVENT_ID0)
    wait_flag(PIPE_MTE2, PIPE_MTE3, EVENT_ID0)
    copy_ubuf_to_gm(x + 64, ub, 0, 1, 8, 0, 0)  # expect: race


kernel[2](np.ones(256, np.float32))
