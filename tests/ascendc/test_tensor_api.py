"""Layouts, slices, the copy atoms, Mmad and the mutexes."""

import numpy as np
import pytest

import cceinterp as ci
from cceinterp.ascendc import *
from cceinterp.cce import *
from tests.ascendc.support import C220, C310, first_finding, small_integers
from tests.harness import codes, run

ND, DN, NZ, ZN = NDExtLayoutPtn, DNExtLayoutPtn, NZLayoutPtn, ZNLayoutPtn
ARRANGED = {ND: np.ravel, NDLayoutPtn: np.ravel, NZ: ci.layouts.to_nz, ZN: ci.layouts.to_zn}
ARRANGED |= {DN: lambda x: x.T.ravel(), DNLayoutPtn: lambda x: x.T.ravel()}
CUBE = {"core": "cube", "target": C310}


def tensor(where, pattern, rows, columns, dtype=None):
    """In GM if `where` is a pointer; else in a new array of that Location, with room for a transposed load."""
    pointer = where if isinstance(where, ci.Pointer) else LocalArray[where, dtype]((rows + 31) * (columns + 31))
    fractal = 16 if where is Location.L0C else pointer.dtype
    return MakeTensor(MakeMemPtr(pointer), MakeFrameLayout[pattern, fractal](rows, columns))


def copy(operation, dst, src, *scale):
    Copy(MakeCopy(operation()), dst, src, *scale)
    PipeBarrier[PIPE_ALL]()
    return dst


@pytest.mark.parametrize("pattern", ARRANGED)
@pytest.mark.parametrize("dtype", [np.int8, np.int16, np.int32])
def test_a_layout_finds_each_element_where_the_host_puts_it(pattern, dtype):
    x = np.random.default_rng(0).integers(-128, 128, (35, 41)).astype(dtype)
    made = MakeFrameLayout[pattern, dtype](35, 41)
    for layout in (made, MakeLayout(made.Shape(), made.Stride())):
        offsets = [[layout(MakeCoord(row, column)) for column in range(41)] for row in range(35)]
        np.testing.assert_array_equal(ARRANGED[pattern](x)[offsets], x)
        assert layout.Size() == ARRANGED[pattern](x).size and repr(layout) == repr(made)


def test_a_slice_keeps_the_strides_and_is_cut_to_whole_fractals():
    def body(x):
        whole = tensor(x, NZ, 48, 64)
        part = whole.Slice(MakeCoord(16, 32), MakeShape(17, 100))
        assert part.Shape() == ((16, 2), (16, 2)) == whole(16, 32).Shape() and part.Stride() == whole.Stride()
        return part[MakeCoord(3, 20)], part[MakeCoord((3, 1), (4, 1))]

    x = np.arange(48 * 64, dtype=np.int16).reshape(48, 64)
    assert run(body, ci.layouts.to_nz(x), **CUBE).value == (x[19, 52], x[35, 52])


ROUTES = [(ND, NZ), (ND, ZN), (DN, NZ), (DN, ZN), (NZ, NZ), (ZN, ZN), (NDLayoutPtn, NZ), (DNLayoutPtn, ZN)]


@pytest.mark.parametrize(("in_gm", "in_l1"), ROUTES)
@pytest.mark.parametrize("dtype", [np.int8, np.float16, np.float32])
def test_a_product_through_every_route(in_gm, in_l1, dtype):
    random, total = np.random.default_rng(ROUTES.index((in_gm, in_l1))), np.int32 if dtype is np.int8 else np.float32

    def body(x, y, bias, z, m, k, n, out):
        a1 = copy(CopyGM2L1, tensor(Location.L1, in_l1, m, k, dtype), tensor(x, in_gm, m, k))
        b1 = copy(CopyGM2L1, tensor(Location.L1, in_l1, k, n, dtype), tensor(y, in_gm, k, n))
        a2 = copy(CopyL12L0A, tensor(Location.L0A, NZ, m, k, dtype), a1)
        b2 = copy(CopyL12L0B, tensor(Location.L0B, ZN, k, n, dtype), b1)
        bias1 = copy(CopyGM2L1, tensor(Location.L1, ND, 1, n, total), tensor(bias, ND, 1, n))
        bias2 = copy(CopyL12BT, MakeTensor(MakeMemPtr[Location.BIAS, total](128), bias1.Layout()), bias1)
        c, atom = tensor(Location.L0C, NZ, m, n, total), MakeMmad(MmadOperation(), MmadTraitDefault())
        Mmad(atom.with_((m, n, k, 0, True)), c, a2, b2, bias2)
        PipeBarrier[PIPE_M]()
        Mmad(atom.with_(MmadParams(m=m, n=n, k=k)), c, a2, b2)  # here the default is to accumulate
        PipeBarrier[PIPE_ALL]()
        copy(CopyL0C2GM, tensor(z, out, m, n), c)

    for out in (ND, DN, ND):
        m, k, n = (int(size) for size in random.integers(1, 80, 3))
        a, b, bias = (
            small_integers(seed, *form) for seed, form in enumerate((((m, k), dtype), ((k, n), dtype), (n, total)))
        )
        z = ci.empty(m * n, total)
        run(body, ARRANGED[in_gm](a), ARRANGED[in_gm](b), bias, z, m, k, n, out, **CUBE)
        np.testing.assert_array_equal(z, ARRANGED[out](2 * (a.astype(total) @ b.astype(total)) + bias))


