import numpy as np

import cceinterp as ci
from cceinterp.ascendc import *
from cceinterp.cce import half


@ci.kernel(core="vector")
def double(x):
    pipe, queue, x_gm = TPipe(), TQue[TPosition.VECIN, 1](), GlobalTensor[half]()
    x_gm.SetGlobalBuffer(x)
    pipe.InitBuffer(queue, 1, 256)
    tile = queue.AllocTensor[half]()
    DataCopy(tile, x_gm, 128)
    queue.EnQue(tile)
    tile = queue.DeQue[half]()
    Add(tile, tile, tile, 128)
    queue.FreeTensor(tile)


double[1](np.arange(128, dtype=np.float16))
