import numpy as np

import cceinterp as ci
from cceinterp.cce import *


@ci.kernel(core="vector")
def kernel(x):
    ub = ubuf(float32, 0)
    vadd(ub, ub, ub, 2, 1, 1, 1, 8, -8, 8)  # expect: operand


kernel[1](np.ones(256, np.float32))
