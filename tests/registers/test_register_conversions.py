"""vcvt and its kin, against the vendor's page on Cast in Python's own numbers."""

import math
from dataclasses import dataclass

import pytest

import cceinterp as ci
from cceinterp import cce
from cceinterp.layouts import from_narrow
from tests.registers.one_instruction import *
from tests.semantics.exact_numbers import BF16, F16, F32, S4, S8, S16, S32, S64, U8, U16, U32, Integer, whole

MASK = sample(PREDICATE)
HALVES, QUARTERS = [cce.PART_EVEN, cce.PART_ODD], [cce.PART_P0, cce.PART_P1, cce.PART_P2, cce.PART_P3]
# The value of CTRL, the tag, and whether that saturates.
SATURATIONS = [
    (0, cce.RS_ENABLE, True),
    (0, cce.RS_DISABLE, False),
    (1 << 60, cce.RS_DISABLE, True),
    (1 << 60 | 1 << 59 | 1 << 48, cce.RS_ENABLE, False),
]


@dataclass(frozen=True)
class Narrow:
    """A format small enough to round by searching its values, which have tests of their own."""

    dtype: object
    beyond: float  # the step after the largest number
    overflow: float
    bits: int = 8

    def __post_init__(self):
        self.__dict__["table"] = from_narrow(np.arange(256, dtype=np.uint8), self.dtype).tolist()

    def value(self, pattern):
        return self.table[pattern]

    def pattern(self, value):
        return next(code for code, known in enumerate(self.table) if same(known, value))

    def convert(self, value, mode, saturating):
        if value != value:
            return 0.0 if saturating else value
        steps = [(known, code) for code, known in enumerate(self.table[:128]) if math.isfinite(known)]
        largest, code = max(steps)
        magnitude = min(abs(value), self.beyond)
        result, _ = min(
            [*steps, (self.beyond, code + 1)], key=lambda s: (abs(s[0] - magnitude), -s[0] if mode == "a" else s[1] % 2)
        )
        result = result if result <= largest else largest if saturating else self.overflow
        return 0.0 if self.dtype is cce.hifloat8 and not result else math.copysign(result, value)


E4M3, E5M2 = Narrow(cce.float8_e4m3fn, 480, math.nan), Narrow(cce.float8_e5m2, 65536, math.inf)
HIF8 = Narrow(cce.hifloat8, 49152, math.inf)
R = "rafcz"
# By the tables of the page: the source, the result, its rounding modes, and whether it takes an RS_ tag.
PAIRS = [
    *[(F16, dst, R, True) for dst in (S8, U8, S16)],
    *[(F32, dst, R, True) for dst in (S16, S32, S64, BF16)],
    *[(BF16, dst, R, True) for dst in (S32, F16)],
    *[(src, dst, R, False) for src, dst in [(F16, S32), (F16, BF16), (S16, F16), (S32, F32), (S64, F32)]],
    *[(F32, F16, R + "o", True), (F32, E4M3, "r", True), (F32, E5M2, "r", True)],
    *[(src, HIF8, "a", True) for src in (F16, F32)],
    *[(src, F32, "", False) for src in (F16, BF16, S16, E4M3, E5M2, HIF8)],
    *[(src, F16, "", False) for src in (S8, U8, HIF8)],
    *[(src, dst, "", False) for src, dst in [(S8, S16), (S8, S32), (U8, U16), (U8, U32), (S16, S32), (S16, U32)]],
    *[(U16, U32, "", False), (S32, S64, "", False), (S64, S32, "", True)],
    *[(src, U8, "", True) for src in (S16, U16, S32, U32)],
    *[(src, dst, "", True) for src in (S32, U32) for dst in (S16, U16)],
]


def rounding(mode):
    return getattr(cce, f"ROUND_{mode.upper()}")


def converted(kind, value, mode, saturating):
    return kind.convert(value, mode, saturating or (isinstance(kind, Integer) and math.isinf(value)))


def variants(modes, saturates):
    """Every mode, every way to choose saturation and every slot, each with some of the others."""
    for turn in range(max(len(modes), 4)):
        mode = modes[turn % len(modes)] if modes else ""
        ctrl, tag, saturating = SATURATIONS[turn % 4]
        tags = [rounding(mode)] if mode else []
        yield turn, mode or "r", ctrl, tags + [tag] * saturates, saturating


