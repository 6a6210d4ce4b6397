"""The layout-typed DataCopy: each documented rule, kept and broken."""

import ml_dtypes
import numpy as np
import pytest

import cceinterp as ci
from cceinterp.ascendc import *
from cceinterp.cce import *
from tests.ascendc.support import C220, C310, M200, at, in_gm
from tests.harness import noise, run

SPACES = {"A1": "cbuf", "B1": "cbuf", "C1": "cbuf", "C2": "bt", "C2PIPE2GM": "fbuf", "A2": "ca"}
DATA = noise(0, 16384)
TO_L1, TO_BIAS, TO_FIXPIPE = ("GM", "A1"), ("C1", "C2"), ("C1", "C2PIPE2GM")
BIAS_TYPES = [half, bfloat16, int32, float32]
L1_TYPES = [*BIAS_TYPES, int8, uint8, int16, uint16, uint32]
FIXPIPE_TYPES = [*L1_TYPES, np.bool_, int64, uint64, np.float64, np.complex64]
FIXPIPE_TYPES += [
    getattr(ml_dtypes, f"float8_{n}") for n in ("e5m2", "e4m3fn", "e8m0fnu") if hasattr(ml_dtypes, f"float8_{n}")
]


def nd(rows, columns, pitch=None):
    return MakeLayout(((1, rows), (1, columns)), ((0, pitch or columns), (0, 1)))


def dn(rows, columns, pitch=None):
    return MakeLayout(((1, rows), (1, columns)), ((0, 1), (0, pitch or rows)))


