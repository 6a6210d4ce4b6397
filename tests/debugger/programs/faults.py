import sys

import numpy as np

import cceinterp as ci
from cceinterp.cce import *


@ci.kernel(core="vector")
def faulty(x, fault):
    ub, step = ubuf(float32, 0), 8
    copy_gm_to_ubuf(ub, x, 0, 1, 1, 0, 0)
    step += 1
    if fault == "race":
        copy_ubuf_to_gm(x + 8, ub, 0, 1, 1, 0, 0)
    elif fault == "alignment":
        copy_gm_to_ubuf(ub + step, x, 0, 1, 1, 0, 0)
    elif fault == "uninitialized":
        copy_ubuf_to_gm(x + 8, ub + 64, 0, 1, 1, 0, 0)
    elif fault == "deadlock":
        wait_flag(PIPE_MTE2, PIPE_V, EVENT_ID0)
    elif fault == "exception":
        raise ValueError(f"step is {step}")
    step += 1
    pipe_barrier(PIPE_MTE2)


faulty[0 if sys.argv[1] == "launch" else 1](np.arange(16, dtype=np.float32), sys.argv[1])
