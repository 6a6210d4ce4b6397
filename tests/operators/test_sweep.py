import numpy as np
import pytest

import cceinterp as ci
from cceinterp.cce import *

TILE = 600


@ci.kernel(core="vector")
def copy(x, y, count, forget):
    ub = ubuf(float32, 0)
    for start in range(0, count, TILE):
        length = min(TILE, count - start)
        if start and length == 1 and forget:
            break
        copy_gm_to_ubuf_align_b32(ub, x + start, 0, 1, 4 * length, 0, 0, 0, 0)
        pipe_barrier(PIPE_ALL)
        copy_ubuf_to_gm_align_b32(y + start, ub, 0, 1, 4 * length, 0, 0, 0, 0)
        pipe_barrier(PIPE_ALL)
    if 3210 < count < 3215:
        y[0] = x[0] + forget


def copied(count, forget):
    x, y = np.arange(1, count + 1, dtype=np.float32), np.zeros(count, np.float32)
    copy[1](x, y, count, forget)
    np.testing.assert_array_equal(y, x)


def failure(check, **dimensions):
    with pytest.raises(ci.SweepError) as caught:
        ci.sweep(check, **dimensions)
    return caught.value


def sizes(**options):
    return [shape["n"] for shape in ci.sweep(lambda n: None, n=range(1, 5000), **options).tried]


def test_it_tries_either_side_of_blocks_repeats_tiles_and_cores():
    tried = sizes()
    assert tried[:3] == [1, 2, 3] and len(tried) == len(set(tried)) == 300
    assert {n + side for n in (8, 16, 48, 64, 128, 2048) for side in (-1, 0, 1)} | {4999} <= set(tried)


def test_the_seed_decides_the_rest():
    assert sizes(seed=1) == sizes(seed=1) != sizes(seed=2)


def test_a_small_space_is_tried_whole():
    report = ci.sweep(lambda n, dtype: True, n=[5, 3, 3], dtype=[np.float16, np.float32])
    assert report.tried == [{"n": n, "dtype": dtype} for n in (3, 5) for dtype in (np.float16, np.float32)]


def test_it_learns_the_tile_from_the_kernels_copies():
    error = failure(lambda count: copied(count, 1), count=range(1, 3000))
    assert error.smallest == {"count": TILE + 1} and "count=601" in str(error)
    assert "Mismatched elements" in str(error.__cause__)


def test_it_reaches_a_line_that_few_sizes_do():
    report = ci.sweep(lambda count: copied(count, 0), count=range(1, 5000), runs=200)
    assert (__file__, copy._function.__code__.co_firstlineno + 12) in report.lines


@pytest.mark.parametrize(
    ("is_broken", "smallest", "proved"),
    [
        (lambda n: n % 8, 1, True),
        (lambda n: n > 100 and n % 8, 101, True),
        (lambda n: n == 27 or n > 500, 27, True),
        (lambda n: n > 3000 and n % 8, 3001, False),
        (lambda n: n > 2100 and n % 256 == 0, 2304, False),
        (lambda n: n > 1500 and n % 64 == 1, 1537, False),
    ],
)
def test_a_failure_shrinks_to_the_smallest_size(is_broken, smallest, proved):
    error = failure(lambda n: not is_broken(n), n=range(1, 5000))
    assert error.smallest == {"n": smallest}
    assert ("every smaller shape passes" in str(error)) == proved


def test_every_dimension_shrinks():
    def check(rows, columns, dtype):
        if dtype is np.float32 and rows > 40 and columns % 16:
            pytest.fail("no")

    error = failure(check, rows=range(1, 900), columns=range(64, 1 << 40), dtype=[np.float16, np.float32])
    assert "check(rows=41, columns=65, dtype=float32) fails" in str(error)


def test_a_finding_is_a_failure_and_is_shown():
    def check(count):
        copy[1](np.ones(min(count, 20), np.float32), np.ones(count, np.float32), count, 0)

    error = failure(check, count=range(1, 5000))
    assert error.smallest == {"count": 21} and "error[out-of-bounds]" in str(error)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({}, "something to vary"),
        ({"n": 5}, "n is 5; pass the values"),
        ({"n": range(0)}, "no values"),
        ({"n": range(1 << 70)}, "too many values"),
        ({"n": iter(int, 1)}, "too many values"),
        ({"m": [1]}, "cannot call <lambda> with m"),
        ({"n": [1], "runs": 0}, "runs a positive one"),
    ],
)
def test_a_wrong_call_is_refused(arguments, message):
    with pytest.raises((TypeError, ValueError), match=message):
        ci.sweep(lambda n: None, **arguments)