@pytest.mark.parametrize(("src", "dst", "modes", "saturates"), PAIRS, ids=name_of)
def test_vcvt(src, dst, modes, saturates):
    ratio = max(src.bits, dst.bits) // min(src.bits, dst.bits)
    values = [src.table, src.table[::-1]] if isinstance(src, Narrow) else sample(src)
    for turn, mode, ctrl, tags, saturating in variants(modes, saturates):
        slot = turn % ratio
        tags += [(HALVES if ratio == 2 else QUARTERS)[slot]] * (ratio > 1)
        saturating = saturating if saturates else isinstance(dst, Integer)
        got, *_ = execute(lambda *r, tags=tags: cce.vcvt(*r, *tags), dst, (src, values), (PREDICATE, MASK), ctrl=ctrl)
        results = by_lane(lambda x, how=(mode, saturating): converted(dst, x, *how), src, MASK, values)
        if dst.bits >= src.bits:
            assert_same(got, [row[slot::ratio] for row in results])
        else:
            assert_same(got, [[x if n == slot else 0 for x in row for n in range(ratio)] for row in results])


def test_bit_48_rules_floats_and_bit_59_integers():
    def call(to_half, to_short, a, p):
        cce.vcvt(to_half, a, p, cce.ROUND_R, cce.RS_ENABLE, cce.PART_EVEN)
        cce.vcvt(to_short, a, p, cce.ROUND_R, cce.RS_ENABLE, cce.PART_EVEN)

    operands = F16, S16, (F32, filled(F32, 65537.0)), (PREDICATE, filled(PREDICATE, True))
    assert [rows[0][0] for rows in execute(call, *operands, ctrl=1 << 60 | 1 << 48)[:2]] == [math.inf, 32767]
    assert [rows[0][0] for rows in execute(call, *operands, ctrl=1 << 60 | 1 << 59)[:2]] == [65504, 1]


def test_bit_50_keeps_nan_in_fp8():
    call = lambda *r: cce.vcvt(*r, cce.ROUND_R, cce.RS_ENABLE, cce.PART_P0)  # noqa: E731
    got, *_ = execute(call, E4M3, (F32, filled(F32, math.nan)), (PREDICATE, filled(PREDICATE, True)), ctrl=1 << 50)
    assert math.isnan(got[0][0])


def test_hybrid_rounding_holds_the_dropped_bits_against_the_lowest():
    """Between 16 and 20, with a quarter of the step dropped: the threshold is 1/4 for an even half, and else 3/4."""
    call = lambda *r: cce.vcvt(*r, cce.ROUND_H, cce.RS_ENABLE, cce.PART_EVEN)  # noqa: E731
    got, *_ = execute(call, HIF8, (F16, [[17.0, 17 + 2**-6] * 64] * ROUNDS), (PREDICATE, filled(PREDICATE, True)))
    assert got[0][:4] == [20, 0, 16, 0]


FP4 = {cce.float4_e2m1x2: [0, 0.5, 1, 1.5, 2, 3, 4, 6], cce.float4_e1m2x2: [n / 4 for n in range(8)]}


def fp4_code(grid, value, mode):
    if value != value:
        return 0
    magnitude, negative = min(abs(value), grid[-1]), math.copysign(1, value) < 0
    below = max(code for code in range(7) if grid[code] <= magnitude)
    numerator, denominator = ((magnitude - grid[below]) / (grid[below + 1] - grid[below])).as_integer_ratio()
    return abs(whole((below * denominator + numerator) * (-1 if negative else 1), denominator, mode)) + 8 * negative


def check_to_pairs(call, dtype, src, values, slot, code, ctrl=IEEE):
    pairs = Integer(dtype, 8, False)
    got, *_ = execute(call, pairs, (src, values), (PREDICATE, MASK), ctrl=ctrl)
    for row, source, bits in zip(got, values, MASK, strict=True):
        wanted = [0] * 256
        wanted[slot::4] = [(code(source[2 * n]) | code(source[2 * n + 1]) << 4) * bits[4 * n] for n in range(64)]
        assert row == wanted


