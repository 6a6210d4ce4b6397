"""The narrow floats as C++ types."""

import ml_dtypes
import numpy as np
import pytest

import cceinterp as ci
from cceinterp.layouts import from_narrow, to_narrow

SOURCE = """
template <class T> __global__ __aicore__ void convert(__gm__ T *codes, __gm__ float *values, int count, T last) {
    for (int i = 0; i < count; i++) {
        T old = codes[i];
        codes[i] = T(values[i]);
        values[i] = old;
    }
    values[count] = last;
}
template __global__ __aicore__ void convert(__gm__ float8_e4m3_t *, __gm__ float *, int, float8_e4m3_t);
template __global__ __aicore__ void convert(__gm__ float8_e5m2_t *, __gm__ float *, int, float8_e5m2_t);
template __global__ __aicore__ void convert(__gm__ hifloat8_t *, __gm__ float *, int, hifloat8_t);
struct Pair { uint8_t first, second; };
template <class T> __aicore__ void shift(__gm__ T *to) { to[0] = to[1]; }
__global__ __aicore__ void assign(__gm__ uint8_t *bytes) {
    shift(bytes), shift((__gm__ float4_e2m1x2_t *)bytes + 2), shift((__gm__ Pair *)bytes + 2);
    ((__gm__ Pair *)bytes)[4] = {20, 21};
}
"""
NAMES = {"float8_e4m3_t": "float8_e4m3fn", "float8_e5m2_t": "float8_e5m2", "hifloat8_t": "hifloat8"}


@pytest.fixture(scope="module")
def module(compiler, tmp_path_factory):
    (path := tmp_path_factory.mktemp("narrow") / "k.cpp").write_text(SOURCE)
    return ci.compile(path, core="vector", target="dav-3510")


@pytest.mark.parametrize(("c_name", "name"), NAMES.items())
def test_conversions_agree_with_the_hosts(module, c_name, name):
    codes = np.arange(768).astype(np.uint8)
    exact = from_narrow(codes[:256], name)
    ordered = np.sort(exact[np.isfinite(exact)])
    given = np.resize(np.float32([*exact, 1e9, *(ordered[1:] + ordered[:-1]) / 2, *exact * 1.07]), 769)
    values = given.copy()
    module[f"convert<{c_name}>"][1](codes, values, 768, 1.5)
    np.testing.assert_array_equal(values, [*exact, *exact, *exact, 1.5])
    np.testing.assert_array_equal(from_narrow(codes, name), from_narrow(to_narrow(given[:768], name), name))


def test_an_array_of_the_other_fp8_is_refused(module):
    with pytest.raises(ci.KernelError, match="points to float8_e4m3fn, but is given an array of float8_e5m2"):
        module["convert<float8_e4m3_t>"][1](np.zeros(1, ml_dtypes.float8_e5m2), np.zeros(2, np.float32), 1, 0)


def test_objects_in_gm_can_be_assigned(module):
    module.assign[1](data := np.arange(10, dtype=np.uint8))
    assert data.tolist() == [1, 1, 3, 3, 6, 7, 6, 7, 20, 21]
