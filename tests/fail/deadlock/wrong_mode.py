import numpy as np

import cceinterp as ci
from cceinterp.cce import *


@ci.kernel(core="mix")
def kernel(x):
    set_ffts_base_addr(0)
    if is_cube():
        ffts_cross_core_sync(PIPE_FIX, 0x101)
    else:
        wait_flag_dev(1)  # expect: deadlock


kernel[1](np.ones(256, np.float32))
