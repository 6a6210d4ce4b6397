"""A race is found however many other accesses lie between its two sides, and what all pipes have passed is dropped."""

import tracemalloc

import numpy as np
import pytest

import cceinterp as ci
from cceinterp.cce import *

TILE = ubuf(int32, 0)


def codes(body, *arrays, blocks=1):
    with ci.options(keep_going=True):
        return [found.code for found in ci.kernel(core="vector")(body)[blocks](*arrays).diagnostics]


@pytest.mark.parametrize("row", [0, 1, 700, 5990, 5999])
@pytest.mark.parametrize(("gap", "expected"), [(0, ["race"]), (4, [])])
def test_on_chip(row, gap, expected):
    def body():
        set_mask_count()
        set_vector_mask(0, 4)
        for n in range(6000):
            vector_dup(TILE + 8 * n, 1, 1, 1, 1, 8, 8)
        TILE[8 * row + gap] = 0
        set_mask_norm()

    assert codes(body) == expected


@pytest.mark.parametrize(("row", "expected"), [(2999, []), (3000, ["race"])])
def test_only_what_a_flag_covers_is_passed(row, expected):
    def body():
        for n in range(4000):
            TILE[8 * n] = 1
            if n == 2999:
                set_flag(PIPE_S, PIPE_V, 0)
        wait_flag(PIPE_S, PIPE_V, 0)
        set_vector_mask(0, 1)
        vadds(TILE + 40000, TILE + 8 * row, 1, 1, 1, 1, 8, 8)

    assert codes(body) == expected


def test_gm_is_not_retired_while_a_block_has_yet_to_start():
    def body(z):
        for n in range(1 if get_block_idx() else 9000):
            st_dev(1, z + n, 0)
            pipe_barrier(PIPE_ALL)

    assert codes(body, np.zeros(9000, np.uint32), blocks=2) == ["race"]


def test_memory_stays_level_over_ever_new_bytes_that_a_barrier_follows():
    @ci.kernel(core="vector")
    def kernel(x, rounds):
        for n in range(rounds):
            copy_gm_to_ubuf(TILE, x + n, 0, 1, 1, 0, 0)
            pipe_barrier(PIPE_ALL)

    def peak(rounds):
        x = np.zeros(rounds + 8, np.int32)
        tracemalloc.start()
        try:
            kernel[1](x, rounds)
            return tracemalloc.get_traced_memory()[1]
        finally:
            tracemalloc.stop()

    peak(1)
    assert peak(15_000) < 1.5 * peak(5000)


@pytest.mark.parametrize("block", [0, 2])
@pytest.mark.parametrize("mistake", ["none", "a barrier left out", "a new access"])
def test_a_mistake_in_a_late_round_of_a_settled_loop(mistake, block):
    def body(x):
        for n in range(20):
            wrong = mistake if (get_block_idx(), n) == (block, 15) else "none"
            copy_gm_to_ubuf(TILE, x, 0, 1, 8, 0, 0)
            if wrong != "a barrier left out":
                pipe_barrier(PIPE_ALL)
            vadds(TILE + 64, TILE, 1, 1, 1, 1, 8, 8)
            if wrong == "a new access":
                TILE[70] = 0
            pipe_barrier(PIPE_ALL)

    assert codes(body, np.zeros(64, np.int32), blocks=3) == ["race"] * (mistake != "none")
