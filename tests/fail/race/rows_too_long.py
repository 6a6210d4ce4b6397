import numpy as np

import cceinterp as ci
from cceinterp.cce import *


@ci.kernel(core="vector")
def kernel(x):
    ub = ubuf(float32, 0)
    copy_gm_to_ubuf(ub, x, 0, 1, 9, 0, 0)  # expect: race
    copy_gm_to_ubuf(ub + 64, x + 64, 0, 1, 9, 0, 0)  # expect: race


kernel[1](np.ones(256, np.float32))
