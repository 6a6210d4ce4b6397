"""What the arithmetic and the conversions refuse, how they may overlap, and how definedness passes through them."""

import operator
import random

import numpy as np
import pytest

from cceinterp import cce
from cceinterp.cce import float32, half, int8, int16, int32, ubuf, uint8, uint16, uint32
from tests.harness import codes, run
from tests.semantics.elementwise_oracle import Call, Operand
from tests.semantics.exact_numbers import F16, F32, S16, S32

ONE, TWO = (1, 1, 1, 8, 8), (1, 1, 1, 1, 8, 8, 8)  # a dense repeat, for one source and for two


def three(dtype):
    return ubuf(dtype, 0), ubuf(dtype, 1024), ubuf(dtype, 2048)


def counted(count, call):
    cce.set_mask_count()
    cce.set_vector_mask(0, count)
    call()
    cce.set_mask_norm()


def after(first, second):
    return lambda: (first(), second())


def to_int4():
    cce.vconv_f162s4(ubuf(uint8, 0), ubuf(half, 1024), 1, 1, 1, 2, 8)


REFUSED = {
    "integer division": ("dtype", lambda: cce.vdiv(*three(int32), *TWO)),
    "int32 vaddrelu": ("dtype", lambda: cce.vaddrelu(*three(int32), *TWO)),
    "32-bit logic": ("dtype", lambda: cce.vand(*three(uint32), *TWO)),
    "mixed types": ("dtype", lambda: cce.vadd(ubuf(float32, 0), *three(half)[1:], *TWO)),
    "narrowing vmla": ("dtype", lambda: cce.vmla(ubuf(half, 0), *three(float32)[1:], *TWO)),
    "swapped conversion": ("dtype", lambda: cce.vconv_f322f16(ubuf(float32, 0), ubuf(half, 1024), *ONE)),
    "misaligned": ("alignment", lambda: cce.vexp(ubuf(half, 16), ubuf(half, 1024), *ONE)),
    "past the end": ("out-of-bounds", lambda: cce.vabs(ubuf(half, 196608 - 128), ubuf(half, 0), *ONE)),
    "huge count": ("out-of-bounds", lambda: counted(2**40, lambda: cce.vnot(*three(uint16)[:2], *ONE))),
    "256 repeats": ("operand", lambda: cce.vadd(*three(half), 256, *TWO[1:])),
    "dst block stride 0": ("operand", lambda: cce.vadd(*three(half), 1, 0, *TWO[2:])),
    "long shift": ("operand", lambda: cce.vshl(*three(int16)[:2], 17, *ONE)),
    "negative shift": ("operand", lambda: cce.vshr(*three(int32)[:2], -1, *ONE, False)),
    "NaN as an integer": ("operand", lambda: cce.vadds(*three(int32)[:2], float("nan"), *ONE)),
    "odd int4 count": ("operand", lambda: counted(5, to_int4)),
    "unpaired int4 mask": ("operand", after(lambda: cce.set_vector_mask(0, 0b0110), to_int4)),
    "no scale": ("unset-register", lambda: cce.vconv_deq(ubuf(half, 0), ubuf(int32, 1024), *ONE)),
    "table outside UB": (
        "out-of-bounds",
        after(lambda: cce.set_deqscale(8000), lambda: cce.vconv_vdeqs162b8l(ubuf(int8, 0), ubuf(int16, 1024), *ONE)),
    ),
    "shifted in place": ("overlap", lambda: cce.vadds(ubuf(half, 32), ubuf(half, 0), 1.0, *ONE)),
    "shifted logic": ("overlap", lambda: cce.vnot(ubuf(uint16, 32), ubuf(uint16, 0), *ONE)),
    "widening in place": ("overlap", lambda: cce.vconv_f162f32(ubuf(float32, 0), ubuf(half, 0), 2, 1, 1, 8, 4)),
    "widening vmla": ("overlap", lambda: cce.vmla(ubuf(float32, 0), ubuf(half, 128), ubuf(half, 1024), *TWO)),
    "widening vaxpy": ("overlap", lambda: cce.vaxpy(ubuf(float32, 0), ubuf(half, 128), 2.0, *ONE)),
    "vmla onto one dst": ("overlap", lambda: cce.vmla(*three(half), 2, 1, 1, 1, 0, 8, 8)),
}


@pytest.mark.parametrize("case", REFUSED)
def test_refused(case):
    code, body = REFUSED[case]
    assert codes(body) == [code]


def test_in_place_and_empty_calls_are_accepted():
    def body():
        x = ubuf(float32, 0)
        cce.vmla(x, x, x, 4, *TWO[1:])
        cce.vadd(x, x, x, 0, 1, 1, 1, 0, 0, 0)
        counted(0, to_int4)
        cce.set_vector_mask(0, 0)
        cce.vadd(x, x, x, 4, 1, 1, 1, 0, 0, 0)

    result = run(body, memory={"ubuf": np.full(256, 3, np.float32)}).memory["ubuf"]
    assert result[:1024].view(np.float32).tolist() == [12] * 256


