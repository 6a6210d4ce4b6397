"""The scalar units of a dav-3510 block meet in the SSBuffer."""

import numpy as np
import pytest

import cceinterp as ci

SOURCE = """
__global__ __aicore__ __mix__(1, 1) void k(__gm__ float *out, int waits, int at) {
    auto *ready = (__ssbuf__ uint32_t *)0;
    auto *value = (__ssbuf__ float *)get_imm(at);
#ifdef __DAV_VEC__
    *value = get_block_idx() + 0.5f;
    *ready = 1;
#else
    while (waits && !*ready) {}
    out[16 * get_block_idx()] = *value;
#endif
}
"""


@pytest.fixture(scope="module")
def kernel(compiler, tmp_path_factory):
    (path := tmp_path_factory.mktemp("ssbuffer") / "k.cpp").write_text(SOURCE)
    return ci.compile(path, target="dav-3510").k


def test_each_block_has_its_own(kernel, findings):
    out = np.zeros((2, 16), np.float32)
    assert findings(kernel, out, 1, 3068, blocks=2) == []
    assert out[:, 0].tolist() == [0.5, 1.5]


@pytest.mark.parametrize(("waits", "at", "code"), [(0, 32, "race"), (1, 3072, "out-of-bounds")])
def test_its_accesses_are_checked(kernel, findings, waits, at, code):
    found = findings(kernel, np.zeros(16, np.float32), waits, at)
    assert {each.code for each in found} == {code}
    assert "SSBuffer[" in found[0].message
