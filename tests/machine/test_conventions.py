"""Where Python is not C."""

import ml_dtypes
import numpy as np
import pytest

import cceinterp as ci
from cceinterp.cce import *
from tests.harness import codes, run


def test_calling_a_dtype_is_a_c_cast():
    assert (uint32(-1), int8(200), int16(-3.9), uint64(-1)) == (4294967295, -56, -3, 2**64 - 1)
    assert type(uint32(np.uint8(3))) is int
    assert half(0.1) == np.float16(0.1) and half(1e9) == np.inf and float32(10**400) == np.inf
    assert bfloat16(1.00390625) == 1 and bfloat16(1.01171875) == 1.015625  # ties go to even
    with pytest.raises(TypeError):
        half("1")


def test_numpy_takes_our_dtypes():
    assert [np.zeros(1, dtype).dtype for dtype in (half, bfloat16, int8)] == [np.float16, ml_dtypes.bfloat16, np.int8]
    assert ubuf(np.float16, 0).dtype is half and ubuf(ml_dtypes.bfloat16, 0).dtype is bfloat16


def test_bitcast_and_sizeof():
    assert (bitcast(uint32, 1.0), bitcast(uint16, half(1)), bitcast(int32, -0.0)) == (0x3F800000, 0x3C00, -(2**31))
    assert (bitcast(float32, 0x40490FDB), bitcast(bfloat16, 0x3F80)) == (np.float32(np.pi), 1)
    assert (sizeof(half), sizeof(np.int64), sizeof(np.dtype([("m", "i4"), ("n", "i2")]))) == (2, 8, 6)


def test_pointer_arithmetic():
    p = ubuf(float32, 64)
    assert (int(p + 3), int(np.int64(3) + p), int(p - 2), (p + 5) - p, int(p.cast(half) + 3)) == (76, 76, 56, 5, 70)
    assert p == p.cast(half) != cbuf(float32, 64) and p < p + 1 and p + 1 >= p and len({p, p.cast(int8)}) == 1
    with pytest.raises(TypeError):
        list(p)


def test_loads_give_python_ints_and_numpy_floats_and_stores_convert():
    small, floats = np.array([200, 0], np.uint8), np.array([1.5, 0], ml_dtypes.bfloat16)

    def body(a, b):
        a[1], b[1] = 511, 2.5
        return a[0] * 1000, b[0]

    product, value = run(body, small, floats).value
    assert (product, type(product), value, value.dtype) == (200_000, int, 1.5, ml_dtypes.bfloat16)
    assert (small[1], floats[1]) == (255, 2.5)


def test_a_struct_member_is_loaded_by_name():
    tiling = np.array([(3, 2.5, (7, 8))], [("m", "i4"), ("scale", "f4"), ("shape", "i2", 2)])
    assert run(lambda t: (t.field("m")[0], t.field("scale")[0], t.field("shape")[1]), tiling).value == (3, 2.5, 8)
    assert codes(lambda t: t.field("k"), tiling) == ["dtype"]


def test_parameters_by_name_and_enumerators_as_ints():
    x = np.arange(16, dtype=np.float32)

    def body(x):
        copy_gm_to_ubuf(ubuf(float32, 0), src=x, sid=0, nBurst=1, lenBurst=np.int32(2), src_gap=0, dstGap=0)
        set_flag(4, PIPE_S, EVENT_ID0 + 1)
        wait_flag(PIPE_MTE2, 0, EVENT_ID1)
        return ci.peek(ubuf(float32, 0), 16)

    np.testing.assert_array_equal(run(body, x).value, x)


@pytest.mark.parametrize("wrong", [1.0, PIPE_V])
def test_a_cached_plan_does_not_serve_an_equal_value_of_another_type(wrong):
    def body():
        for event in (1, wrong):
            set_flag(PIPE_V, PIPE_MTE3, event)
            wait_flag(PIPE_V, PIPE_MTE3, 1) if type(event) is int else None

    assert codes(body) == ["operand"]


def test_a_cached_plan_keeps_the_sign_of_zero_and_follows_the_registers():
    def body():
        for value, mask in ((0.0, -1), (-0.0, -1), (0.0, 1)):
            set_vector_mask(0, mask)
            vector_dup(ubuf(float32, 0), value, 1, 1, 1, 8, 8)
            pipe_barrier(PIPE_V)
        return ci.peek(ubuf(uint32, 0), 2)

    assert run(body).value.tolist() == [0, 0x80000000]


