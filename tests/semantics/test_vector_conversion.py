import math
import operator
import random
import re
from functools import cache

import pytest

import cceinterp as ci
from cceinterp import cce
from cceinterp._spec.loader import load_target
from tests.semantics.elementwise_oracle import AREA, KEEP_INF, SATURATE, WRAP, Call, apply, evaluate, mismatches
from tests.semantics.exact_numbers import BF16, BY_NAME, F16, F32, S4, S8, S16, S32, S64, U8, Float, same, whole

inf, nan = math.inf, math.nan
TYPE = "|".join(BY_NAME)
CONVERSIONS = {
    name: (BY_NAME[match[1]], BY_NAME[match[2]], match[3] or "r")
    for name in load_target("dav-c220").intrinsics
    if (match := re.fullmatch(f"vconv_({TYPE})2({TYPE})([rafczo]?)", name))
}


def convert(value, source, target, mode, ctrl):
    if source is target:
        return float(whole(*value.as_integer_ratio(), mode)) if math.isfinite(value) else value
    return target.convert(value, mode, ctrl == SATURATE if isinstance(target, Float) else ctrl != WRAP)


@cache
def hard_patterns(kind):
    """Every pattern of a short type. Of a long one: each power of two, and ties at each position, with neighbours."""
    if kind.bits <= 16:
        return range(1 << kind.bits)
    rng = random.Random(kind.bits)
    if kind is F32:
        exponents = [0, 1, 2, *range(100, 162), 189, 190, 191, 192, 253, 254, 255]
        fractions = [0, 0x7F_E000, 0x7F_F000, 0x7F_8000]
        centres = [e << 23 | fraction for e in exponents for fraction in fractions]
        for e in exponents:
            ties = {12, 15, 149 - e, 125 - e} & set(range(23))  # of half, bfloat16, integers and subnormal halves
            centres += [e << 23 | rng.getrandbits(23) >> tie + 2 << tie + 2 | k << tie for tie in ties for k in (1, 3)]
        centres += [F32.pattern(limit + 0.5) for limit in (32766, 32767, 32768)]
        return [(centre + step) % 2**31 | sign for centre in centres for step in (-1, 0, 1) for sign in (0, 2**31)]
    centres = [1 << top for top in range(kind.bits)]
    centres += [(1 << 24 | rng.getrandbits(22) << 2 | k) << low for low in range(kind.bits - 25) for k in (1, 3)]
    return [kind.pattern(sign * (centre + step)) for centre in centres for step in (-1, 0, 1) for sign in (1, -1)]


@cache
def hard_values(kind):
    return [kind.value(pattern) for pattern in hard_patterns(kind)]


@cache
def whole_values(kind, mode):
    return [whole(*value.as_integer_ratio(), mode) if math.isfinite(value) else value for value in hard_values(kind)]


def test_every_conversion_is_listed():
    assert len(CONVERSIONS) == 91


@pytest.mark.parametrize("name", CONVERSIONS)
def test_ties_limits_subnormals_and_every_short_pattern(name):
    source, target, mode = CONVERSIONS[name]
    values = hard_values(source)
    floating = isinstance(target, Float)
    for ctrl in (KEEP_INF, WRAP) if not floating else (KEEP_INF,) if source.bits <= 16 else (KEEP_INF, SATURATE):
        if floating:
            expected = [convert(value, source, target, mode, ctrl) for value in values]
        else:
            rounded = whole_values(source, mode)
            limited = {number: target.convert(number, mode, ctrl != WRAP) for number in set(rounded)}
            expected = [limited[number] for number in rounded]
        assert not mismatches(values, apply(name, [target, source], hard_patterns(source), ctrl=ctrl), expected)


@pytest.mark.parametrize("name", CONVERSIONS)
def test_strides_and_masks(name):
    source, target, mode = CONVERSIONS[name]
    for seed, ctrl in enumerate((WRAP, SATURATE, KEEP_INF)):
        call = Call.random(name, [target, source], seed, ctrl=ctrl)
        call.check(lambda lane, old, value, ctrl=ctrl: convert(value, source, target, mode, ctrl))


