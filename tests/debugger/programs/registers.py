import numpy as np

import cceinterp as ci
from cceinterp.cce import *


def square(value, active):
    vmul(value, value, value, active)


@ci.kernel(core="vector", target="dav-3510")
def squares(x, count, shift):
    tile, out, size = ubuf(float32, 0), ubuf(half, 1024), 4 * count
    copy_gm_to_ubuf_align_v2(tile, x, 0, 1, size, 0, 0, False, 0, size, size)
    pipe_barrier(PIPE_ALL)
    with __VEC_SCOPE__:
        value, short, left = vector_f32(), vector_f16(), variable(count)
        for start in range(0, count, 64):
            active = plt_b32(left, POST_UPDATE)
            vlds(value, tile, start + shift * start // 64, NORM)
            square(value, active)
            vcvt(short, value, active, ROUND_R, RS_DISABLE, PART_EVEN)
            vsts(short, out, start, PK_B32, active)
    pipe_barrier(PIPE_ALL)


squares[1](np.arange(70, dtype=np.float32), 70, 0)
squares[1](np.arange(70, dtype=np.float32), 70, 1)
