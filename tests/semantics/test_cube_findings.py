"""What mad and the ways out of L0C refuse, what they order, and where their undefined data goes."""

import ml_dtypes
import numpy as np
import pytest

from cceinterp import cce
from cceinterp.cce import *
from tests.harness import codes, run

C, A, B = cc(float32, 0), ca(half, 0), cb(half, 0)
INTEGERS = cc(int32, 0), ca(int8, 0), cb(int8, 0)
FP8 = ml_dtypes.float8_e4m3fn
FILLED = {space: np.zeros(size, np.uint8) for space, size in (("ca", 8192), ("cb", 8192), ("cc", 16384))}


def found(body, target="dav-c220", memory=FILLED):
    return codes(body, np.zeros(8192, np.float32), core="cube", target=target, memory=memory)


def fix(dst, *, src=C, n=32, m=16, step=32, src_step=16, unit=0, mode=0, relu=0, split=0, nd=0, name="gm"):
    getattr(cce, f"copy_matrix_cc_to_{name}")(dst, src, 0, n, m, step, src_step, unit, mode, relu, split, nd)


def fix_950(dst, *, n=32, m=16, step=256, dual=None, unit=0, mode=0, relu=0, split=0, nd=0, dn=0, post=0):
    name, routing = (copy_matrix_cc_to_gm, [0]) if dual is None else (copy_matrix_cc_to_ub, [dual, 0])
    name(dst, C, 0, n, m, step, 16, *routing, 0, unit, mode, relu, split, nd, post, *[0] * 9, dn)


def then(first, second):
    set_flag(first, second, EVENT_ID0)
    wait_flag(first, second, EVENT_ID0)


