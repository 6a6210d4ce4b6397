"""Each block stores one word of its own, but the words share a 64-byte line of the scalar unit's data cache.

A line is written back whole, so one block's stale copy can undo the other's store. dcci does not help.
"""

import numpy as np

import cceinterp as ci
from cceinterp.cce import *


@ci.kernel(core="vector")
def double(x: ci.Pointer, y: ci.Pointer) -> None:
    y[get_block_idx()] = 2 * x[get_block_idx()]  # expect: race
    dcci(y, SINGLE_CACHE_LINE)


if __name__ == "__main__":
    x, y = np.arange(2, dtype=np.float32), ci.empty(2, float32)
    double[2](x, y)
    np.testing.assert_array_equal(y, 2 * x)
