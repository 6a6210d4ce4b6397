import warnings

import numpy as np
import pytest

import cceinterp as ci
from cceinterp._timing.model import sampling
from cceinterp.cce import *

TILE = 2048  # floats


def hand_over(source, waiter):
    set_flag(source, waiter, EVENT_ID0)
    wait_flag(source, waiter, EVENT_ID0)


def double_tiles(x, y, first, count):
    tile = ubuf(float32, 0)
    for n in range(first, first + count):
        copy_gm_to_ubuf(tile, x + n * TILE, 0, 1, TILE // 8, 0, 0)
        hand_over(PIPE_MTE2, PIPE_V)
        vadd(tile, tile, tile, TILE // 64, 1, 1, 1, 8, 8, 8)
        hand_over(PIPE_V, PIPE_MTE3)
        copy_ubuf_to_gm(y + n * TILE, tile, 0, 1, TILE // 8, 0, 0)
        hand_over(PIPE_MTE3, PIPE_MTE2)


@ci.kernel(core="vector")
def double(x, y, tiles, shared):
    double_tiles(x, y, 0 if shared else get_block_idx() * tiles, tiles)


def arrays(tiles):
    return np.ones(tiles * TILE, np.float32), np.zeros(tiles * TILE, np.float32)


def timed(launch, *args, **options):
    with ci.options(**options):
        return launch(*args)


@pytest.fixture
def small_budget(monkeypatch):
    monkeypatch.setattr(sampling, "BUDGET", 150)


def test_it_gives_the_same_cycles_without_the_values():
    x, y = arrays(16)
    quick = timed(double[4], x, y, 4, False, timing_only=True)
    assert not y.any() and quick.timing_only and quick.blocks_run is None
    assert "timed without values or checks" in repr(quick) and "no findings" not in repr(quick)
    whole = timed(double[4], x, y, 4, False, timing=True)
    assert (y == 2).all() and not whole.timing_only
    assert quick.cycles == whole.cycles and quick.microseconds == whole.microseconds > whole.cycles / 1850


@pytest.mark.parametrize(("blocks", "shared"), [(48, False), (48, True), (144, False)])
def test_a_few_blocks_stand_for_the_rest(small_budget, blocks, shared):
    given = *arrays(4 if shared else 4 * blocks), 4, shared
    quick = timed(double[blocks], *given, timing_only=True)
    assert len(quick.blocks_run) == 4 and {0, blocks - 1} < set(quick.blocks_run)
    assert f"only 4 of {blocks} blocks" in repr(quick)
    assert quick.cycles == pytest.approx(timed(double[blocks], *given, timing=True, checks=False).cycles, rel=0.1)


@pytest.mark.parametrize("own", [False, True])
def test_blocks_that_read_counts_of_their_own_all_run(small_budget, own):
    @ci.kernel(core="vector")
    def ragged(x, y, counts):
        double_tiles(x, y, get_block_idx() * 20, int(counts[get_block_idx() if own else 0]))

    counts = np.array([4, 20, *[4] * 10], np.int32)
    quick = timed(ragged[12], *arrays(240), counts, timing_only=True)
    assert (quick.blocks_run is None) == own
    assert quick.cycles == pytest.approx(timed(ragged[12], *arrays(240), counts, timing=True).cycles, rel=0.1)


def test_blocks_that_wait_for_one_another_all_run(small_budget):
    @ci.kernel(core="vector")
    def chain(x, y, turn):
        while ld_dev(turn, 0) != 7 - get_block_idx():
            pass
        double_tiles(x, y, get_block_idx() * 8, 8)
        st_dev(8 - get_block_idx(), turn, 0)

    turn = np.zeros(16, np.uint32)
    assert timed(chain[8], *arrays(64), turn, timing_only=True).blocks_run is None and turn[0] == 8


@ci.kernel(core="vector")
def steered(x, repeats):
    tile = ubuf(float32, 0)
    copy_gm_to_ubuf(tile, x, 0, 1, TILE // 8, 0, 0)
    pipe_barrier(PIPE_ALL)
    if repeats:
        vadd(tile, tile, tile, repeats, 1, 1, 1, 8, 8, 8)
    pipe_barrier(PIPE_ALL)
    if tile[0] == 2:
        hand_over(PIPE_S, PIPE_V)
        vexp(tile, tile, 32, 1, 1, 8, 8)


@pytest.mark.parametrize("repeats", [0, 1])
def test_copied_values_and_small_results_still_steer(repeats):
    x, _ = arrays(1)
    with warnings.catch_warnings(action="error"):
        quick = timed(steered[1], x, repeats, timing_only=True)
    assert quick.cycles == timed(steered[1], x, repeats, timing=True).cycles


def test_a_branch_on_a_skipped_result_is_reported_at_its_line():
    (found,) = timed(steered[1], arrays(1)[0], 32, timing_only=True, keep_going=True).diagnostics
    assert found.severity == "warning" and "the estimate may be wrong" in found.message
    assert "if tile[0] == 2" in str(found)


def test_so_is_one_on_what_an_earlier_launch_skipped():
    x, y = arrays(1)
    timed(double[1], x, y, 1, False, timing_only=True)
    assert timed(steered[1], y, 0, timing_only=True, keep_going=True).diagnostics
    assert not timed(steered[1], x, 0, timing_only=True, keep_going=True).diagnostics


def test_so_is_a_gather_by_skipped_offsets():
    @ci.kernel(core="vector")
    def gather():
        offsets = ubuf(uint32, 0)
        vector_dup(offsets, 0, 32, 1, 1, 8, 8)
        pipe_barrier(PIPE_V)
        vgather(ubuf(uint32, 0x4000), offsets, 0, 8, 32)

    (found,) = timed(gather[1], timing_only=True, keep_going=True).diagnostics
    assert "vgather depends on values that were not computed" in found.message
