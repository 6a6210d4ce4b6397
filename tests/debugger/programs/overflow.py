import cceinterp as ci
from cceinterp.cce import *


@ci.kernel(core="vector")
def powers():
    tile = ubuf(half, 0)
    vector_dup(tile, 20, 1, 1, 1, 8, 8)
    for _ in range(4):
        pipe_barrier(PIPE_V)
        vmul(tile, tile, tile, 1, 1, 1, 1, 8, 8, 8)
    pipe_barrier(PIPE_V)
    vsub(tile, tile, tile, 1, 1, 1, 1, 8, 8, 8)


powers[1]()
