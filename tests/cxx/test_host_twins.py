import numpy as np
import pytest

import cceinterp as ci

TWINS = """
#define INLINE inline __aicore__
#define DEVICE INLINE
INLINE int one(int) { return 1; }
long one(int);
static int two(int) { return 20; }
DEVICE int two(int) { return 2; }
DEVICE int three(int) { return 3; }
extern "C" int three(int);
__global__ __aicore__ void k(__gm__ int *out) { *out = one(0) + two(0) + three(0); }
"""


def test_a_kernel_calls_the_device_function_of_a_pair(compiler, tmp_path):
    (path := tmp_path / "k.cpp").write_text(TWINS)
    out = np.zeros(1, np.int32)
    with ci.options(checks=False):
        ci.compile(path, core="vector").k[1](out)
    assert out[0] == 6


def test_two_device_functions_still_clash(compiler, tmp_path):
    (path := tmp_path / "k.cpp").write_text(TWINS.replace("static int two", "DEVICE int two"))
    with pytest.raises(ci.KernelError, match="redefinition of 'two'"):
        ci.compile(path, core="vector")
