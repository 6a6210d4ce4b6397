"""What ci.why says, and how long it can say it."""

import gc
import inspect
import re
import weakref

import numpy as np
import pytest

import cceinterp as ci
from cceinterp._history.why.names import subscripts
from cceinterp._history.why.tape import TAPES
from cceinterp.cce import *

TILE, SPARE = ubuf(float32, 0), ubuf(float32, 1024)


def wait():
    pipe_barrier(PIPE_ALL)


def line(function, text):
    lines, first = inspect.getsourcelines(getattr(function, "__wrapped__", function))
    return first + next(n for n, each in enumerate(lines) if text in each)


@ci.kernel(core="vector")
def double(x, y):
    offset = 64 * get_block_idx()
    copy_gm_to_ubuf(TILE, x + offset, 0, 1, 8, 0, 0)
    vector_dup(SPARE, 7, 1, 1, 1, 8, 8)
    wait()
    vmuls(TILE, TILE, 2, 1, 1, 1, 8, 8)
    wait()
    copy_ubuf_to_gm(y + offset, TILE, 0, 1, 8, 0, 0)


def ramp(*shape):
    return np.arange(1, 1 + np.prod(shape), dtype=np.float32).reshape(shape)


def doubled(x, **options):
    y = ci.empty(x.shape, float32)
    with ci.options(record=True, **options):
        double[x.size // 64](x, y)
    return y


def test_it_tells_the_lines_that_fed_an_element_and_no_others():
    told = ci.why(doubled(ramp(4, 32)), (3, 17))
    load, scale, store = (line(double, name) for name in ("copy_gm_to_ubuf", "vmuls", "copy_ubuf_to_gm"))
    assert str(told).splitlines()[1:] == [
        f"y[3, 17] = 228: vmuls with 2 at line {scale} (block 1, vector core), through line {store}",
        f"src0 = 114: x[3, 17], through line {load}",
        "In all it depends on:",
        f"  x[3, 17] at line {load}",
    ]
    assert [(site.line, site.pipe) for site in told.sites] == [
        (store, "PIPE_MTE3"),
        (scale, "PIPE_V"),
        (load, "PIPE_MTE2"),
    ]
    assert {(site.file, site.core) for site in told.sites} == {(__file__, "block 1, vector core")}


def test_any_view_and_any_spelling_of_an_index_finds_the_element():
    y = doubled(ramp(4, 32))
    views = [
        (y.T, (17, 3)),
        (y, [-1, -15]),
        (y.reshape(-1), 113),
        (y[::-1, 1::2], np.array([0, 8])),
        (y[3, 17, ...], ()),
    ]
    assert {str(ci.why(*each)) for each in views} == {str(ci.why(y, (3, 17)))}


@pytest.mark.parametrize("index", [3, (1, 2, 3), (4, 0), (0, -33), (1.0, 2), "ab", None, (slice(None), 0), (10**30, 0)])
def test_a_wrong_index_is_refused(index):
    with pytest.raises(IndexError, match=r"shape \(4, 32\)"):
        ci.why(doubled(ramp(4, 32)), index)


def test_without_a_record_it_says_how_to_make_one():
    y = doubled(x := ramp(64))
    double[1](x, plain := np.zeros_like(x))
    for array in (plain, y.copy(), x):
        with pytest.raises(ValueError, match="record=True"):
            ci.why(array, 0)
    with pytest.raises(TypeError, match="takes an array and an index"):
        ci.why(y[3], 0)


def test_it_crosses_launches_through_arrays_that_are_gone():
    y = doubled(doubled(doubled(ramp(128))))
    told = ci.why(y, 70)
    assert len(told.sites) == 9 and str(told).count("in the earlier launch double[2]") == 2
    assert re.search(r"568: vmuls.*284: vmuls.*142: vmuls.*71: x\[70\]", str(told), re.DOTALL)


def test_launches_that_write_parts_of_one_array_each_explain_theirs():
    x, y = ramp(128), ci.empty(192, float32)
    with ci.options(record=True):
        double[1](x[:64], y[:64])
        double[1](x[64:], y[64:128])
        double[1](y[32:], y[128:])
    assert "= 5: x[4]" in str(ci.why(y, 4)) and "= 69: x[4]" in str(ci.why(y, 68))
    assert "= 33: x[32]" in str(ci.why(y, 128)) and "= 65: x[0]" in str(ci.why(y, 160))


def test_a_change_that_was_not_recorded_ends_the_story():
    middle = doubled(ramp(64))
    middle[5] = -1
    y = doubled(middle)
    assert "the host or an unrecorded launch changed" in str(ci.why(y, 5)) and len(ci.why(y, 5).sites) == 3
    assert "changed" not in str(ci.why(y, 6))
    double[1](ramp(64), y)
    assert "changed it after its last recorded write" in str(ci.why(y, 6)) and not ci.why(y, 6).sites


def test_history_lasts_as_long_as_the_arrays_and_keeps_none_alive():
    gc.collect()
    before, x = TAPES.cost, ramp(64)
    gc.disable()
    try:
        y = doubled(x)
        told, alive = ci.why(y, 0), weakref.ref(x)
        del x
        assert alive() is None and TAPES.cost > before and "x[0]" in str(ci.why(y, 0))
        del y
        assert TAPES.cost == before and told.sites
    finally:
        gc.enable()


def test_past_the_cap_it_says_what_it_has_forgotten():
    y = doubled(ramp(200 * 64), max_history_bytes=100_000)
    assert TAPES.cost <= 100_000
    assert "x[12799]" in str(ci.why(y, -1)) and "forgotten" not in str(ci.why(y, -1))
    assert "not kept" in str(ci.why(y, 0)) and "within 100,000 bytes. Raise max_history_bytes" in str(ci.why(y, 0))


@ci.kernel(core="vector")
def normalise(x, y, scale):
    copy_gm_to_ubuf(TILE, x, 0, 1, 8, 0, 0)
    wait()
    vcadd(SPARE, TILE, 1, 1, 1, 8, False)
    wait()
    vmuls(TILE, TILE, scale(SPARE), 1, 1, 1, 8, 8)
    wait()
    copy_ubuf_to_gm(y, TILE, 0, 1, 8, 0, 0)


@pytest.mark.parametrize(
    ("scale", "words"),
    [
        (lambda total: total[0], "equals 2080"),
        (lambda total: 1 / total[0], "is 1 over 2080"),
        (lambda total: total[0] ** -0.5, "is 1 over the root of 2080"),
        (lambda total: total[0] / 64 + 1, "may be computed from 2080"),
        (lambda total: 3, ""),
    ],
)
def test_a_scalar_is_followed_as_a_guess(scale, words):
    with ci.options(record=True):
        normalise[1](ramp(64), y := ci.empty(64, float32), scale)
    told = ci.why(y, 2)
    assert (f"the scalar {words}" in str(told)) == ("only matched, by its value" in str(told)) == bool(words)
    assert ("vcadd" in [site.intrinsic for site in told.sites]) == ("x[:]" in str(told)) == bool(words)


def test_an_atomic_sum_is_folded_over_the_cores():
    @ci.kernel(core="vector")
    def total(x, y):
        copy_gm_to_ubuf(TILE, x + 8 * get_block_idx(), 0, 1, 1, 0, 0)
        wait()
        set_atomic_f32()
        set_atomic_add()
        copy_ubuf_to_gm(y, TILE, 0, 1, 1, 0, 0)
        set_atomic_none()

    with ci.options(record=True):
        total[5](ramp(5, 8), y := np.full(8, 0.5, np.float32))
    text = str(ci.why(y, 1))
    assert "y[1] = 90.5: atomic add by copy_ubuf_to_gm" in text and "(5 instructions" in text
    assert "old = 0.5: y[1]" in text and "x[:, 1] at line" in text


def test_a_misaligned_element_is_told_as_its_bytes():
    @ci.kernel(core="vector")
    def shifted(x, y):
        copy_gm_to_ubuf_align_b8(TILE.cast(uint8), x.cast(uint8), 0, 1, 32, 0, 0, 0, 0)
        wait()
        TILE.cast(uint8)[1] = 9
        wait()
        copy_ubuf_to_gm(y, TILE, 0, 1, 1, 0, 0)

    with ci.options(record=True):
        shifted[1](ramp(8), y := ci.empty(8, float32))
    text = str(ci.why(y, 0))
    assert "put together from bytes" in text and "a byte = 9: stored by the kernel's own code" in text


@pytest.mark.parametrize(
    ("chosen", "text"),
    [
        (np.s_[2, :, 3], "a[2, :, 3]"),
        (np.s_[[1, 4], 2:5], "a[{1, 4}, 2:5, :]"),
        (np.s_[0, 0, 1::2], "a[0, 0, 1:12:2]"),
        (np.s_[[0, 1], [3, 4], 0], "a[0, 3, 0] and a[1, 4, 0]"),
        (np.s_[range(5), range(5), 7], "5 of a[0:5, 0:5, 7]"),
    ],
)
def test_sets_of_elements_are_written_as_slices(chosen, text):
    assert subscripts("a", np.arange(6 * 8 * 12).reshape(6, 8, 12)[chosen], (6, 8, 12)) == text


def test_stores_that_overlap_are_counted_by_what_they_cover():
    @ci.kernel(core="vector")
    def overlapping(x, y):
        copy_gm_to_ubuf(TILE, x, 0, 1, 16, 0, 0)
        wait()
        vmuls(SPARE, TILE, 2, 2, 1, 1, 4, 8)
        wait()
        copy_ubuf_to_gm(y, SPARE, 0, 1, 16, 0, 0)

    y = ci.empty(128, float32)
    with ci.options(record=True, checks=False):
        overlapping[1](ramp(128), y)
    assert "it writes 96 elements" in str(ci.why(y, 127))
