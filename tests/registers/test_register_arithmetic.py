"""Register arithmetic, logic and comparisons, against the manual's formulas in Python's own numbers."""

import math
import operator
from fractions import Fraction

import pytest

from cceinterp import cce
from tests.registers.one_instruction import *
from tests.semantics.exact_numbers import BF16, F16, F32, S8, S16, S32, U8, U16, U32, Integer

WIDE = [S16, U16, S32, U32]
MASK = sample(PREDICATE)
INF, NAN = math.inf, math.nan


def negative(x):
    return math.copysign(1, x) < 0


def maximum(a, b):
    return NAN if a != a or b != b else max(a, b, key=lambda x: (x, not negative(x)))


def minimum(a, b):
    return NAN if a != a or b != b else min(a, b, key=lambda x: (x, not negative(x)))


def divide(a, b):
    if isinstance(a, int):
        return math.trunc(Fraction(a, b)) if b else -1
    return a / b if b else a * math.copysign(INF, b)


def exp(x):
    return INF if x > 700 else math.exp(x)


def log(x):
    return math.log(x) if x > 0 else -INF if x == 0 else NAN


def flushed(kind, x):
    return x if isinstance(kind, Integer) or not abs(x) < 2.0 ** (2 - kind.top) else math.copysign(0, x)


FORMULAS = {
    "vadd": (operator.add, INTEGERS + FLOATS),
    "vsub": (operator.sub, INTEGERS + FLOATS),
    "vmul": (operator.mul, WIDE + FLOATS),
    "vdiv": (divide, [*WIDE, F16, F32]),
    "vmod": (lambda a, b: a % b if b else -1, WIDE),
    "vmax": (maximum, INTEGERS + FLOATS),
    "vmin": (minimum, INTEGERS + FLOATS),
    "vabsdif": (lambda a, b: abs(a - b), [F16, F32]),
    "vprelu": (lambda a, b: a * b if negative(a) else a, [F16, F32]),
    "vand": (operator.and_, INTEGERS),
    "vor": (operator.or_, INTEGERS),
    "vxor": (operator.xor, INTEGERS),
}
UNARY = {
    "vabs": (abs, [S8, S16, S32, F16, F32]),
    "vneg": (operator.neg, [S8, S16, S32, F16, F32]),
    "vrelu": (lambda x: maximum(x, type(x)(0)), [S32, F16, F32]),
    "vexp": (exp, [F16, F32]),
    "vln": (log, [F16, F32]),
    "vsqrt": (lambda x: math.sqrt(x) if x >= 0 else NAN, [F16, F32]),
    "vnot": (operator.invert, INTEGERS),
}
WITH_SCALAR = {"vadds": "vadd", "vmuls": "vmul", "vmaxs": "vmax", "vmins": "vmin", "vlrelu": "vprelu"}
NO_SUBNORMALS = ("vdiv", "vexp", "vln", "vsqrt")


def oracle(name, formula, kind, ctrl):
    def result(*values):
        if name in NO_SUBNORMALS:
            return flushed(kind, kind.fit(formula(*(flushed(kind, x) for x in values)), saturates))
        return kind.fit(formula(*values), saturates)

    saturates = kind is F16 and ctrl == SATURATING
    return result


def settings(kinds):
    return [(kind, ctrl) for kind in kinds for ctrl in ([IEEE, SATURATING] if kind in (F16, BF16) else [SATURATING])]


@pytest.mark.parametrize("name", [*FORMULAS, *UNARY])
def test_each_lane_follows_the_formula(name):
    formula, kinds = (FORMULAS | UNARY)[name]
    for kind, ctrl in settings(kinds):
        inputs = [sample(kind, seed) for seed in range(1 if name in UNARY else 2)]
        sources = [(kind, rows) for rows in inputs]
        got, *_ = execute(getattr(cce, name), kind, *sources, (PREDICATE, MASK), ctrl=ctrl)
        assert_same(got, by_lane(oracle(name, formula, kind, ctrl), kind, MASK, *inputs), *inputs)


