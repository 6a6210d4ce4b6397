import subprocess
import sys
import tracemalloc
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import cceinterp as ci
from cceinterp._timing.model import recorder
from cceinterp.cce import *
from tests.timing.kernels import PRELUDE, TILE, cycles, launch_add, profile

LONG = 255 * 4 + 31  # of slow()


def slow():
    vexp(ubuf(half, 0), ubuf(half, 0), 255, 1, 1, 8, 8)


def load(gm, blocks=4096):
    copy_gm_to_ubuf(ubuf(uint8, 0x10000), gm, 0, 1, blocks, 0, 0)


def about(expected):
    """Issue, flags and barriers take a cycle each."""
    return pytest.approx(expected, abs=8)


def test_double_buffering_beats_single_buffering_and_leaves_mte2_as_the_bottleneck():
    assert launch_add(buffers=2).cycles < 0.7 * launch_add(buffers=1).cycles
    assert "Bottleneck: MTE2" in profile(lambda: launch_add(buffers=2))


def test_there_is_no_estimate_unless_it_is_asked_for_and_nothing_of_it_is_loaded():
    assert launch_add(timing=False).cycles is None
    code = f"{PRELUDE}import sys\nci.kernel(core='vector')(lambda: pipe_barrier(PIPE_V))[1]()\nprint(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout
    assert "cceinterp._host.launcher" in loaded and "cceinterp._timing" not in loaded


def test_the_report_calls_it_an_estimate():
    report = launch_add()
    assert type(report.cycles) is int and f"an estimated {report.cycles:,} cycles" in repr(report)


@pytest.mark.parametrize("target", ["dav-m200", "dav-3510"])
def test_other_targets_get_no_cycles(target):
    with ci.options(timing=True):
        assert ci.kernel(core="vector", target=target)(lambda: pipe_barrier(PIPE_ALL))[2]().cycles is None


def test_an_empty_kernel_takes_no_time():
    assert cycles(lambda: None, blocks=100) == 0


@pytest.mark.parametrize(("order", "expected"), [("none", 1024 + 193), ("flag", LONG + 1217), ("all", LONG + 1217)])
def test_pipes_overlap_unless_they_are_ordered(order, expected):
    def body(gm):
        slow()
        if order == "flag":
            wait_flag(PIPE_V, PIPE_MTE2, 0)  # before its set
        elif order == "all":
            pipe_barrier(PIPE_ALL)
        load(gm)
        if order == "flag":
            set_flag(PIPE_V, PIPE_MTE2, 0)

    assert cycles(body, np.zeros(1 << 17, np.uint8), gm_read_rate=128) == about(expected)


@pytest.mark.parametrize(("queued", "expected"), [(32, 1217), (33, 1020 + 1217)])
def test_a_full_queue_stops_the_issue_to_other_pipes(queued, expected):
    def body(gm):
        slow()
        for _ in range(queued):
            vabs(ubuf(half, 0), ubuf(half, 0), 1, 1, 1, 8, 8)
        load(gm)

    assert cycles(body, np.zeros(1 << 17, np.uint8), gm_read_rate=128) == pytest.approx(expected, abs=40)


def test_a_queue_that_could_never_drain_is_let_grow():
    def body():
        wait_flag(PIPE_MTE2, PIPE_V, 0)
        for _ in range(40):
            slow()
        set_flag(PIPE_MTE2, PIPE_V, 0)

    assert cycles(body) == pytest.approx(40 * 1020, rel=0.01)


@pytest.mark.parametrize(("blocks", "waves"), [(1, 1), (4, 1), (5, 2), (12, 3)])
def test_blocks_run_in_waves(blocks, waves):
    assert cycles(slow, blocks=blocks, cores=2) == waves * (LONG + 1)


def test_a_block_goes_to_the_first_idle_core():
    def body():
        for _ in range(3 if get_block_idx() == 0 else 1):
            slow()

    assert cycles(body, blocks=4, cores=1) == 3 * (LONG + 1)


@pytest.mark.parametrize(("readers", "expected"), [(1, 1024), (2, 1024), (8, 4096)])
def test_only_the_cores_that_use_gm_share_it(readers, expected):
    def body(gm):
        if get_block_idx() < readers:
            load(gm + (get_block_idx() << 17))

    took = cycles(body, np.zeros(8 << 17, np.uint8), blocks=8, gm_read_rate=128, gm_shared_rate=256)
    assert took == about(expected + 193)


