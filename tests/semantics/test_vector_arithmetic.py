import math
import operator
import random
from decimal import Decimal, localcontext

import pytest

from tests.semantics.elementwise_oracle import KEEP_INF, SATURATE, Call, apply, evaluate, mismatches
from tests.semantics.exact_numbers import F16, F32, S16, S32, U16, U32, same, special_values

inf, nan = math.inf, math.nan
FLOATS, NUMBERS = (F16, F32), (F16, F32, S16, S32)
SEEDS = range(6)  # a full mask, a bit mask and a count, in each mode of CTRL


def signed_zeros(value):
    return value, math.copysign(1, value)


def maximum(a, b):
    return nan if a != a or b != b else max(a, b, key=signed_zeros)


def minimum(a, b):
    return nan if a != a or b != b else min(a, b, key=signed_zeros)


def relu(value):
    return maximum(value, type(value)(0))


def divide(a, b):
    return a / b if b else a * math.copysign(inf, b)


def precisely(function, value):
    with localcontext(prec=40):
        return float(function(Decimal(value)))


def exp(value):
    return inf if value > 100 else 0.0 if value < -200 else precisely(Decimal.exp, value)


def log(value):
    return nan if value < 0 else precisely(Decimal.ln, value)


BINARY = {
    "vadd": (NUMBERS, operator.add),
    "vsub": (NUMBERS, operator.sub),
    "vmul": (NUMBERS, operator.mul),
    "vdiv": (FLOATS, divide),
    "vmax": (NUMBERS, maximum),
    "vmin": (NUMBERS, minimum),
    "vaddrelu": ((F16, F32, S16), operator.add),
    "vsubrelu": ((F16, F32, S16), operator.sub),
    "vand": ((U16, S16), operator.and_),
    "vor": ((U16, S16), operator.or_),
}
WITH_SCALAR = {
    "vadds": (NUMBERS, operator.add),
    "vmuls": (NUMBERS, operator.mul),
    "vmaxs": (NUMBERS, maximum),
    "vmins": (NUMBERS, minimum),
    "vlrelu": (FLOATS, lambda value, slope: value * slope if math.copysign(1, value) < 0 else value),
}
UNARY = {
    "vexp": (FLOATS, exp),
    "vln": (FLOATS, log),
    "vsqrt": (FLOATS, lambda value: nan if value < 0 else math.sqrt(value)),
    "vabs": (FLOATS, abs),
    "vrelu": ((F16, F32, S32), relu),
    "vnot": ((U16, S16), operator.invert),
}


def each(table):
    rows = [(name, kind, formula) for name, (kinds, formula) in table.items() for kind in kinds]
    return pytest.mark.parametrize(("name", "kind", "formula"), rows, ids=[f"{row[0]}-{row[1].dtype}" for row in rows])


def calls(name, kinds):
    """Random calls, each with the function that fits an exact result into dst."""
    for seed in SEEDS:
        call = Call.random(name, kinds, seed, ctrl=SATURATE if seed % 2 else KEEP_INF)
        yield call, lambda value, seed=seed: kinds[0].fit(value, saturating=seed % 2)


def scalar(kind, call):
    rng = random.Random(bytes(call.memory[:16]))
    usual = kind.fit(rng.uniform(-9, 9) if kind in FLOATS else rng.randint(-999, 999))
    call.before = (rng.choice(special_values(kind)) if rng.random() < 0.4 else usual,)
    return call.before[0]


@each(BINARY)
def test_two_sources(name, kind, formula):
    finish = relu if name.endswith("relu") else operator.pos
    for call, fit in calls(name, [kind] * 3):
        call.check(lambda lane, old, a, b, fit=fit: finish(fit(formula(a, b))))