def nz(rows, columns, pitch=128, column_pitch=None, c0=8):
    return MakeLayout(((16, rows // 16), (c0, columns // c0)), ((c0, pitch), (1, column_pitch or pitch * rows // 16)))


ROW = nd(1, 128)


def copied(route, src=ROW, dst=None, dtype=float32, dst_dtype=None, offsets=(0, 0), target=C310):
    """The codes of the findings. Without any, it checks each element, and that nothing else has changed."""
    dst, size = dst or src, sizeof(dtype)

    def body(x):
        tensors = []
        for name, layout, kind, offset in zip(route, (src, dst), (dtype, dst_dtype or dtype), offsets, strict=True):
            position = TPosition[name]
            tensor = in_gm((x + offset).cast(kind)) if name == "GM" else at(position, kind, 16384, offset)
            tensor.SetTensorTrait(MakeTensorTrait[kind, position](layout))
            tensors.append(tensor)
        DataCopy(*reversed(tensors))

    space, blank = SPACES.get(route[1], "cbuf"), np.zeros(4096 if route[1] != "A1" else 16384, np.uint8)
    memory = {} if target != C310 else {"cbuf": DATA, space: blank}
    outcome = run(body, DATA.copy(), core="cube", target=target, memory=memory, keep_going=True)
    if not outcome.codes:
        rows, columns = (min(np.prod(a), np.prod(b)) for a, b in zip(src.Shape(), dst.Shape(), strict=True))
        for coord in np.ndindex(rows, columns):
            start, source = offsets[1] + dst(coord) * size, offsets[0] + src(coord) * size
            element = DATA[source : source + size]
            if (dtype, space) == (bfloat16, "bt"):  # the table widens it to float32
                start, element = 2 * start, np.r_[0, 0, element]
            blank[start : start + element.size] = element
        np.testing.assert_array_equal(outcome.memory[space][: blank.size], blank)
    return outcome.codes


@pytest.mark.parametrize("route", [TO_L1, ("GM", "B1"), ("GM", "C1"), TO_BIAS, TO_FIXPIPE])
def test_the_routes(route):
    assert copied(route) == []


@pytest.mark.parametrize(
    "route", [("GM", "A2"), ("GM", "C2"), ("A1", "C2"), ("B1", "C2PIPE2GM"), ("C1", "A1"), ("A1", "GM"), ("C2", "C1")]
)
def test_no_other_route(route):
    assert copied(route) == ["layout"]


@pytest.mark.parametrize("target", [C220, M200])
def test_no_other_target(target):
    assert copied(TO_L1, target=target) == ["wrong-core"]


@pytest.mark.parametrize(("route", "taken"), [(TO_L1, L1_TYPES), (TO_BIAS, BIAS_TYPES), (TO_FIXPIPE, FIXPIPE_TYPES)])
def test_the_dtypes_of_each_route(route, taken):
    for dtype in [*FIXPIPE_TYPES, np.complex128, void]:
        assert copied(route, dtype=dtype) == ([] if dtype in taken else ["dtype"]), dtype
    assert copied(route, dtype=half, dst_dtype=float32) == copied(route, dst_dtype=int32) == ["dtype"]


@pytest.mark.parametrize(("route", "unit"), [(TO_L1, 32), (TO_BIAS, 64), (TO_FIXPIPE, 128)])
def test_addresses_and_lengths_are_aligned(route, unit):
    assert copied(route, nd(1, unit // 4), offsets=(32, unit)) == []
    assert copied(route, offsets=(16, 0)) == copied(route, offsets=(0, unit // 2)) == ["alignment"]
    assert copied(route, nd(1, 36), nd(1, 64)) == copied(route, nd(1, unit // 8)) == ["alignment"]


@pytest.mark.parametrize(("route", "unit"), [(TO_L1, 8), (TO_BIAS, 16), (TO_FIXPIPE, 32)])
def test_rows_may_be_apart_on_either_side(route, unit):
    for src_pitch, dst_pitch in ((32, 32), (40, 32), (32, 32 + unit), (56, 96)):
        assert copied(route, nd(3, 32, src_pitch), nd(3, 32, dst_pitch)) == []
    assert copied(route, nd(3, 32), nd(3, 32, 32 + unit // 2)) == ["alignment"]
    assert copied(route, nd(3, 32), nd(3, 32, 16)) == ["layout"]
    every_other_column = MakeLayout(((1, 3), (1, 32)), ((0, 64), (0, 2)))
    assert copied(route, every_other_column, nd(3, 32)) == copied(route, nd(3, 32), every_other_column) == ["layout"]


@pytest.mark.parametrize("dtype", L1_TYPES)
@pytest.mark.parametrize("maker", [MakeRowMajorLayout, MakeColumnMajorLayout, MakeNZLayout])
def test_matrices_to_nz(maker, dtype):
    assert copied(TO_L1, maker[dtype](32, 64), MakeNZLayout[dtype](32, 64), dtype) == []


def test_only_contiguous_matrices_become_nz():
    for src, dst in ((nd(32, 16, 24), nz(32, 16)), (dn(32, 16, 40), nz(32, 16)), (nd(32, 16), nz(32, 16, 256))):
        assert copied(TO_L1, src, dst) == ["layout"]
    assert copied(TO_L1, dn(32, 16), nz(32, 16, 256)) == ["layout"]


def test_fractals_may_be_apart_if_the_columns_follow_on():
    assert copied(TO_L1, nz(32, 16, 256), nz(32, 16)) == copied(TO_L1, nz(32, 16), nz(32, 16, 384)) == []
    assert (
        copied(TO_L1, nz(32, 16, 128, 512), nz(32, 16)) == copied(TO_L1, nz(32, 16), nz(32, 16, 128, 512)) == ["layout"]
    )


def test_a_fractal_is_16_rows_of_32_bytes():
    eight_rows = MakeLayout(((8, 4), (8, 2)), ((8, 64), (1, 256)))
    assert copied(TO_L1, nd(32, 16), nz(32, 16, 256, c0=16)) == copied(TO_L1, eight_rows) == ["layout"]
    with pytest.raises(ci.KernelError, match="whole number of 16 x 8 fractals"):
        MakeNZLayout[float32](32, 20)


def test_no_other_pair_of_layouts():
    for src, dst in ((nz(16, 32), nd(16, 32)), (dn(16, 32), nd(16, 32)), (nd(16, 32), MakeZNLayout[float32](16, 32))):
        assert copied(TO_L1, src, dst) == ["layout"]
    assert copied(TO_BIAS, nz(16, 32)) == copied(TO_FIXPIPE, dn(32, 32)) == ["layout"]
    assert copied(TO_L1, MakeLayout((4, 32), (32, 1))) == ["layout"]


def test_the_shapes_must_fit():
    assert copied(TO_L1, nd(4, 32), nd(2, 16)) == copied(TO_L1, nd(16, 16), nz(32, 16)) == []
    assert copied(TO_L1, nd(2, 16), nd(4, 32)) == copied(TO_L1, nd(32, 16), nz(16, 16)) == ["layout"]
    assert copied(TO_L1, nz(16, 16), nz(32, 16)) == copied(TO_BIAS, nd(2, 32), nd(1, 32)) == ["layout"]


def test_at_most_4_kb_reach_the_fixpipe_buffer():
    assert copied(TO_FIXPIPE, nd(1, 1024)) == copied(TO_FIXPIPE, nd(8, 128)) == []
    assert copied(TO_FIXPIPE, nd(1, 1056)) == copied(TO_FIXPIPE, nd(9, 128)) == ["operand"]


def test_a_tensor_needs_a_buffer_and_a_trait_that_agree():
    def body(x, position, attach):
        trait = MakeTensorTrait[float32, TPosition.A1](ROW)
        dst, src = LocalTensor[type(trait)](*([position, 0, 128] if position else [])), in_gm(x)
        src.SetTensorTrait(MakeTensorTrait[float32, TPosition.GM](ROW))
        if attach:
            dst.SetTensorTrait(trait)
        DataCopy(dst, src)

    cases = {(TPosition.B1, True): [], (TPosition.A1, False): ["layout"], (None, True): ["operand"]}
    for args, expected in (cases | {(TPosition.A2, True): ["address-space"]}).items():
        assert run(body, np.ones(128, np.float32), *args, core="cube", target=C310, keep_going=True).codes == expected
