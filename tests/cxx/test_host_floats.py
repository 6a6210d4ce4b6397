"""The stand-ins for the host's 16-bit float classes round as NumPy does."""

import ml_dtypes
import numpy as np

import cceinterp as ci

SOURCE = """
#include <opdev/bfloat16.h>
#include <opdev/fp16_t.h>
__global__ __aicore__ void k(__gm__ float *x, __gm__ float *y, int count) {
    for (int i = 0; i < count; i++) {
        const float number = x[i];
        y[i] = op::fp16_t(number), y[count + i] = op::bfloat16(number);
    }
    y[2 * count] = op::fp16_t(uint16_t(0x3c00));  // bits
}
"""


def test_rounding(compiler, tmp_path):
    (path := tmp_path / "k.cpp").write_text(SOURCE)
    ties = [1 + 2**-8, 1 + 3 * 2**-8, 1 + 2**-11, 1 + 3 * 2**-11]
    x = np.array([*ties, np.nan, -np.inf, 1e-7, *np.random.default_rng(0).normal(0, 99, 50)], np.float32)
    y = np.zeros(2 * x.size + 1, np.float32)
    ci.compile(path, core="vector").k[1](x, y, x.size)
    wanted = [x.astype(kind).astype(np.float32) for kind in (np.float16, ml_dtypes.bfloat16)]
    np.testing.assert_array_equal(y, np.concatenate([*wanted, [1]]))