ON_C220 = {
    "a half result": ("dtype", lambda gm: mad(cc(half, 0), A, B, 16, 16, 16, 0, 0, 0, 1)),
    "mixed inputs": ("dtype", lambda gm: mad(C, A, cb(float32, 0), 16, 16, 16, 0, 0, 0, 1)),
    "A and B swapped": ("address-space", lambda gm: mad(C, B, A, 16, 16, 16, 0, 0, 0, 1)),
    "C inside a fractal": ("alignment", lambda gm: mad(C + 128, A, B, 16, 16, 16, 0, 0, 0, 1)),
    "k past 12 bits": ("operand", lambda gm: mad(C, A, B, 16, 4096, 16, 0, 0, 0, 1)),
    "unit flag 1": ("operand", lambda gm: mad(C, A, B, 16, 16, 16, 1, 0, 0, 1)),
    "C past L0C": ("out-of-bounds", lambda gm: mad(C, A, B, 256, 16, 129, 0, 0, 0, 1)),
    "A past L0A": ("out-of-bounds", lambda gm: mad(C, A, B, 256, 129, 16, 0, 0, 0, 1)),
    "a crooked bias": ("alignment", lambda gm: mad(C, A, B, 32, 16, 16, 16, 0, 0, 1, 0)),
    "an unused crooked bias": (None, lambda gm: mad(C, A, B, 32, 16, 16, 16, 0, 0, 1, 1)),
    "a bias past BT": ("out-of-bounds", lambda gm: mad(C, A, B, 960, 16, 16, 17, 0, 0, 1, 0)),
    "weight offsets": ("unsupported", lambda gm: mad(C, A, B, 16, 16, 16, 0, 0, 0, 0, 1, 0, 1)),
    "odd k in int4": ("operand", lambda gm: mad_s4(*INTEGERS, 16, 63, 16, 0, 0, 0, 1)),
    "a sparse vector": ("operand", lambda gm: mad_sp(*INTEGERS, 1, 64, 16, 0, 0, 1)),
    "plain NZ": (None, fix),
    "ND without its register": ("unset-register", lambda gm: fix(gm, nd=1)),
    "no matrices": (None, lambda gm: (set_nd_para(0), fix(gm + 9000, nd=1))),
    "leaky without a slope": ("unset-register", lambda gm: fix(gm.cast(half), mode=F322F16, relu=2)),
    "leaky to float32": ("operand", lambda gm: (set_lrelu_alpha(0.5), fix(gm, relu=2))),
    "half without a mode": ("operand", lambda gm: fix(gm.cast(half))),
    "a mode for other types": ("operand", lambda gm: fix(gm.cast(half), mode=DEQF16)),
    "an undocumented mode": ("unsupported", lambda gm: fix(gm.cast(int16), src=INTEGERS[0], mode=DEQS16)),
    "a number for a scale's bits": ("operand", lambda gm: (set_quant_pre(2), fix(gm.cast(int8), mode=QF322B8_PRE))),
    "float32 to L1": ("dtype", lambda gm: fix(cbuf(float32, 0), name="cbuf")),
    "a ragged source stride": ("operand", lambda gm: fix(gm, src_step=20)),
    "strides of a lone group": (None, lambda gm: fix(gm, n=16, step=0, src_step=20)),
    "a destination stride of 0": ("operand", lambda gm: fix(gm, step=0)),
    "overlapping groups": ("overlap", lambda gm: fix(gm, step=31)),
    "overlapping rows": ("overlap", lambda gm: (set_nd_para(1), fix(gm, step=31, nd=1))),
    "overlapping matrices": ("overlap", lambda gm: (set_nd_para(2 | 1 << 16 | 511 << 32), fix(gm, nd=1))),
    "past GM": ("out-of-bounds", lambda gm: fix(gm + 7681)),
    "past FB": ("out-of-bounds", lambda gm: (set_fpc(55 << 8), fix(gm.cast(int8), mode=VQF322B8_PRE))),
    "a huge repeated source": ("out-of-bounds", lambda gm: fix(gm.cast(int8), n=4080, m=2048, src_step=0, mode=24)),
    "split with ND": ("operand", lambda gm: fix(gm, split=1, nd=1)),
    "split with a unit flag": (None, lambda gm: (mad(C, A, B, 16, 16, 32, 3, 0, 0, 1), fix(gm, split=1, unit=3))),
    "split of 12 columns": ("operand", lambda gm: fix(gm, split=1, n=12)),
    "32 int4 columns": ("operand", lambda gm: fix(gm.cast(void), mode=QF322S4_PRE, name="gm_b4")),
    "half a byte": ("unsupported", lambda gm: (set_nd_para(1), fix(gm.cast(void), n=3, nd=1, mode=26, name="gm_b4"))),
}
ON_3510 = {
    "plain NZ": (None, fix_950),
    "ND and DN": ("operand", lambda gm: fix_950(gm, nd=1, dn=1)),
    "ND without its register": ("unset-register", lambda gm: fix_950(gm, nd=1)),
    "DN without its register": ("unset-register", lambda gm: (set_loop3_para(1), fix_950(gm, dn=1))),
    "DN with no row stride": ("operand", lambda gm: (set_loop3_para(1), set_channel_para(0), fix_950(gm, dn=1))),
    "a later stage": ("unsupported", lambda gm: fix_950(gm, post=1)),
    "fp8 into int8": ("operand", lambda gm: fix_950(gm.cast(int8), mode=13)),
    "a stride in blocks": ("overlap", lambda gm: fix_950(gm, step=32)),
    "UB without vector cores": ("wrong-core", lambda gm: fix_950(ubuf(float32, 0), dual=0)),
    "odd rows for two": ("operand", lambda gm: fix_950(ubuf(float32, 0), dual=1, m=3)),
    "16 columns for two": ("operand", lambda gm: fix_950(ubuf(float32, 0), dual=2, n=16)),
    "ReLU for two": ("operand", lambda gm: fix_950(ubuf(float32, 0), dual=1, relu=1)),
    "split rows": ("operand", lambda gm: fix_950(gm, nd=1, split=1)),
    "fp8 and hifloat8": ("dtype", lambda gm: mad(C, ca(FP8, 0), cb(hifloat8, 0), 16, 32, 16, 0, 0, 0, 1)),
    "NZ of 5 columns": ("operand", lambda gm: fix_950(gm, n=5)),
    "int4": ("wrong-core", lambda gm: mad_s4(*INTEGERS, 16, 64, 16, 0, 0, 0, 1)),
    "set_nd_para": ("wrong-core", lambda gm: set_nd_para(1)),
}
ON_M200 = {
    "a fixpipe": ("wrong-core", fix),
    "float32 inputs": ("dtype", lambda gm: mad(C, ca(float32, 0), cb(float32, 0), 16, 16, 16, 1)),
    "C inside a fractal": ("alignment", lambda gm: mad(C + 128, A, B, 16, 16, 16, 1)),
    "a half C at 512": (None, lambda gm: mad(cc(half, 512), A, B, 16, 16, 16, 1)),
    "Winograd": ("unsupported", lambda gm: mad(C, A, B, 16, 16, 16, 0, 0, 1, 0, 0, 0, 1)),
    "half without a mode": ("operand", lambda gm: copy_matrix_cc_to_ubuf(ubuf(half, 0), C, 0, 1, 1, 0, 0, 0)),
    "no scale": ("unset-register", lambda gm: copy_matrix_cc_to_ubuf(ubuf(half, 0), INTEGERS[0], 0, 1, 1, 0, 0, 11)),
    "sid 3": ("operand", lambda gm: copy_matrix_cc_to_ubuf(ubuf(int8, 0), INTEGERS[0], 3, 1, 1, 0, 0, 9)),
    "no bursts": (None, lambda gm: copy_matrix_cc_to_ubuf(ubuf(half, 0), INTEGERS[0], 0, 0, 1, 0, 0, 11)),
    "past L0C": ("out-of-bounds", lambda gm: broadcast_ub_to_cc(C, ubuf(float32, 0), 2, 129, 0, 0)),
}
CASES = {"dav-c220": ON_C220, "dav-3510": ON_3510, "dav-m200": ON_M200}


