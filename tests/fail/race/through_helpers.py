import numpy as np

import cceinterp as ci
from cceinterp.cce import *


def load(ub, x):
    copy_gm_to_ubuf(ub, x, 0, 1, 8, 0, 0)


def double(ub):
    vadd(ub, ub, ub, 1, 1, 1, 1, 8, 8, 8)


@ci.kernel(core="vector")
def kernel(x):
    ub = ubuf(float32, 0)
    load(ub, x)  # expect: race
    double(ub)  # expect: race


kernel[1](np.ones(256, np.float32))