def test_a_transfer_speeds_up_when_another_ends():
    def body(gm):
        load(gm + (get_block_idx() << 17), 1024 if get_block_idx() else 4096)

    took = cycles(body, np.zeros(2 << 17, np.uint8), blocks=2, gm_read_rate=128, gm_shared_rate=128)
    assert took == about(512 + 768 + 193)


def test_a_signal_holds_the_other_core():
    def body():
        set_ffts_base_addr(0)
        if is_vector():
            if get_subblockid():
                slow()
            ffts_cross_core_sync(PIPE_V, 1 | 2 << 4)
        else:
            wait_flag_dev(0)
            mad(cc(float32, 0), ca(half, 0), cb(half, 0), 128, 128, 128, 0, 0, 0, 1)

    assert cycles(body, core="mix") == about(LONG + 350 + 512 + 23)


def test_a_unit_flag_holds_the_fixpipe():
    def body(gm, mode):
        mad(cc(float32, 0), ca(half, 0), cb(half, 0), 128, 256, 128, mode, 0, 0, 1)
        copy_matrix_cc_to_gm(gm, cc(float32, 0), 0, 128, 128, 256, 128, mode, 0, 0, False, False)

    gm = np.zeros(128 * 128, np.float32)
    assert cycles(body, gm, 0, core="cube", gm_write_rate=128) == about(1024 + 23)
    assert cycles(body, gm, 3, core="cube", gm_write_rate=128) == about(1024 + 23 + 512 + 140)


def test_a_poll_ends_after_the_write_that_it_sees():
    @ci.kernel(core="vector")
    def kernel(flag):
        if get_block_idx():
            slow()
            pipe_barrier(PIPE_ALL)
            st_dev(1, flag, 0)
        else:
            while ld_dev(flag, 0) == 0:
                pass
            slow()

    with ci.options(timing=True):
        assert kernel[2](np.zeros(16, np.uint32)).cycles > 2 * LONG


@pytest.mark.parametrize("blocks", [1, 3, 7])
def test_the_estimate_depends_neither_on_the_schedule_nor_on_when_the_replay_runs(blocks, monkeypatch):
    def estimate(schedule):
        return launch_add(blocks, 5, cores=2, gm_shared_rate=100, schedule=schedule).cycles

    expected = estimate("eager")
    monkeypatch.setattr(recorder, "_BATCH", 1)
    assert {estimate(schedule) for schedule in ("eager", "lazy", "random:1", "random:2")} == {expected}


def test_a_launch_that_ends_in_a_deadlock_is_timed_up_to_there():
    def body():
        slow()
        wait_flag(PIPE_MTE2, PIPE_V, 0)
        slow()

    assert cycles(body, keep_going=True) == about(LONG)


def test_launches_on_several_threads_do_not_disturb_each_other():
    sizes = [(1, 20), (4, 6), (2, 9), (3, 7)]
    alone = [launch_add(*size).cycles for size in sizes]
    interval = sys.getswitchinterval()
    sys.setswitchinterval(1e-5)
    try:
        with ThreadPoolExecutor(4) as pool:
            assert list(pool.map(lambda size: launch_add(*size).cycles, sizes)) == alone
    finally:
        sys.setswitchinterval(interval)


def test_one_long_core_is_timed_in_bounded_memory():
    def body(count):
        for _ in range(count):
            set_flag(PIPE_V, PIPE_MTE2, 0)
            wait_flag(PIPE_V, PIPE_MTE2, 0)

    def peak(count):
        tracemalloc.start()
        try:
            assert cycles(body, count) >= 2 * count
            return tracemalloc.get_traced_memory()[1]
        finally:
            tracemalloc.stop()

    cycles(body, 1)
    assert peak(8000) < 1.5 * peak(2000)


def test_the_time_is_at_least_that_of_the_bytes_read_at_the_shared_rate():
    floor = 4 * 8 * 2 * TILE * 4 / 50
    assert floor <= launch_add(4, 8, gm_shared_rate=50).cycles < 1.1 * floor
