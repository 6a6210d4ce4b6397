import numpy as np

import cceinterp as ci
from cceinterp.cce import *


@ci.kernel(core="vector")
def kernel(x):
    ub = ubuf(float32, 0)
    copy_gm_to_ubuf(ub, x, 0, 1, 8, 0, 0)  # expect: race
    set_flag(PIPE_V, PIPE_MTE2, EVENT_ID0)
    wait_flag(PIPE_V, PIPE_MTE2, EVENT_ID0)
    vadd(ub, ub, ub, 1, 1, 1, 1, 8, 8, 8)  # expect: race


kernel[1](np.ones(256, np.float32))
