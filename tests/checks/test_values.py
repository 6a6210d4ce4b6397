"""The warnings about values: each faulty kernel stands beside a twin that differs in one argument, and is clean."""

import linecache

import numpy as np
import pytest

import cceinterp as ci
from cceinterp.cce import *

UNARY, BINARY = (1, 1, 1, 8, 8), (1, 1, 1, 1, 8, 8, 8)
INF = float("inf")


def found(body, *args, core="vector", target="dav-c220", blocks=1, **options):
    """Each finding as its code, and the first word of the line of each site."""
    with ci.options(keep_going=True, **options):
        report = ci.kernel(core=core, target=target)(body)[blocks](*args)
    lines = [[linecache.getline(s.file, s.line).strip() for s in each.sites] for each in report.diagnostics]
    return [
        (d.code, *(t.split("(")[0].split()[0] for t in own)) for d, own in zip(report.diagnostics, lines, strict=True)
    ]


def through_ub(steps, dtype, *inputs, out=None, **options):
    """Loads each input to a tile of its own, runs the steps with barriers between, and stores tile 0 or the last."""
    arrays = [np.resize(np.array(values, dtype), 256 // np.dtype(dtype).itemsize) for values in inputs]

    def kernel(z, *given):
        tiles = [ubuf(dtype, 1024 * n) for n in range(4)]
        for tile, array in zip(tiles, given, strict=False):
            copy_gm_to_ubuf(tile, array, 0, 1, 8, 0, 0)
        for step in steps:
            pipe_barrier(PIPE_ALL)
            step(*tiles)
        pipe_barrier(PIPE_ALL)
        copy_ubuf_to_gm(z, tiles[3].cast(out) if out else tiles[0], 0, 1, 1 if out else 8, 0, 0)

    with ci.options(keep_going=True, **options):
        report = ci.kernel(core="vector")(kernel)[1](np.zeros(256, np.uint8).view(out or dtype), *arrays)
    assert {each.code for each in report.diagnostics} <= {"nonfinite"}
    return [each.sites[0].intrinsic or "scalar" for each in report.diagnostics]


def exp(a, b, c, d):
    vexp(a, a, *UNARY)


def divide(a, b, c, d):
    vdiv(a, a, b, *BINARY)


def subtract(a, b, c, d):
    vsub(a, a, b, *BINARY)


def scale(a, b, c, d):
    vmuls(a, a, 1e30, *UNARY)


def to_half(a, b, c, d):
    vconv_f322f16(d.cast(half), a, 1, 1, 1, 4, 8)


def to_bfloat(a, b, c, d):
    vconv_f322bf16r(d.cast(bfloat16), a, 1, 1, 1, 4, 8)


def to_integer(a, b, c, d):
    vconv_f322s32r(d.cast(int32), a, *UNARY)


def by_reciprocal(a, b, c, d):
    vmuls(a, a, float32(1) / b[0], *UNARY)


def by_sum(a, b, c, d):
    vcadd(c, b, 1, 1, 1, 8, 0)
    pipe_barrier(PIPE_ALL)
    vmuls(a, a, c[0], *UNARY)


def as_bytes(a, b, c, d):
    copy_ubuf_to_ubuf(c.cast(uint8), a.cast(uint8), 0, 1, 8, 0, 0)
    pipe_barrier(PIPE_ALL)
    vadds(a, c, 1.0, *UNARY)


@pytest.mark.parametrize(
    ("steps", "dtype", "out", "bad", "good", "maker"),
    [
        ([exp], half, None, [[1, 12]], [[1, 11]], "vexp"),
        ([exp], float32, None, [[1, 89]], [[INF, 88]], "vexp"),
        ([lambda a, *_: vln(a, a, *UNARY)], half, None, [[1, 0]], [[1, np.nan]], "vln"),
        ([lambda a, *_: vsqrt(a, a, *UNARY)], float32, None, [[1, -1]], [[1, 0]], "vsqrt"),
        ([lambda a, *_: vrec(a, a, *UNARY)], float32, None, [[1, 0]], [[1, INF]], "vrec"),
        ([divide, as_bytes], float32, None, [[1], [1, 0]], [[1], [1, 2]], "vdiv"),
        ([subtract, exp], float32, None, [[-INF], [0, -INF]], [[-INF], [0]], "vsub"),
        ([divide, subtract, divide], float32, None, [[1], [0]], [[INF], [1]], "vdiv"),
        ([to_half], float32, half, [[7e4]], [[6e4, -INF]], "vconv_f322f16"),
        ([to_bfloat], float32, bfloat16, [[-3.4e38]], [[-3e38, -INF]], "vconv_f322bf16r"),
        ([scale, to_half], float32, half, [[1e30]], [[0]], "vmuls"),
        ([by_reciprocal], float32, None, [[1], [0]], [[1], [2]], "scalar"),
        ([by_sum], half, None, [[1], [1000]], [[1], [100]], "vcadd"),
    ],
)
@pytest.mark.parametrize("schedule", ["eager", "lazy"])
def test_a_value_that_is_not_finite_is_put_down_to_where_it_was_made(steps, dtype, out, bad, good, maker, schedule):
    assert through_ub(steps, dtype, *bad, out=out, schedule=schedule) == [maker]
    assert through_ub(steps, dtype, *good, out=out, schedule=schedule) == []


def test_one_that_becomes_finite_or_is_left_behind_is_silent():
    def mask_again(a, b, c, d):
        vadd(a, a, b, *BINARY)

    def overwrite(a, b, c, d):
        vector_dup(a, -INF, *UNARY)

    def first_block(a, b, c, d):
        vadds(d, a, 0.0, *UNARY)

    assert through_ub([scale], float32, [-1e30]) == ["vmuls"]
    assert through_ub([scale], float32, [-1e30], checks=False) == []
    assert through_ub([scale, exp, mask_again], float32, [-1e30], [-INF]) == []
    assert through_ub([scale, overwrite], float32, [-1e30]) == []
    assert through_ub([scale, to_integer], float32, [1e30], out=int32) == []
    assert through_ub([scale, first_block], float32, [-INF] * 8 + [1e30] * 56, out=float32) == []


@pytest.mark.parametrize(("value", "expected"), [(40000, [("nonfinite", "copy_ubuf_to_gm")]), (30000, [])])
def test_an_atomic_sum_overflows_in_gm(value, expected):
    def kernel(z):
        vector_dup(ubuf(half, 0), value, *UNARY)
        pipe_barrier(PIPE_ALL)
        set_atomic_f16()
        set_atomic_add()
        copy_ubuf_to_gm(z, ubuf(half, 0), 0, 1, 8, 0, 0)
        set_atomic_none()

    assert found(kernel, np.zeros(128, np.float16), blocks=2) == expected


def product(z, a, steps, *, mode=NoQuant, rows=32, columns=32, stride=32, start=0):
    """One mad for each m in `steps`, and a fixpipe."""
    load_gm_to_ca(ca(half, 0), a, 0, 2, 1, 0, 0, inc)
    load_gm_to_cb(cb(half, 0), a, 0, 4, 1, 0, 0, inc)
    for m, first in steps:
        pipe_barrier(PIPE_ALL)
        mad(cc(float32, 0), ca(half, 0), cb(half, 0), m, 16, 64, 0, False, False, first)
    pipe_barrier(PIPE_ALL)
    set_nd_para(1)
    copy_matrix_cc_to_gm(z, cc(float32, start), 0, columns, rows, 64, stride, 0, mode, 0, False, True)


@pytest.mark.parametrize(("value", "expected"), [(100, [("nonfinite", "copy_matrix_cc_to_gm")]), (10, [])])
def test_the_fixpipe_overflows_half(value, expected):
    z, a = np.zeros((32, 64), np.float16), np.full(1024, value, np.float16)
    assert found(lambda z, a: product(z, a, [(32, True)], mode=F322F16), z, a, core="cube") == expected


@pytest.mark.parametrize(
    ("steps", "read", "reader"),
    [
        ([(32, True)], {"rows": 16, "stride": 16}, "copy_matrix_cc_to_gm"),
        ([(32, True)], {"rows": 16, "start": 1024}, None),
        ([(32, True), (9, True)], {"rows": 9, "columns": 64}, "copy_matrix_cc_to_gm"),  # the stride of a whole tile
        ([(32, True), (9, True)], {"rows": 9, "columns": 64, "stride": 16}, None),
        ([(20, True)], {"rows": 16, "stride": 16, "columns": 16}, None),  # one group has no stride
        ([(32, True)], {"stride": 64}, None),  # every second group
        ([(32, True), (16, False)], {"rows": 16, "stride": 16}, "mad"),
        ([(32, True), (17, False)], {}, None),
    ],
)
def test_l0c_is_read_with_the_stride_that_mad_wrote(steps, read, reader):
    z, a = np.zeros((32, 64), np.float32), np.ones(1024, np.float16)
    expected = [("layout", reader, "mad")] if reader else []
    assert found(lambda z, a: product(z, a, steps, **read), z, a, core="cube") == expected


@pytest.mark.parametrize("target", ["dav-c220", "dav-m200", "dav-3510"])
@pytest.mark.parametrize("early", [False, True])
def test_modes_left_on_by_an_early_return(target, early):
    def kernel():
        set_atomic_f16()
        set_mask_count()
        if early and get_block_idx() == 2:
            return
        set_atomic_none()
        set_mask_norm()

    expected = [("leftover-state", "set_mask_count"), ("leftover-state", "set_atomic_f16")]
    assert found(kernel, target=target, blocks=3) == expected * early


def park(x, workspace):
    copy_gm_to_ubuf(ubuf(float32, 0), x, 0, 1, 4, 0, 0)
    pipe_barrier(PIPE_ALL)
    vabs(ubuf(float32, 0), ubuf(float32, 0), *UNARY)
    pipe_barrier(PIPE_ALL)
    copy_ubuf_to_gm_align_b32(workspace, ubuf(float32, 0), 0, 1, 256, 0, 0, 0, 0)
    pipe_barrier(PIPE_ALL)


def use(workspace, z, blocks):
    copy_gm_to_ubuf(ubuf(float32, 1024), workspace, 0, 1, 8, 0, 0)
    pipe_barrier(PIPE_ALL)
    copy_ubuf_to_gm(z, ubuf(float32, 1024), 0, 1, blocks, 0, 0)


PARKED = ("uninitialized", "copy_ubuf_to_gm_align_b32", "vabs")
USED = ("uninitialized", "copy_ubuf_to_gm", "vabs", "copy_ubuf_to_gm_align_b32")


@pytest.mark.parametrize("make", [ci.empty, np.zeros])
@pytest.mark.parametrize(("blocks", "again", "expected"), [(8, False, [USED]), (4, False, []), (8, True, [])])
def test_undefined_data_stays_so_in_a_workspace(make, blocks, again, expected):
    def kernel(x, workspace, z):
        park(x, workspace)
        if again:
            copy_ubuf_to_gm(workspace + 32, ubuf(float32, 0), 0, 1, 4, 0, 0)
            pipe_barrier(PIPE_ALL)
        use(workspace, z, blocks)

    assert found(kernel, np.ones(32, np.float32), make(64, float32), ci.empty(64, float32)) == [PARKED, *expected]


def test_it_stays_so_for_the_next_launch_unless_the_host_writes():
    workspace, z = ci.empty(64, float32), ci.empty(64, float32)
    assert found(park, np.ones(32, np.float32), workspace) == [PARKED]
    assert ci.written(workspace).all()
    assert found(use, workspace, z, 8) == [USED]
    workspace[32:] = 0
    assert found(use, workspace, z, 8) == []


def test_silenced_stores_that_only_park_it_do_not_silence_its_use():
    def kernel(first, second, z):
        copy_ubuf_to_gm(first, ubuf(float32, 0), 0, 1, 8, 0, 0)  # cce: ignore[uninitialized]
        pipe_barrier(PIPE_ALL)
        copy_gm_to_ubuf(ubuf(float32, 256), first, 0, 1, 8, 0, 0)
        pipe_barrier(PIPE_ALL)
        copy_ubuf_to_gm(second, ubuf(float32, 256), 0, 1, 8, 0, 0)  # cce: ignore[uninitialized]
        pipe_barrier(PIPE_ALL)
        use(second, z, 8)

    assert found(kernel, *(ci.empty(64, float32) for _ in range(3))) == [("uninitialized", *["copy_ubuf_to_gm"] * 3)]