@pytest.mark.parametrize(
    ("stem", "value", "modes", "results"),
    [  # from precision_conversion.md of asc-devkit
        ("vconv_s162f16", 2**12 + 2, "rfcaz", [4096, 4096, 4100, 4100, 4096]),
        ("vconv_f162s4", 1.5, "rfcaz", [2, 1, 2, 2, 1]),
        ("vconv_f162s8", 127.5, "rfcaz", [127] * 5),
        ("vconv_f162s32", -1.5, "rfcaz", [-2, -2, -1, -2, -1]),
        ("vconv_bf162s32", 64.5, "rfcaz", [64, 64, 65, 65, 64]),
        ("vconv_s322f32", 2**25 + 3, "rfcaz", [2**25 + n for n in (4, 0, 4, 4, 0)]),
        ("vconv_f322f16", 0.5 + 2**-12, "rfcazo", [0.5 + n * 2**-11 for n in (0, 0, 1, 1, 0, 1)]),
        ("vconv_f322bf16", 0.5 + 2**-9 + 2**-11, "rfcaz", [0.5 + n * 2**-8 for n in (1, 0, 1, 1, 0)]),
        ("vconv_f322s32", 2**22 + 0.5, "rfcaz", [2**22 + n for n in (0, 0, 1, 1, 0)]),
        ("vconv_f322f32", 0.5, "rfca", [0, 0, 1, 1]),
    ],
)
def test_published_roundings(stem, value, modes, results):
    source, target, _ = CONVERSIONS[stem + "r"]
    assert [evaluate(stem + mode, [target, source], value) for mode in modes] == results


@pytest.mark.parametrize(
    ("name", "kinds", "operands", "kept", "saturated"),
    [  # from the A2/A3 tables of edge values in asc-devkit
        ("vconv_f162s4", [S4, F16], [-inf], -8, -8),
        ("vconv_f162u8", [U8, F16], [nan], 0, 0),
        ("vconv_f162s32r", [S32, F16], [inf], S32.high, S32.high),
        ("vconv_f162f32", [F32, F16], [inf], inf, inf),
        ("vconv_s162f16", [F16, S16], [32767], 32768.0, 32768.0),
        ("vconv_f322bf16r", [BF16, F32], [F32.high], inf, BF16.high),
        ("vconv_f322bf16r", [BF16, F32], [-0.0], -0.0, -0.0),
        ("vconv_f322f16", [F16, F32], [nan], nan, 0.0),
        ("vconv_f322f32r", [F32, F32], [-0.0], 0.0, 0.0),
        ("vconv_f322s64r", [S64, F32], [inf], S64.high, S64.high),
        ("vconv_s642s32", [S32, S64], [S64.low], S32.low, S32.low),
        ("vconv_deq", [F16, S32], [S32.low], -inf, F16.low),
        ("vmulconv_f162s8", [S8, F16, F16], [F16.high, F16.low], -128, -128),
        ("vaddreluconv_f322f16", [F16, F32, F32], [inf, -inf], 0.0, 0.0),
        ("vaddreluconv_s162s8", [S8, S16, S16], [32767, 32767], 127, 127),
        ("vsubreluconv_s162s8", [S8, S16, S16], [-32768, 32767], 0, 0),
    ],
)
def test_published_edge_values(name, kinds, operands, kept, saturated):
    details = {"deqscale": 1.0, "after": (False,) * ("reluconv" in name)}
    assert same(evaluate(name, kinds, *operands, **details), kept)
    assert same(evaluate(name, kinds, *operands, ctrl=SATURATE, **details), saturated)


@pytest.mark.parametrize(("stem", "combine"), [("vaddreluconv", operator.add), ("vsubreluconv", operator.sub)])
@pytest.mark.parametrize(
    ("types", "source", "target"), [("f322f16", F32, F16), ("f162s8", F16, S8), ("s162s8", S16, S8)]
)
def test_relu_and_convert(stem, combine, types, source, target):
    for seed in range(6):
        ctrl = SATURATE if seed % 2 else KEEP_INF

        def formula(lane, old, a, b, ctrl=ctrl):
            result = source.convert(combine(a, b))
            return convert(result if result > 0 else 0, source, target, "r", ctrl)

        Call.random(f"{stem}_{types}", [target, source, source], seed, ctrl=ctrl, after=(False,)).check(formula)


