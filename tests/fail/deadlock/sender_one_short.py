import numpy as np

import cceinterp as ci
from cceinterp.cce import *


@ci.kernel(core="mix")
def kernel(x):
    set_ffts_base_addr(0)
    for n in range(3):
        if is_vector():
            wait_flag_dev(0)  # expect: deadlock
        elif n:
            ffts_cross_core_sync(PIPE_FIX, 0x21)


kernel[1](np.ones(256, np.float32))