def test_pointer_tables():
    rows = [np.full(8, n, np.int32) for n in range(3)]
    table = np.array([ci.address(row) for row in rows], np.uint64)
    assert all(address % 512 == 0 for address in table.tolist())
    assert run(lambda t: [gm(int32, t[n])[7] for n in range(3)], table).value == [0, 1, 2]
    assert run(int, rows[1]).value == table[1]
    assert codes(lambda t: gm(int32, t[0])[8], table) == codes(lambda: gm(int32, 64)[0]) == ["out-of-bounds"]


def copy_out(dst, src, blocks=1):
    copy_gm_to_ubuf(ubuf(void, 0), src, 0, 1, blocks, 0, 0)
    pipe_barrier(PIPE_ALL)
    copy_ubuf_to_gm(dst, ubuf(void, 0), 0, 1, blocks, 0, 0)


def test_empty_arrays_stay_unwritten_across_launches():
    work, out = ci.empty((2, 8), float32), np.zeros(16, np.float32)
    assert np.isnan(work).all() and not ci.written(work).any() and ci.written(out).all()
    run(copy_out, work[1], np.ones(8, np.float32))
    assert ci.written(work).tolist() == [[False] * 8, [True] * 8]
    assert codes(lambda d, s: copy_out(d, s, 2), out, work) == ["uninitialized"]
    assert codes(lambda s: s[0], work) == ["uninitialized"]


@pytest.mark.parametrize("dtype", [np.float32, np.float16, np.int8, np.uint8])
def test_what_the_host_writes_into_an_empty_array_counts(dtype):
    work = ci.empty(1024, dtype)
    work[:512] = np.repeat(np.arange(256), 2).astype(dtype)
    assert ci.written(work).tolist() == [True] * 512 + [False] * 512
    assert codes(lambda s: s[394], work) == []


def test_peek_draws_no_finding_and_shows_poison():
    outcome = run(lambda: (ci.peek(cc(float32, 0), 2), ci.peek(cc(float32, 131068), 9)), core="cube")
    assert np.isnan(outcome.value[0]).all() and outcome.value[1].size == 1


@pytest.mark.parametrize("dtype", [np.int8, np.float16, np.float32])
def test_layouts_follow_the_index_formulas(dtype):
    rows, columns, c0 = 37, 41, 32 // np.dtype(dtype).itemsize
    matrix = (np.arange(rows * columns).reshape(rows, columns) % 120 + 1).astype(dtype)
    formulas = {
        "zz": lambda r, c: (r // 16 * -(-columns // c0) + c // c0) * 16 * c0 + r % 16 * c0 + c % c0,
        "zn": lambda r, c: (r // c0 * -(-columns // 16) + c // 16) * 16 * c0 + c % 16 * c0 + r % c0,
        "nz": lambda r, c: c // c0 * -(-rows // 16) * 16 * c0 + r * c0 + c % c0,
    }
    for name, index in formulas.items():
        flat = getattr(ci.layouts, f"to_{name}")(matrix)
        assert all(flat[index(r, c)] == matrix[r, c] for r in range(rows) for c in range(columns))
        assert np.count_nonzero(flat) == matrix.size and flat.nbytes % 512 == 0
        np.testing.assert_array_equal(getattr(ci.layouts, f"from_{name}")(flat, matrix.shape), matrix)
    with pytest.raises(ValueError, match="elements"):
        ci.layouts.from_zz(np.zeros(3), (16, 16))


def test_a_dtype_equals_numpys_and_casts_a_pointer():
    assert half == np.float16 and np.float32 == float32 and int8 == np.dtype("i1") and {half: 1}[half]
    assert half != bfloat16 and uint16 != bfloat16 and uint8 != void and half != 3 and half != [1]
    assert uint64(ubuf(half, 64)) == 64


@pytest.mark.parametrize("name", ["keep_going", "cores", "ignore"])
def test_an_array_is_no_value_of_an_option(name):
    with pytest.raises(ValueError, match="an array of shape"):
        ci.options(**{name: np.ones((2, 2), int)})