def check_from_pairs(call, dtype, dst, slot, value):
    codes = sample(U8)
    got, *_ = execute(call, dst, (Integer(dtype, 8, False), codes), (PREDICATE, MASK))
    for row, source, bits in zip(got, codes, MASK, strict=True):
        wanted = [value(source[n] >> shift & 15) if bits[n] else 0 for n in range(slot, 256, 4) for shift in (0, 4)]
        assert_same([row], [wanted])


@pytest.mark.parametrize("dtype", FP4, ids=str)
@pytest.mark.parametrize(("slot", "mode"), [(turn % 4, mode) for turn, mode in enumerate(R)])
def test_fp4(dtype, slot, mode):
    grid = FP4[dtype]
    values = [sample(BF16)[0], [(n - 64) / 8 for n in range(128)]]
    narrow = lambda *r: cce.vcvt(*r, rounding(mode), QUARTERS[slot])  # noqa: E731
    check_to_pairs(narrow, dtype, BF16, values, slot, lambda x: fp4_code(grid, x, mode))
    widen = lambda *r: cce.vcvt(*r, QUARTERS[slot])  # noqa: E731
    check_from_pairs(widen, dtype, BF16, slot, lambda code: math.copysign(grid[code % 8], 7 - code))


@pytest.mark.parametrize(("name", "src", "modes"), [("vcvt_f162s4", F16, R), ("vcvt_s162s4", S16, "")], ids=name_of)
def test_to_int4(name, src, modes):
    for turn, mode, ctrl, tags, saturating in variants(modes, True):
        call = lambda *r, tags=(*tags, QUARTERS[turn % 4]): getattr(cce, name)(*r, *tags)  # noqa: E731
        code = lambda x, how=(mode, saturating): converted(S4, x, *how) % 16  # noqa: E731
        check_to_pairs(call, cce.uint8, src, sample(src), turn % 4, code, ctrl)


@pytest.mark.parametrize(("name", "dst", "slot"), [("f16", F16, 0), ("bf16", BF16, 3), ("s16", S16, 2)], ids=name_of)
def test_from_int4(name, dst, slot):
    check_from_pairs(lambda *r: getattr(cce, f"vcvt_s42{name}")(*r, QUARTERS[slot]), cce.uint8, dst, slot, S4.value)


@pytest.mark.parametrize("kind", FLOATS, ids=name_of)
@pytest.mark.parametrize("mode", R)
def test_vtrc(kind, mode):
    def formula(x):
        return math.copysign(whole(*x.as_integer_ratio(), mode), x) if math.isfinite(x) else x

    values = sample(kind)
    call = lambda d, a, p: cce.vtrc(d, a, rounding(mode), p)  # noqa: E731
    got, *_ = execute(call, kind, (kind, values), (PREDICATE, MASK), ctrl=SATURATING)
    assert_same(got, by_lane(formula, kind, MASK, values), values)


@pytest.mark.parametrize("ctrl", [IEEE, SATURATING])
def test_vmulscvt(ctrl):
    values = [sample(F32)[0], [683.0 + 2 * lane for lane in range(64)]]  # times 3, these are ties
    call = lambda d, a, p: cce.vmulscvt(d, a, 3.0, p, cce.PART_ODD)  # noqa: E731
    got, *_ = execute(call, F16, (F32, values), (PREDICATE, MASK), ctrl=ctrl)
    results = by_lane(lambda x: F16.convert(F32.fit(3 * x), "a", ctrl == SATURATING), F32, MASK, values)
    assert_same(got, [[each for x in row for each in (0, x)] for row in results])


@pytest.mark.parametrize(
    ("dst", "tags", "told"),
    [
        (F16, [cce.ROUND_R, cce.PART_EVEN], "vcvt(dst, src, mask, ROUND_x, RS_x, PART_EVEN|PART_ODD[, MODE_x])"),
        (E4M3, [cce.ROUND_Z, cce.RS_ENABLE, cce.PART_P0], "use ROUND_R"),
    ],
    ids=["missing", "mode"],
)
def test_wrong_tags_are_told_with_the_right_ones(dst, tags, told):
    with pytest.raises(ci.KernelError) as raised:
        execute(lambda *r: cce.vcvt(*r, *tags), dst, (F32, sample(F32)), (PREDICATE, MASK))
    (found,) = raised.value.diagnostics
    assert found.code == "operand" and told in found.hint
