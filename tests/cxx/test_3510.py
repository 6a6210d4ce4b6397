"""What the library names on dav-3510 compiles, and what is not modelled says so when it is reached."""

import numpy as np
import pytest

import cceinterp as ci

SOURCE = """
__global__ __aicore__ void k(__gm__ float8_e4m3_t *x, __gm__ float8_e4m3_t *y, int path) {
    vector_f32 a, b;
    uint32_t count = 8;
    if (path == 1) plt_b32(count, POST_UPDATE);
    if (path == 2) bisheng::cce::vadd(a, a, b, vector_bool());
    if (path == 3) count = float(float8_e8m0_t());
    auto *ub = (__ubuf__ float8_e4m3_t *)get_imm(0);
    copy_gm_to_ubuf_align_v2(ub, x, 0, 1, 32, 0, 0, false, 0, 32, 32);
    pipe_barrier(PIPE_ALL);
    copy_ubuf_to_gm_align_v2(y, ub, 0, 1, 32, 0, 32, 32);
}
"""


@pytest.fixture(scope="module")
def kernel(compiler, tmp_path_factory):
    (path := tmp_path_factory.mktemp("3510") / "k.cpp").write_text(SOURCE)
    return ci.compile(path, core="vector", target="dav-3510").k


def test_narrow_floats_are_copied_as_bytes(kernel):
    x, y = np.arange(32, dtype=np.uint8), ci.empty(32, np.uint8)
    kernel[1](x, y, 0)
    np.testing.assert_array_equal(y, x)


@pytest.mark.parametrize(
    ("path", "code", "words"), [(1, "wrong-core", "plt_b32"), (2, "wrong-core", "vadd"), (3, "unsupported", "e8m0")]
)
def test_what_cannot_run_is_refused_at_its_line(kernel, path, code, words):
    with pytest.raises(ci.KernelError, match=words) as caught:
        kernel[1](np.zeros(32, np.uint8), np.zeros(32, np.uint8), path)
    (found,) = caught.value.diagnostics
    assert (found.code, found.sites[0].line) == (code, path + 4)
