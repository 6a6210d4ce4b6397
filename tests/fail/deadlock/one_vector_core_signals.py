import numpy as np

import cceinterp as ci
from cceinterp.cce import *


@ci.kernel(core="mix")
def kernel(x):
    set_ffts_base_addr(0)
    if is_cube():
        wait_flag_dev(3)  # expect: deadlock
    elif get_subblockid() == 0:
        ffts_cross_core_sync(PIPE_MTE3, 0x321)


kernel[6](np.ones(256, np.float32))