def test_rows_of_a_slice_to_l1_and_widened_to_the_bias_table():
    def body(x):
        staged = copy(CopyGM2L1, tensor(Location.L1, ND, 2, 48, half), tensor(x, ND, 3, 50).Slice((1, 2), (2, 32)))
        copy(CopyL12BT, MakeTensor(bt(float32, 0), (2, 64), (64, 1)), staged.Slice((0, 0), (2, 32)))

    x = small_integers(0, (3, 50), np.float16)
    table = run(body, x, memory={"bt": np.zeros(1)}, **CUBE).memory["bt"].view(np.float32)
    np.testing.assert_array_equal(table[:128].reshape(2, 64)[:, :32], x[1:, 2:34])


@pytest.mark.parametrize(
    ("source", "out", "pattern", "scale"),
    [(np.float32, np.float16, NZ, None), (np.int32, np.float16, ND, 0.5), (np.float32, np.float32, NZ, None)],
)
def test_conversions_on_the_way_out(source, out, pattern, scale):
    c, z = small_integers(0, (32, 48), source), ci.empty(32 * 48, out)
    bits = [bitcast(uint32, scale)] if scale else []

    def body(z):
        copy(
            CopyL0C2GM, MakeTensor(z, MakeFrameLayout[pattern](32, 48)), tensor(Location.L0C, NZ, 32, 48, source), *bits
        )

    run(body, z, memory={"cc": ci.layouts.to_nz(c, c0=16)}, **CUBE)
    np.testing.assert_array_equal(z, (ci.layouts.to_nz(c, c0=16) if pattern is NZ else c.ravel()) * (scale or 1))


def no_such_route(x):
    copy(CopyGM2L1, tensor(Location.L1, ND, 16, 16, half), tensor(x, NZ, 16, 16))


def source_too_large(x):
    copy(CopyGM2L1, tensor(Location.L1, NZ, 16, 32, half), tensor(x, ND, 17, 32))


def fractal_without_its_dtype(x):
    src = MakeTensor(LocalArray[Location.L1, float32](256), MakeFrameLayout[NZ](16, 16))
    copy(CopyL12L0A, tensor(Location.L0A, NZ, 16, 16, float32), src)


def strided_column(x):
    copy(CopyGM2L1, tensor(Location.L1, ND, 16, 1, half), tensor(x, ND, 16, 16).Slice((0, 0), (16, 1)))


def n_and_k_swapped(x):
    a, b = tensor(Location.L0A, NZ, 16, 32, half), tensor(Location.L0B, ZN, 32, 16, half)
    Mmad(MakeMmad(MmadOperation()).with_((16, 32, 16, 0, True)), tensor(Location.L0C, NZ, 16, 16, float32), a, b)


def wrong_atom(x):
    copy(CopyL12L0A, tensor(Location.L0B, ZN, 16, 16, half), tensor(Location.L1, NZ, 16, 16, half))


def two_types(x):
    copy(CopyGM2L1, tensor(Location.L1, NZ, 16, 16, float32), tensor(x, ND, 16, 16))


def layout_past_its_array(x):
    MakeTensor(LocalArray[Location.L1, half](256), MakeFrameLayout[NZ, half](17, 16))  # here


def slice_past_its_tensor(x):
    tensor(x, ND, 16, 16).Slice(MakeCoord(17, 0), MakeShape(1, 1))  # here


def array_past_its_buffer(x):
    LocalArray[Location.L0A, half](32768)
    LocalArray[Location.L0A, half](1)  # here


def load_past_its_array(x):
    src = MakeTensor(LocalArray[Location.L1, half](256), MakeFrameLayout[NZ, half](16, 16))
    copy(CopyL12L0A, tensor(Location.L0A, NZ, 16, 32, half), src)


def unlocked_but_not_held(x):
    Mutex.Unlock[PIPE_M](0)  # here


def locked_twice(x):
    Mutex.Lock[PIPE_M](0)
    Mutex.Lock[PIPE_MTE1](0)  # here


def held_at_exit(x):
    Mutex.Lock[PIPE_M](27)  # here


def reserved_mutex(x):
    Mutex.Lock[PIPE_M](28)  # here


FINDINGS = {
    "layout": [no_such_route, source_too_large, fractal_without_its_dtype, strided_column, n_and_k_swapped],
    "address-space": [wrong_atom],
    "dtype": [two_types],
    "out-of-bounds": [layout_past_its_array, slice_past_its_tensor, array_past_its_buffer, load_past_its_array],
    "mutex": [unlocked_but_not_held, locked_twice, held_at_exit],
    "operand": [reserved_mutex],
}


@pytest.mark.parametrize(("code", "body"), [(code, body) for code, bodies in FINDINGS.items() for body in bodies])
def test_misuse(code, body):
    assert first_finding(body, np.ones(1024, np.float16), **CUBE).code == code


def test_only_dav_3510_has_it():
    for body in (lambda: Mutex.Lock[PIPE_M](0), lambda: Copy(MakeCopy(CopyGM2L1()), 0, 0)):
        assert codes(body, core="cube", target=C220) == ["wrong-core"]