@each(BINARY)
def test_two_sources_on_every_pair_of_edge_values(name, kind, formula):
    finish = relu if name.endswith("relu") else operator.pos
    pairs = [(a, b) for a in special_values(kind) for b in special_values(kind)]
    columns = [[kind.pattern(value) for value in column] for column in zip(*pairs, strict=True)]
    for ctrl in (KEEP_INF, SATURATE):
        expected = [finish(kind.fit(formula(a, b), ctrl == SATURATE)) for a, b in pairs]
        assert not mismatches(pairs, apply(name, [kind] * 3, *columns, ctrl=ctrl), expected)


@each(WITH_SCALAR)
def test_a_source_and_a_scalar(name, kind, formula):
    for call, fit in calls(name, [kind] * 2):
        b = scalar(kind, call)
        call.check(lambda lane, old, a, b=b, fit=fit: fit(formula(a, b)))


@each(UNARY)
def test_one_source(name, kind, formula):
    for call, fit in calls(name, [kind] * 2):
        call.check(lambda lane, old, a, fit=fit: fit(formula(a)))


@pytest.mark.parametrize("kinds", [(F16, F16), (F32, F32), (F32, F16)])
def test_products_are_rounded_before_they_are_added_to_dst(kinds):
    for call, fit in calls("vmla", [*kinds, kinds[1]]):
        call.check(lambda lane, old, a, b, fit=fit: fit(fit(a * b) + old))
    for call, fit in calls("vaxpy", kinds):
        b = scalar(kinds[1], call)
        call.check(lambda lane, old, a, b=b, fit=fit: fit(fit(a * b) + old))


@pytest.mark.parametrize("kind", FLOATS)
def test_vmadd_multiplies_by_dst(kind):
    for name, finish in (("vmadd", operator.pos), ("vmaddrelu", relu)):
        for call, fit in calls(name, [kind] * 3):
            call.check(lambda lane, old, a, b, fit=fit, finish=finish: finish(fit(fit(a * old) + b)))


