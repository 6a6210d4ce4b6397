"""Runs matmul.cce, a cube kernel that is a C++ template."""

from pathlib import Path

import numpy as np

import cceinterp as ci

if __name__ == "__main__":
    module = ci.compile(Path(__file__).with_suffix(".cce"), core="cube")
    rng = np.random.default_rng(0)
    a = rng.integers(-4, 5, (3, 32, 64)).astype(np.float16)
    b = rng.integers(-4, 5, (3, 64, 48)).astype(np.float16)
    c = ci.empty((3, 32, 48), np.float32)
    a_fractals = np.concatenate([ci.layouts.to_zz(matrix) for matrix in a])
    b_fractals = np.concatenate([ci.layouts.to_zn(matrix) for matrix in b])
    module["batched_matmul<32, 64, 48>"][len(c)](a_fractals, b_fractals, c)
    np.testing.assert_array_equal(c, a.astype(np.float32) @ b.astype(np.float32))