@pytest.mark.parametrize("name", WITH_SCALAR)
def test_a_scalar_stands_for_a_full_register(name):
    formula, kinds = FORMULAS[WITH_SCALAR[name]]
    for kind, ctrl in settings(kind for kind in kinds if (name, kind) != ("vmuls", BF16)):
        values, number = sample(kind), kind.fit(-3)

        def call(d, a, p, number=scalar(kind, number)):  # noqa: B008
            getattr(cce, name)(d, a, number, p, cce.MODE_ZEROING)

        got, *_ = execute(call, kind, (kind, values), (PREDICATE, MASK), ctrl=ctrl)
        assert_same(got, by_lane(oracle(name, formula, kind, ctrl), kind, MASK, values, filled(kind, number)), values)


def test_merging_keeps_the_inactive_lanes():
    old, a = sample(S16, 1), sample(S16, 2)
    call = lambda d, a, p: cce.vadd(d, a, a, p, cce.MODE_MERGING)  # noqa: E731
    got, *_ = execute(call, (S16, old), (S16, a), (PREDICATE, MASK))
    for turn in range(ROUNDS):
        assert got[turn] == [S16.fit(2 * a[turn][i]) if MASK[turn][2 * i] else old[turn][i] for i in range(128)]


@pytest.mark.parametrize("name", ["vadd", "vsub", "vmul"])
@pytest.mark.parametrize("kind", WIDE, ids=name_of)
def test_bit_53_of_ctrl_saturates_integers(name, kind):
    a, b, formula = sample(kind, 0), sample(kind, 1), FORMULAS[name][0]
    got, *_ = execute(getattr(cce, name), kind, (kind, a), (kind, b), (PREDICATE, MASK), ctrl=IEEE | 1 << 53)
    assert got == by_lane(lambda x, y: min(max(formula(x, y), kind.low), kind.high), kind, MASK, a, b)


def fused(kind, a, b, c):
    if isinstance(kind, Integer) or not math.isfinite(a * b + c):
        return kind.fit(a * b + c)
    return kind.fit(Fraction(a) * Fraction(b) + Fraction(c) or a * b + c)


@pytest.mark.parametrize("kind", WIDE + FLOATS, ids=name_of)
def test_multiply_add_rounds_once(kind):
    d, a, b = (sample(kind, seed) for seed in range(3))
    mask = [[True] * 4 + row[4:] for row in MASK]
    if kind in (BF16, F32):  # a product that is a tie, and an addend too small for float64 that breaks it
        a[0][0], b[0][0], d[0][0] = 1.5, 1 + 3 * 2.0 ** (1 - kind.precision), 2.0**-100
    operands = (kind, d), (kind, a), (kind, b), (PREDICATE, mask)
    got, *_ = execute(cce.vmula, *operands)
    assert_same(got, by_lane(lambda d, a, b: fused(kind, a, b, d), kind, mask, d, a, b), d, a, b)
    if kind in FLOATS:
        got, *_ = execute(cce.vmadd, *operands)
        assert_same(got, by_lane(lambda d, a, b: fused(kind, d, a, b), kind, mask, d, a, b), d, a, b)
    if kind in (F16, F32):
        got, *_ = execute(lambda d, a, _, p: cce.vaxpy(d, a, 1.5, p), *operands)
        assert_same(got, by_lane(lambda d, a: fused(kind, a, 1.5, d), kind, mask, d, a), d, a)


@pytest.mark.parametrize(("kind", "part"), [(F32, 0), (F32, 1), (F16, 0), (F16, 1)], ids=name_of)
def test_vexpdif(kind, part):
    a, b, tag = sample(kind, 0), sample(kind, 1), [cce.PART_EVEN, cce.PART_ODD][part]
    got, *_ = execute(lambda *r: cce.vexpdif(*r, tag), F32, (kind, a), (kind, b), (PREDICATE, MASK))
    wanted = by_lane(lambda x, y: flushed(F32, F32.fit(exp(F32.fit(x - y)))), kind, MASK, a, b)
    assert_same(got, [row[part::2] for row in wanted] if kind is F16 else wanted)


