"""What GM costs, by what L2 holds. Cores that read memory at 8 bytes a cycle make each miss plain."""

from dataclasses import replace

import numpy as np
import pytest

import cceinterp as ci
from cceinterp._timing.model.costs import chip_of
from cceinterp.cce import *
from tests.timing.kernels import cycles

KB = 1024
CAPACITY, RATE = 256 * KB, 8


@pytest.fixture(autouse=True)
def small_l2(monkeypatch):
    chip = chip_of("dav-c220")
    monkeypatch.setattr(chip, "gm", replace(chip.gm, l2_bytes=CAPACITY, shared_rate=RATE))


def sweep(x, size, tile=16 * KB, writes=False):
    for at in range(0, size, tile):
        if writes:
            copy_ubuf_to_gm(x + at, ubuf(uint8, 0), 0, 1, tile // 32, 0, 0)
        else:
            copy_gm_to_ubuf(ubuf(uint8, 0), x + at, 0, 1, tile // 32, 0, 0)
    pipe_barrier(PIPE_ALL)


def fetched(body):
    """The bytes that the memory could have given in the kernel's time."""
    return cycles(body, np.zeros(4 * CAPACITY, np.uint8)) * RATE


def near(size):
    return pytest.approx(size, rel=0.15)


@pytest.mark.parametrize(("size", "times"), [(CAPACITY // 2, 1), (2 * CAPACITY, 2)])
def test_a_second_pass_is_served_by_l2_only_if_it_fits(size, times):
    assert fetched(lambda x: (sweep(x, size), sweep(x, size))) == near(times * size)


def test_bytes_are_found_again_in_tiles_of_another_shape():
    def body(x):
        sweep(x, 128 * KB)
        copy_gm_to_ubuf(ubuf(uint8, 0), x + 512, 0, 128, 16, 16, 0)

    assert fetched(body) == near(128 * KB)


def test_what_was_written_is_read_from_l2():
    assert fetched(lambda x: (sweep(x, 128 * KB, writes=True), sweep(x, 128 * KB, 4 * KB))) < 32 * KB


def test_written_bytes_cost_the_memory_when_they_are_pushed_out():
    def body(x):
        sweep(x, CAPACITY, writes=True)
        sweep(x + CAPACITY, CAPACITY)

    assert fetched(body) == near((1 + chip_of("dav-c220").gm.write_back) * CAPACITY)


def test_rows_that_straddle_lines_cost_both():
    def rows(offset):
        return fetched(lambda x: copy_gm_to_ubuf(ubuf(uint8, 0), x + offset, 0, 256, 16, 48, 0))

    assert rows(0) == near(128 * KB) and rows(256) == near(256 * KB)


def test_the_launch_of_more_cores_takes_longer_but_adds_no_cycles():
    with ci.options(timing=True):
        few, many = (ci.kernel(core="vector")(lambda: None)[blocks]() for blocks in (1, 48))
    assert few.cycles == many.cycles == 0 and few.microseconds == 0.5 and many.microseconds > 5