def chain(name, kind, dst, src0, src1, **details):
    """Four repeats; each operand is (address, repeat stride)."""
    call = Call(name, [Operand(kind, address, 1, stride) for address, stride in (dst, src0, src1)], 4, **details)
    call.fill(random.Random(name))
    return call


@pytest.mark.parametrize("kind", [F16, F32, S32])
@pytest.mark.parametrize(("name", "combine"), [("vadd", operator.add), ("vsub", operator.sub), ("vmul", operator.mul)])
@pytest.mark.parametrize(("dst", "src1"), [((0, 0), (0, 0)), ((0, 8), (256, 0)), ((512, 0), (0, 8))])
def test_src1_may_accumulate_repeat_by_repeat(kind, name, combine, dst, src1):
    for lanes in ({}, {"mask": 0xF0F3_0000_FFFF_0001_0000_0000_8421}, {"count": 2048 // kind.bits * 3 + 5}):
        call = chain(name, kind, dst, (4096, 8), src1, **lanes)
        call.check(lambda lane, old, a, b: kind.fit(combine(a, b)), chained=True)


@pytest.mark.parametrize(
    ("name", "kind", "dst", "src0", "src1"),
    [
        ("vadd", F32, (0, 0), (0, 0), (4096, 8)),  # through src0
        ("vdiv", F32, (0, 0), (4096, 8), (0, 0)),
        ("vadd", S16, (0, 0), (4096, 8), (0, 0)),
        ("vadd", F32, (256, 8), (4096, 8), (0, 8)),  # no stride is 0
        ("vadd", F32, (32, 0), (4096, 8), (0, 0)),  # they do not coincide within a repeat
    ],
)
def test_no_other_repeat_may_read_an_earlier_result(name, kind, dst, src0, src1):
    findings = chain(name, kind, dst, src0, src1).run(keep_going=True).diagnostics
    assert [(finding.code, finding.severity) for finding in findings] == [("overlap", "error")]


def stored(body, blocks, start=0):
    """The findings of storing some blocks from 4096 + `start`, after `body`. Only the first 256 bytes begin defined."""

    def kernel(out):
        body()
        cce.pipe_barrier(cce.PIPE_ALL)
        cce.copy_ubuf_to_gm(out, ubuf(uint8, 4096 + start), 0, 1, blocks, 0, 0)

    return codes(kernel, np.zeros(1024, np.uint8), memory={"ubuf": np.zeros(256, np.uint8)})


# The sources at 128 are defined for 4 blocks, which give this many blocks of dst.
HALF_DEFINED = {
    "vadd": (4, lambda: cce.vadd(ubuf(half, 4096), ubuf(half, 0), ubuf(half, 128), *TWO)),
    "vmuls": (4, lambda: cce.vmuls(ubuf(half, 4096), ubuf(half, 128), 0.0, *ONE)),
    "vexp": (4, lambda: cce.vexp(ubuf(half, 4096), ubuf(half, 128), *ONE)),
    "vor": (4, lambda: cce.vor(ubuf(int16, 4096), ubuf(int16, 128), ubuf(int16, 0), *TWO)),
    "narrowing": (2, lambda: cce.vconv_f322f16(ubuf(half, 4096), ubuf(float32, 128), *ONE)),
    "widening": (4, lambda: cce.vconv_f162f32(ubuf(float32, 4096), ubuf(half, 192), *ONE)),
    "to int4": (1, lambda: cce.vconv_f162s4(ubuf(uint8, 4096), ubuf(half, 128), *ONE)),
    "from int4": (4, lambda: cce.vconv_s42f16(ubuf(half, 4096), ubuf(uint8, 224), *ONE)),
    "fused": (2, lambda: cce.vmulconv_f162s8(ubuf(int8, 4096), ubuf(half, 0), ubuf(half, 128), *TWO)),
}


@pytest.mark.parametrize("case", HALF_DEFINED)
def test_undefined_lanes_are_reported_only_if_they_are_stored(case):
    blocks, body = HALF_DEFINED[case]
    assert stored(body, blocks) == []
    assert stored(body, 1, 32 * blocks) == ["uninitialized"]


def test_accumulators_must_be_defined():
    dst, src = ubuf(float32, 4096), ubuf(float32, 0)
    assert stored(lambda: cce.vmla(dst, src, src, *TWO), 1) == ["uninitialized"]
    assert stored(lambda: cce.vadd(dst, src, dst, 3, 1, 1, 1, 0, 0, 0), 1) == ["uninitialized"]


def test_an_undefined_row_spoils_the_sum_that_it_joins():
    def body(row_stride):
        total, zeros = ubuf(float32, 4096), ubuf(float32, 0)
        cce.vadds(total, zeros, 0.0, *ONE)
        cce.vadds(zeros + 128, zeros, 0.0, *ONE)
        cce.pipe_barrier(cce.PIPE_V)
        cce.vadd(total, zeros, total, 3, 1, 1, 1, 0, row_stride, 0)

    assert stored(lambda: body(0), 8) == []
    assert stored(lambda: body(8), 8) == ["uninitialized"]  # only the middle row is undefined


def test_an_integer_times_zero_is_defined():
    assert stored(lambda: cce.vmuls(ubuf(int32, 4096), ubuf(int32, 4096), 0, *ONE), 8) == []


def test_the_table_of_scales_must_be_defined():
    def body(table):
        cce.set_deqscale(table // 32)
        cce.vconv_vdeqs162b8l(ubuf(uint8, 4096), ubuf(int16, 0), *ONE)
        cce.vconv_vdeqs162b8h(ubuf(uint8, 4096), ubuf(int16, 0), *ONE)

    assert stored(lambda: body(128), 8) == []
    assert stored(lambda: body(160), 8) == ["uninitialized"]


@pytest.mark.parametrize(("name", "partner"), [("vnot", ()), ("vand", (ubuf(uint16, 0),)), ("vor", (ubuf(uint16, 0),))])
def test_logic_keeps_the_defined_bits_of_a_comparison(name, partner):
    def body(lanes):
        zeros, bits = ubuf(float32, 0), ubuf(uint16, 1024)
        cce.vcmpv_lt(bits.cast(uint8), zeros, zeros + 40, *TWO)  # 24 lanes are defined: a uint16 and a half
        cce.pipe_barrier(cce.PIPE_V)
        cce.set_vector_mask(0, 0b1111)
        getattr(cce, name)(bits, bits, *partner, *(TWO if partner else ONE))
        cce.pipe_barrier(cce.PIPE_ALL)
        return bits.cast(uint8)[lanes // 8 - 1]

    memory = {"ubuf": np.full(256, 0x0F, np.uint8)}
    assert codes(lambda: body(24), memory=memory) == []
    assert codes(lambda: body(32), memory=memory) == ["uninitialized"]


@pytest.mark.parametrize(("name", "deciding"), [("vand", 0x0000), ("vor", 0xFFFF)])
@pytest.mark.parametrize("order", [1, -1])
def test_a_deciding_bit_hides_an_undefined_one(name, deciding, order):
    def body(*patterns):
        garbage, constant = ubuf(uint16, 4096), ubuf(uint16, 0)
        for pattern in patterns:
            cce.vector_dup(constant, deciding ^ pattern, *ONE)
            cce.pipe_barrier(cce.PIPE_V)
            getattr(cce, name)(garbage, *(garbage, constant)[::order], *TWO)
            cce.pipe_barrier(cce.PIPE_V)

    assert stored(lambda: body(0x3C5A, 0xC3A5), 8) == []
    assert stored(lambda: body(0x3C5A, 0xC3A7), 8) == ["uninitialized"]


@pytest.mark.parametrize("name", ["vmaxs", "vmins", "vmla", "vmulconv_f162s8"])
def test_the_overloads_with_stride_modes_that_ascend_c_calls(name):
    dst, src0, src1 = three(half)
    operands = (dst, src0, 2, *ONE) if name in ("vmaxs", "vmins") else (dst, src0, src1, *TWO)
    operands = (dst.cast(int8), *operands[1:]) if "conv" in name else operands
    intrinsic, memory = getattr(cce, name), {"ubuf": (np.arange(2048) % 5).astype(np.float16)}
    short, long = (run(lambda m=modes: intrinsic(*operands, *m), memory=memory) for modes in ((), (False, False)))
    np.testing.assert_array_equal(long.memory["ubuf"], short.memory["ubuf"])
    assert codes(lambda: intrinsic(*operands, False, True), memory=memory) == ["unsupported"]


@pytest.mark.parametrize(
    ("dtype", "mode", "mask", "expected"),
    [
        (float32, cce.set_mask_norm, (15, 0), ["operand"]),
        (half, cce.set_mask_count, (15, 0), ["operand"]),
        (half, cce.set_mask_norm, (15, 0), []),
        (float32, cce.set_mask_norm, (15, 1), []),
        (float32, cce.set_mask_norm, (0, 0), []),
        (half, cce.set_mask_count, (0, 0), []),
    ],
)
def test_swapped_words_of_the_mask_draw_a_warning(dtype, mode, mask, expected):
    found = run(lambda: (mode(), cce.set_vector_mask(*mask), cce.vadd(*three(dtype), *TWO)), keep_going=True)
    assert [(each.code, each.severity) for each in found.diagnostics] == [(code, "warning") for code in expected]
