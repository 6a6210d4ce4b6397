import numpy as np

import cceinterp as ci
from cceinterp.cce import *


@ci.kernel(core="cube")
def load(a):
    l0a = ca(half, 0)
    load_gm_to_ca(l0a, a, 0, 3, 1, 0, 0, inc)
    pipe_barrier(PIPE_ALL)


plain = np.arange(32 * 32).reshape(32, 32).astype(np.float16)
load[1](ci.layouts.to_zz(plain))