@pytest.mark.parametrize(("target", "name"), [(target, name) for target in CASES for name in CASES[target]])
def test_operands(target, name):
    code, body = CASES[target][name]
    assert found(body, target) == ([code] if code else [])


@pytest.mark.parametrize(("m", "n", "expected"), [(48, 48, ["race"]), (32, 80, []), (17, 65, [])])
def test_only_mads_of_ten_fractals_accumulate_without_a_barrier(m, n, expected):
    def body(gm):
        mad(C, A, B, m, 16, n, 0, 0, 0, True)
        mad(C, A, B, m, 16, n, 0, 0, 0, False)

    assert found(body) == expected


@pytest.mark.parametrize(
    ("producing", "consuming", "expected"), [(3, 3, []), (0, 0, ["race"]), (2, 3, ["deadlock"]), (3, 2, ["deadlock"])]
)
def test_unit_flags_hand_a_tile_back_and_forth(producing, consuming, expected):
    def body(gm):
        for tile in range(2):
            mad(C, A, B, 20, 16, 80, producing, 0, 0, True)
            fix(gm + 2048 * tile, m=20, n=80, step=40, src_step=32, unit=consuming)

    assert sorted(set(found(body))) == expected


@pytest.mark.parametrize(("fpc", "expected"), [(1 << 63, []), (0, ["deadlock"])])
def test_set_fpc_clears_the_flags_that_a_partial_copy_leaves(fpc, expected):
    def body(gm):
        mad(C, A, B, 16, 16, 32, 3, 0, 0, True)
        fix(gm, n=16, unit=3)
        set_fpc(fpc)
        mad(C, A, B, 16, 16, 32, 3, 0, 0, True)

    assert found(body) == expected


@pytest.mark.parametrize(
    ("written", "start", "stored", "clean"),
    [
        ({"ca": 160}, (0, 1), (5, 16), True),  # 5 rows of A
        ({"ca": 160}, (0, 1), (6, 16), False),
        ({"cb": 96}, (0, 1), (16, 3), True),  # 3 columns of B
        ({"cb": 96}, (0, 1), (16, 4), False),
        ({"cc": 128}, (0, 1), (16, 16), True),
        ({"cc": 128}, (0, 0), (2, 16), True),  # 2 rows of the earlier C
        ({"cc": 128}, (0, 0), (3, 16), False),
        ({"bt": 28, "cc": 0}, (1, 0), (16, 7), True),  # 7 values of the bias
        ({"bt": 28, "cc": 0}, (1, 0), (16, 8), False),
    ],
)
def test_a_result_depends_on_its_row_its_column_and_its_start(written, start, stored, clean):
    def body(gm):
        mad(C, A, B, 16, 16, 16, 0, 0, *start)
        then(PIPE_M, PIPE_FIX)
        set_nd_para(1)
        fix(gm, m=stored[0], n=stored[1], nd=1)

    memory = FILLED | {space: np.zeros(size, np.uint8) for space, size in written.items()}
    assert found(body, memory=memory) == ([] if clean else ["uninitialized"])


@pytest.mark.parametrize(("k", "expected"), [(16, []), (17, ["uninitialized"])])
def test_nothing_past_k_enters_a_result(k, expected):
    def body(gm):
        mad(C, A, B, 16, k, 16, 0, 0, 0, True)
        then(PIPE_M, PIPE_FIX)
        fix(gm, n=16)

    assert found(body, memory={"ca": np.zeros(512, np.uint8), "cb": np.zeros(512, np.uint8)}) == expected


@pytest.mark.parametrize(("n", "expected"), [(4, []), (5, ["uninitialized"])])
def test_a_column_depends_on_its_quantisation_word(n, expected):
    def body(gm):
        set_nd_para(1)
        fix(gm.cast(int8), n=n, nd=1, mode=VQF322B8_PRE)

    assert found(body, memory=FILLED | {"fbuf": np.zeros(4, np.uint64)}) == expected


def test_a_wrong_mode_is_told_the_right_ones():
    outcome = run(lambda gm: fix(gm), np.zeros(1024, np.int8), core="cube", keep_going=True)
    assert "QF322B8_PRE or VQF322B8_PRE" in outcome.diagnostics[0].hint
