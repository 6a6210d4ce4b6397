from pathlib import Path

import numpy as np

import cceinterp as ci

READS_TWICE = """
#include "kernel_operator.h"
#include "basic_api/mock_tensors.h"
__global__ __vector__ void k(__gm__ float *x, int first, int second) {
    AscendC::GlobalTensor<float> data;
    data.SetGlobalBuffer(x, 16384);
    for (int pass = 0; pass < 2; pass++) {
        data.SetL2CacheHint(AscendC::CacheMode(pass ? second : first));
        copy_gm_to_ubuf((__ubuf__ float *)(pass * 65536UL), x, 0, 1, 2048, 0, 0);
    }
}
"""
BYPASS, NORMAL = 0, 1


def test_a_read_that_bypasses_l2_neither_finds_nor_leaves_anything_there(tmp_path, compiler):
    (source := tmp_path / "k.asc").write_text(READS_TWICE)
    kernel = ci.compile(source, toolkit=Path(__file__).parent / "mock_toolkit").k

    def cycles(*modes):
        with ci.options(timing_only=True):
            return kernel[1](np.zeros(16384, np.float32), *modes).cycles

    assert cycles(BYPASS, NORMAL) == cycles(NORMAL, BYPASS) > 1.3 * cycles(NORMAL, NORMAL)
