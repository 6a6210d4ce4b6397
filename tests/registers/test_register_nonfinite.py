"""An infinity is followed lane by lane through vector functions, and put down to the instruction that made it."""

import numpy as np
import pytest

import cceinterp as ci
from cceinterp.cce import *

X, Y, Z = (ubuf(float32, 2048 * n) for n in range(3))


def added(target, source, adding=64, storing=64):
    with __VEC_SCOPE__:
        value, total = vector_f32(), vector_f32()
        vlds(value, source, 0, NORM)
        vadd(total, value, value, plt_b32(adding), MODE_ZEROING)
        vsts(total, target, 0, NORM_B32, plt_b32(storing))


@pytest.mark.parametrize(
    ("last", "adding", "storing", "made"),
    [(3e38, 64, 64, True), (3e38, 63, 64, False), (3e38, 64, 63, False), (np.inf, 64, 64, False), (1, 64, 64, False)],
)
def test_only_a_lane_that_is_made_and_kept_counts(last, adding, storing, made):
    @ci.kernel(core="vector", target="dav-3510")
    def kernel(x):
        for tile in (X, Y):
            copy_gm_to_ubuf(tile, x + 64 * (tile == Y), 0, 1, 8, 0, 0)
        pipe_barrier(PIPE_ALL)
        added(Y, X, adding, storing)
        added(Z, Y)
        pipe_barrier(PIPE_ALL)
        copy_ubuf_to_gm(x, Z, 0, 1, 8, 0, 0)

    x = np.ones(128, np.float32)
    x[63] = last
    with ci.options(keep_going=True):
        found = kernel[1](x).diagnostics
    assert [each.message for each in found] == [
        "vadd makes an infinity, which reaches 1 element of x[0xfc:0x100]"
    ] * made
    assert all(each.sites[0].stack[1].line == each.sites[1].line - 3 for each in found)


def exponential(a, b, every):
    vexp(b, a, every, MODE_ZEROING)


def vanishing(a, b, every):
    vexp(b, a, every, MODE_ZEROING)
    vdiv(b, a, b, every, MODE_ZEROING)


def times_infinity(a, b, every):
    vmuls(b, a, float("inf"), every, MODE_ZEROING)


def chosen(a, b, every):
    vexp(b, a, every, MODE_ZEROING)
    vcmps_lt(small := vector_bool(), a, 50.0, every)
    vsel(b, b, a, small)


def summed(a, b, every):
    vcadd(b, a, every, MODE_ZEROING)


def through_half(a, b, every):
    vcvt(narrow := vector_f16(), a, every, ROUND_R, RS_DISABLE, PART_EVEN)
    vcvt(b, narrow, pset_b16(PAT_ALL), PART_EVEN)


@pytest.mark.parametrize(
    ("steps", "value", "maker"),
    [
        (exponential, 100, "vexp"),
        (exponential, 80, None),
        (vanishing, 100, None),
        (times_infinity, 0, "vmuls"),
        (times_infinity, 1, None),
        (chosen, 100, None),
        (summed, 1e38, "vcadd"),
        (through_half, 1e5, "vcvt"),
        (through_half, -np.inf, None),
    ],
)
def test_the_instruction_that_made_it(steps, value, maker):
    @ci.kernel(core="vector", target="dav-3510")
    def kernel(x):
        set_ctrl(0)
        copy_gm_to_ubuf(X, x, 0, 1, 8, 0, 0)
        pipe_barrier(PIPE_ALL)
        with __VEC_SCOPE__:
            a, b, every = vector_f32(), vector_f32(), plt_b32(64)
            vlds(a, X, 0, NORM)
            steps(a, b, every)
            vsts(b, X, 0, NORM_B32, every)
        pipe_barrier(PIPE_ALL)
        copy_ubuf_to_gm(x, X, 0, 1, 8, 0, 0)

    with ci.options(keep_going=True):
        found = kernel[1](np.full(64, value, np.float32)).diagnostics
    assert [(each.code, each.sites[0].intrinsic) for each in found] == [("nonfinite", maker)] * bool(maker)
