import numpy as np

import cceinterp as ci
from cceinterp.cce import *


@ci.kernel(core="vector")
def kernel(x):
    for _ in range(2):
        wait_flag(PIPE_V, PIPE_MTE2, EVENT_ID0)  # expect: deadlock
        set_flag(PIPE_MTE2, PIPE_V, EVENT_ID0)
        wait_flag(PIPE_MTE2, PIPE_V, EVENT_ID0)
        set_flag(PIPE_V, PIPE_MTE2, EVENT_ID0)


kernel[1](np.ones(256, np.float32))
