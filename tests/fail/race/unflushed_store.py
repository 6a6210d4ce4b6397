import numpy as np

import cceinterp as ci
from cceinterp.cce import *


@ci.kernel(core="vector")
def kernel(x):
    x[0] = 2.0  # expect: race
    pipe_barrier(PIPE_ALL)
    copy_gm_to_ubuf(ubuf(float32, 0), x, 0, 1, 8, 0, 0)  # expect: race


kernel[1](np.ones(256, np.float32))
