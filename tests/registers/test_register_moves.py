"""Instructions that move lanes or combine them, against plain lists."""

import math

import pytest

from cceinterp import cce
from tests.registers.one_instruction import *
from tests.registers.test_register_arithmetic import maximum, minimum
from tests.semantics.exact_numbers import F16, F32, S8, S16, S32, S64, U8, U16, U32, Integer

MASK = sample(PREDICATE)
each_width = pytest.mark.parametrize("kind", [U8, S16, U32], ids=name_of)


def chosen(kind, first, second):
    return [
        [x if on else y for on, x, y in zip(active(bits, kind), a, b, strict=True)]
        for bits, a, b in zip(MASK, first, second, strict=True)
    ]


@each_width
def test_select_and_move(kind):
    a, b = sample(kind, 0), sample(kind, 1)
    assert execute(cce.vsel, kind, (kind, a), (kind, b), (PREDICATE, MASK))[0] == chosen(kind, a, b)
    assert execute(cce.vmov, (kind, b), (kind, a), (PREDICATE, MASK))[0] == chosen(kind, a, b)
    assert execute(cce.vmov, kind, (kind, a))[0] == a


@each_width
def test_fills(kind):
    a, old = sample(kind, 0), sample(kind, 1)
    operands = (kind, old), (kind, a), (PREDICATE, MASK)
    assert execute(lambda d: cce.vbr(d, 7), kind)[0] == filled(kind, 7)
    got, *_ = execute(lambda d, _, p: cce.vdup(d, 7, p, cce.MODE_MERGING), *operands)
    assert got == chosen(kind, filled(kind, 7), old)
    for pos, lane in ((cce.POS_LOWEST, 0), (cce.POS_HIGHEST, -1)):
        got, *_ = execute(lambda *r, pos=pos: cce.vdup(*r, pos, cce.MODE_ZEROING), *operands)
        assert got == chosen(kind, [[row[lane]] * len(row) for row in a], filled(kind, 0))


@pytest.mark.parametrize("kind", [S8, S16, S32, F16, F32], ids=name_of)
def test_vci(kind):
    for start in (-10, kind.high):
        wanted = [kind.fit(start + lane) for lane in range(lanes(kind))]
        assert execute(lambda d, start=start: cce.vci(d, start), kind)[0][0] == wanted
        assert execute(lambda d, start=start: cce.vci(d, start, cce.DEC_ORDER), kind)[0][0] == wanted[::-1]


@each_width
def test_vusqz_counts_the_lanes_before(kind):
    got, _ = execute(cce.vusqz, kind, (PREDICATE, MASK))
    assert got == [[sum(active(bits, kind)[:lane]) for lane in range(lanes(kind))] for bits in MASK]


@each_width
def test_interleaving_in_place(kind):
    a, b = sample(kind, 0), sample(kind, 1)
    low, high = execute(lambda x, y: cce.vintlv(x, y, x, y), (kind, a), (kind, b))
    even, odd = execute(lambda x, y: cce.vdintlv(x, y, x, y), (kind, a), (kind, b))
    for turn in range(ROUNDS):
        assert low[turn] + high[turn] == [value for pair in zip(a[turn], b[turn], strict=True) for value in pair]
        assert (even[turn], odd[turn]) == ((a[turn] + b[turn])[::2], (a[turn] + b[turn])[1::2])


@pytest.mark.parametrize(("kind", "index"), [(S8, U8), (F16, U16), (S32, U32)], ids=name_of)
def test_vselr_wraps_its_indices(kind, index):
    values, indices = sample(kind, 0), sample(index, 1)
    got, *_ = execute(cce.vselr, kind, (kind, values), (index, indices))
    assert_same(got, [[row[i % len(row)] for i in wanted] for row, wanted in zip(values, indices, strict=True)])


@pytest.mark.parametrize(("narrow", "wide"), [(U8, S16), (U16, U32), (U32, S64)], ids=name_of)
def test_vpack(narrow, wide):
    values, old, count = sample(wide), sample(narrow, 1), lanes(wide)
    packed = [[narrow.fit(value) for value in row] for row in values]
    assert execute(lambda *r: cce.vpack(*r, cce.LOWER), narrow, (wide, values))[0] == [r + [0] * count for r in packed]
    got, _ = execute(lambda *r: cce.vpack(*r, cce.HIGHER, cce.MODE_MERGING), (narrow, old), (wide, values))
    assert got == [before[:count] + row for before, row in zip(old, packed, strict=True)]


