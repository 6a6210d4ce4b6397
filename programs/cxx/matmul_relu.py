"""Runs matmul_relu.cce, a mix kernel in C++: it is compiled once for the cube core and once for the vector cores."""

from pathlib import Path

import numpy as np

import cceinterp as ci

if __name__ == "__main__":
    module = ci.compile(Path(__file__).with_suffix(".cce"), core="mix")
    a, b = np.random.default_rng(0).integers(-4, 5, (2, 32, 32)).astype(np.float16)
    c = ci.empty((32, 32), np.float32)
    module.matmul_relu[1](ci.layouts.to_zz(a), ci.layouts.to_zn(b), c, ffts=0)
    np.testing.assert_array_equal(c, np.maximum(a.astype(np.float32) @ b.astype(np.float32), 0))