@pytest.mark.parametrize(("name", "target"), [("vmulconv_f162s8", S8), ("vmulconv_f162u8", U8)])
def test_multiply_and_convert(name, target):
    for seed in range(6):
        Call.random(name, [target, F16, F16], seed).check(lambda lane, old, a, b: target.convert(F16.fit(a * b)))


def test_vconv_deq_takes_a_half_or_its_bits():
    for seed, scale in enumerate(map(F16.fit, (1.0, -0.37, 3e-5, 211.0, 1e-7, 0.013))):
        register = scale if seed < 3 else 0xABCD << 16 | F16.pattern(scale)
        call = Call.random("vconv_deq", [F16, S32], seed, deqscale=register)
        call.check(lambda lane, old, value, scale=scale: F16.fit(value * scale))


def quantize(value, scale, offset, target):
    short_scale = F32.value(F32.pattern(scale) >> 13 << 13)
    return target.convert(min(max(round(F32.fit(value * short_scale)), -256), 255) + offset)


def scale_word(scale, offset, target):
    return F32.pattern(scale) | offset % 512 << 37 | target.signed << 46


@pytest.mark.parametrize("target", [S8, U8])
@pytest.mark.parametrize("high", [False, True])
@pytest.mark.parametrize("stem", ["vconv_deqs162b8", "vconv_vdeqs162b8", "vaddreluconv_vdeqs162b8"])
def test_quantizing_fills_half_of_each_block(stem, high, target):
    for seed in range(3):
        rng = random.Random(seed)
        entries = [(F32.fit(rng.uniform(-1.5, 1.5)), rng.randint(-256, 255) // 2**seed, target) for _ in range(16)]
        if "add" in stem:
            call = Call.random(stem, [target, S16, S16], seed, after=(high,))
        else:
            call = Call.random(stem + "lh"[high], [target, S16], seed)
        call.operands[0].per_block, call.operands[0].offset = 16, 16 * high
        if "vdeq" in stem:
            call.memory[3 * AREA : 3 * AREA + 128] = b"".join(scale_word(*e).to_bytes(8, "little") for e in entries)
            call.deqscale = 3 * AREA // 32
        else:
            entries, call.deqscale = entries[:1] * 16, scale_word(*entries[0])

        def formula(lane, old, *values, entries=entries):
            value = values[0] if len(values) == 1 else max(S16.convert(sum(values)), 0)
            return quantize(value, *entries[lane % 16])

        call.check(formula)


def test_the_sign_bit_and_not_the_pointer_picks_the_range():
    call = Call.random("vconv_deqs162b8l", [S8, S16], 0, deqscale=scale_word(1.0, 0, U8))
    call.operands[0].per_block = 16
    call.check(lambda lane, old, value: S8.value(U8.convert(value)), keep_going=True)
    assert [(d.code, d.severity) for d in call.run(keep_going=True).diagnostics] == [("dtype", "warning")]


def test_the_word_of_set_deqscale():
    assert ci.encode("set_deqscale", scale=F32.pattern(1.0), offset=-1, sign=1) == 140601114755072


def test_the_scale_is_taken_in_program_order_while_the_vector_pipe_waits():
    class Waiting(Call):
        def issue(self, packed=False):
            cce.set_deqscale(3.0)
            cce.wait_flag(cce.PIPE_MTE2, cce.PIPE_V, 0)
            super().issue(packed)
            cce.set_deqscale(5.0)
            cce.set_flag(cce.PIPE_MTE2, cce.PIPE_V, 0)

    call = Waiting.random("vconv_deq", [F16, S32], 0, deqscale=2.0)
    call.check(lambda lane, old, value: F16.fit(value * 2.0), keep_going=True)