@pytest.mark.parametrize("kind", [S32, U32], ids=name_of)
def test_vmull_gives_both_halves(kind):
    a, b = sample(kind, 0), sample(kind, 1)
    low, high, *_ = execute(cce.vmull, kind, kind, (kind, a), (kind, b), (PREDICATE, MASK))
    assert low == by_lane(lambda x, y: kind.fit(x * y), kind, MASK, a, b)
    assert high == by_lane(lambda x, y: x * y >> 32, kind, MASK, a, b)


@pytest.mark.parametrize("kind", [S32, U32], ids=name_of)
@pytest.mark.parametrize("name", ["vaddc", "vaddcs", "vsubc", "vsubcs"])
def test_carries(name, kind):
    a, b, carried = sample(kind, 0), sample(kind, 1), sample(PREDICATE, 2)
    extra = [(PREDICATE, carried)] * name.endswith("s")
    carry, got, *_ = execute(getattr(cce, name), PREDICATE, kind, (kind, a), (kind, b), *extra, (PREDICATE, MASK))
    bits = [active(row, kind) for row in carried] if extra else filled(kind, "sub" in name)

    def exact(x, y, bit):
        return x % 2**32 - y % 2**32 - (not bit) if "sub" in name else x % 2**32 + y % 2**32 + bit

    assert got == by_lane(lambda *values: kind.fit(exact(*values)), kind, MASK, a, b, bits)
    limit = 0 if "sub" in name else 2**32
    assert [active(row, kind) for row in carry] == by_lane(lambda *v: exact(*v) >= limit, kind, MASK, a, b, bits)


@pytest.mark.parametrize(("name", "formula"), [("vshl", operator.lshift), ("vshr", operator.rshift)])
@pytest.mark.parametrize("kind", INTEGERS, ids=name_of)
def test_shifts(name, formula, kind):
    signed, values = {8: S8, 16: S16, 32: S32}[kind.bits], sample(kind)
    distances = [[lane % 40 for lane in range(lanes(kind))]] * ROUNDS
    got, *_ = execute(getattr(cce, name), kind, (kind, values), (signed, distances), (PREDICATE, MASK))
    assert got == by_lane(lambda x, n: kind.fit(formula(x, n)), kind, MASK, values, distances)
    for n in (3, 257):
        call = lambda d, a, p, n=n: getattr(cce, name + "s")(d, a, n, p)  # noqa: E731
        got, *_ = execute(call, kind, (kind, values), (PREDICATE, MASK))
        assert got == by_lane(lambda x, n: kind.fit(formula(x, n)), kind, MASK, values, filled(kind, n))


def test_logic_takes_floats_as_bits():
    values = sample(F16)
    got, *_ = execute(cce.vand, F16, (F16, values), (F16, filled(F16, -0.0)), (PREDICATE, MASK))
    assert_same(got, by_lane(lambda x: F16.value(F16.pattern(x) & 0x8000), F16, MASK, values))


@pytest.mark.parametrize("relation", ["eq", "ne", "lt", "gt", "le", "ge"])
def test_comparisons(relation):
    def call(p, q, a, b, mask):
        getattr(cce, f"vcmp_{relation}")(p, a, b, mask)
        getattr(cce, f"vcmps_{relation}")(q, a, 0, mask)

    for kind in [U8, S16, U32, *FLOATS]:
        a, b, holds = sample(kind, 0), sample(kind, 1), getattr(operator, relation)
        p, q, *_ = execute(call, PREDICATE, PREDICATE, (kind, a), (kind, b), (PREDICATE, MASK))
        assert [active(row, kind) for row in p] == by_lane(holds, kind, MASK, a, b)
        assert [active(row, kind) for row in q] == by_lane(holds, kind, MASK, a, filled(kind, 0))
