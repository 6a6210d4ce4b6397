import numpy as np

import cceinterp as ci
from cceinterp.cce import *


@ci.kernel(core="vector")
def kernel(x):
    ub = ubuf(float32, 0)
    copy_gm_to_ubuf(ub, x, 0, 8, 1, 4, 0)  # expect: out-of-bounds


kernel[1](np.ones(256, np.float32))