@pytest.mark.parametrize(("narrow", "wide"), [(S8, S16), (U16, U32), (S32, S64)], ids=name_of)
def test_vunpack(narrow, wide):
    values, count = sample(narrow), lanes(wide)
    assert execute(lambda *r: cce.vunpack(*r, cce.LOWER), wide, (narrow, values))[0] == [r[:count] for r in values]
    assert execute(lambda *r: cce.vunpack(*r, cce.HIGHER), wide, (narrow, values))[0] == [r[count:] for r in values]


def reducible(kind):
    """One row with edge cases, and one without NaN."""
    first, second = sample(kind)
    return [first, [value if abs(value) < 1000 else kind.fit(-0.0 if kind in FLOATS else 0) for value in second]]


def groups(kind, row, bits, size, identity):
    values = [value if on else identity for on, value in zip(active(bits, kind), row, strict=True)]
    return [values[start : start + size] for start in range(0, len(values), size)]


def padded(kind, results):
    return results + [0] * (lanes(kind) - len(results))


@pytest.mark.parametrize("ctrl", [IEEE, SATURATING])
@pytest.mark.parametrize(("kind", "wide"), [(F16, F16), (F32, F32), (S16, S32), (U16, U32), (S32, S32)], ids=name_of)
def test_sums_are_trees(kind, wide, ctrl):
    def tree(values):
        middle = len(values) // 2
        return wide.fit(tree(values[:middle]) + tree(values[middle:]), ctrl == SATURATING) if middle else values[0]

    rows = reducible(kind)
    sizes = {cce.vcadd: lanes(kind), cce.vcgadd: lanes(kind) // 8} | ({cce.vcpadd: 2} if kind in FLOATS else {})
    for call, size in sizes.items():
        got, *_ = execute(call, wide, (kind, rows), (PREDICATE, MASK), ctrl=ctrl)
        parts = [groups(kind, row, bits, size, 0) for row, bits in zip(rows, MASK, strict=True)]
        assert_same(got, [padded(wide, [tree(group) for group in row]) for row in parts])


@pytest.mark.parametrize("mask", [MASK, filled(PREDICATE, False)], ids=["some", "none"])
@pytest.mark.parametrize("kind", [F16, F32, S16, U16, S32, U32], ids=name_of)
@pytest.mark.parametrize(("name", "better"), [("max", maximum), ("min", minimum)])
def test_extremes(name, better, kind, mask):
    def best(values):
        return values[0] if len(values) == 1 else better(values[0], best(values[1:]))

    rows = reducible(kind)
    identity = ((kind.high, kind.low) if isinstance(kind, Integer) else (math.inf, -math.inf))[name == "max"]
    whole, *_ = execute(getattr(cce, f"vc{name}"), kind, (kind, rows), (PREDICATE, mask))
    blocks, *_ = execute(getattr(cce, f"vcg{name}"), kind, (kind, rows), (PREDICATE, mask))
    for turn, (row, bits) in enumerate(zip(rows, mask, strict=True)):
        (values,) = groups(kind, row, bits, len(row), identity)
        winner = best(values)
        index = next(lane for lane, value in enumerate(values) if same(value, winner))
        assert_same([whole[turn]], [padded(kind, [winner, kind.value(index)])])
        assert_same([blocks[turn]], [padded(kind, list(map(best, groups(kind, row, bits, len(row) // 8, identity))))])


@pytest.mark.parametrize("upper", [0, 1])
@pytest.mark.parametrize(("name", "counts"), [("dhistv2", int.__eq__), ("chistv2", int.__le__)])
def test_histograms(name, counts, upper):
    old, values, tag = sample(U16), sample(U8), [cce.Bin_N0, cce.Bin_N1][upper]
    got, *_ = execute(lambda *r: getattr(cce, name)(*r, tag), (U16, old), (U8, values), (PREDICATE, MASK))
    for turn in range(ROUNDS):
        seen = [value for value, on in zip(values[turn], MASK[turn], strict=True) if on]
        added = [sum(counts(value, 128 * upper + lane) for value in seen) for lane in range(128)]
        assert got[turn] == [U16.fit(before + more) for before, more in zip(old[turn], added, strict=True)]
