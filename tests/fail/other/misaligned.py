import numpy as np

import cceinterp as ci
from cceinterp.cce import *


@ci.kernel(core="vector")
def kernel(x):
    ub = ubuf(float32, 0)
    copy_gm_to_ubuf(ub + 4, x, 0, 1, 8, 0, 0)  # expect: alignment


kernel[1](np.ones(256, np.float32))