@pytest.mark.parametrize("kind", [S16, U16, S32, U32])
def test_shifts(kind):
    for seed, by in enumerate((0, 1, 5, 9, kind.bits - 1, kind.bits)):
        Call.random("vshl", [kind] * 2, seed, before=(by,)).check(lambda lane, old, a, by=by: kind.fit(a * 2**by))
        for rounds in (False, True):
            nudge = 2**by // 2 if rounds and kind.signed else 0
            call = Call.random("vshr", [kind] * 2, seed, before=(by,), after=(rounds,))
            call.check(lambda lane, old, a, by=by, nudge=nudge: (a + nudge) // 2**by)


# From the A2/A3 tables of edge values in asc-devkit: the operands, then the result with inf and NaN and saturating.
# Where a row has one operand more than the instruction has sources, the first is the old dst.
MAX = 65504.0
PUBLISHED = [
    ("vexp", F16, (MAX,), inf, MAX),
    ("vexp", F16, (-inf,), 0.0, 0.0),
    ("vexp", F32, (F32.high,), inf, inf),
    ("vln", F16, (-0.0,), -inf, -MAX),
    ("vln", F16, (-MAX,), nan, 0.0),
    ("vln", F16, (MAX,), 11.09, 11.09),
    ("vln", F32, (F32.high,), 88.72284, 88.72284),
    ("vabs", F16, (-inf,), inf, MAX),
    ("vsqrt", F16, (-0.0,), -0.0, -0.0),
    ("vsqrt", F16, (-inf,), nan, 0.0),
    ("vrec", F16, (-0.0,), -inf, -MAX),
    ("vrec", F16, (-inf,), -0.0, -0.0),
    ("vrec", F16, (nan,), nan, 0.0),
    ("vrec", F32, (F32.high,), 2.938736e-39, 2.938736e-39),
    ("vrsqrt", F16, (-0.0,), -inf, -MAX),
    ("vrsqrt", F16, (MAX,), 0.003906, 0.003906),
    ("vrsqrt", F16, (-MAX,), nan, 0.0),
    ("vrsqrt", F32, (F32.high,), 5.421011e-20, 5.421011e-20),
    ("vrsqrt", F32, (inf,), 0.0, 0.0),
    ("vrelu", F16, (-0.0,), 0.0, 0.0),
    ("vrelu", F32, (nan,), nan, nan),
    ("vadd", F16, (-0.0, -0.0), -0.0, -0.0),
    ("vadd", F16, (inf, -inf), nan, 0.0),
    ("vadd", F16, (MAX, MAX), inf, MAX),
    ("vsub", F16, (-0.0, 0.0), -0.0, -0.0),
    ("vmul", F16, (-MAX, 0.0), -0.0, -0.0),
    ("vdiv", F16, (MAX, -0.0), -inf, -MAX),
    ("vdiv", F32, (0.0, 0.0), nan, nan),
    ("vmax", F16, (0.0, -0.0), 0.0, 0.0),
    ("vmax", F16, (MAX, nan), nan, 0.0),
    ("vmin", F32, (0.0, -0.0), -0.0, -0.0),
    ("vmin", F16, (inf, inf), inf, MAX),
    ("vaddrelu", F16, (inf, -inf), nan, 0.0),
    ("vmla", F16, (-inf, MAX, MAX), nan, -MAX),
    ("vmla", F16, (-MAX, MAX, MAX), inf, 0.0),
    ("vmla", F16, (MAX, 0.0, inf), nan, MAX),
    ("vmadd", F16, (MAX, -MAX, inf), nan, MAX),
    ("vmaddrelu", F16, (MAX, -MAX, MAX), 0.0, 0.0),
]


@pytest.mark.parametrize(("name", "kind", "operands", "kept", "saturated"), PUBLISHED)
def test_published_edge_values(name, kind, operands, kept, saturated):
    kinds = [kind] * min(len(operands) + 1, 3)
    assert same(evaluate(name, kinds, *operands), kind.fit(kept))
    assert same(evaluate(name, kinds, *operands, ctrl=SATURATE), kind.fit(saturated))


def test_published_integer_overflows_and_leaky_zeros():
    assert evaluate("vadd", [S16] * 3, 32767, 32767) == -2
    assert evaluate("vsub", [S32] * 3, S32.low, S32.high) == 1
    assert evaluate("vmul", [S16] * 3, 32767, 32767) == 1
    assert same(evaluate("vlrelu", [F16] * 2, -0.0, before=(-MAX,)), 0.0)
    assert same(evaluate("vlrelu", [F32] * 2, -0.0, before=(inf,)), nan)
    assert same(evaluate("vlrelu", [F32] * 2, 0.0, before=(nan,)), 0.0)


@pytest.mark.parametrize(
    ("name", "examples"),
    [  # from the pages Reciprocal and Rsqrt of asc-devkit
        ("vrec", {-7.152: -0.1396, -7.24: -0.1382, 1.771: 0.5645, -1.339: -0.748, 4.473: 0.2231}),
        ("vrsqrt", {0.8335: 1.094, 2.2: 0.676, 2.672: 0.6113, 2.312: 0.6562, 5.36: 0.4316}),
    ],
)
def test_estimates_give_the_published_examples(name, examples):
    results = apply(name, [F16] * 2, [F16.pattern(value) for value in examples])
    assert results == [F16.fit(value) for value in examples.values()]


@pytest.mark.parametrize(("name", "power"), [("vrec", -1), ("vrsqrt", -0.5)])
@pytest.mark.parametrize(("kind", "patterns"), [(F16, range(1, 0x7C00)), (F32, range(1, 0x7F80_0000, 0x3_0001))])
def test_estimates_have_eight_good_bits_and_no_others(name, power, kind, patterns):
    assert evaluate(name, [kind] * 2, 1.0) == 0.998046875
    for pattern, result in zip(patterns, apply(name, [kind] * 2, patterns), strict=True):
        exact = kind.value(pattern) ** power
        if exact > 2.0**kind.top:
            assert result == inf
        else:
            assert abs(result / exact - 1) < 2**-8
            assert (math.frexp(result)[0] * 512).is_integer()
