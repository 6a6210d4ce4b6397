import numpy as np

import cceinterp as ci
from cceinterp.cce import *


@ci.kernel(core="vector")
def kernel(x):
    copy_gm_to_ubuf(ubuf(float32, 0), x, 0, 1, 8, 0, 0)  # expect: dtype


kernel[1](np.ones(256))
