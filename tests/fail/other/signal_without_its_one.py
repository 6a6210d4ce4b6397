import numpy as np

import cceinterp as ci
from cceinterp.cce import *


@ci.kernel(core="vector")
def kernel(x):
    set_ffts_base_addr(0)
    ffts_cross_core_sync(PIPE_MTE3, 1 + 0 << 8)  # expect: operand


kernel[1](np.ones(256, np.float32))
