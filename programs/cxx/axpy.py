"""Runs axpy.cce, a double-buffered vector kernel in C++."""

from pathlib import Path

import numpy as np

import cceinterp as ci

if __name__ == "__main__":
    module = ci.compile(Path(__file__).with_suffix(".cce"), core="vector", define={"TILE": 256})
    x, y = np.random.default_rng(0).standard_normal((2, 4096)).astype(np.float16)
    z = ci.empty(x.shape, np.float16)
    alpha = np.float16(0.3)
    module.axpy[4](x, y, z, alpha, x.size)
    np.testing.assert_array_equal(z, alpha * x + y)
