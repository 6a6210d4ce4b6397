"""What outlives a launch, and what must not."""

import gc
import weakref

import numpy as np
import pytest

import cceinterp as ci
from cceinterp._machine.device import Device
from cceinterp._machine.settings import configured
from cceinterp.cce import *

TILE = ubuf(int32, 0)


@ci.kernel(core="vector")
def copy(source, target):
    copy_gm_to_ubuf(TILE, source, 0, 1, 1, 0, 0)
    pipe_barrier(PIPE_ALL)
    copy_ubuf_to_gm(target, TILE, 0, 1, 1, 0, 0)


@ci.kernel(core="mix")
def busy(x, flag):
    """Flags, signals, the data cache and a poll, each of which keeps state of its own."""
    set_ffts_base_addr(0)
    if is_cube():
        ffts_cross_core_sync(PIPE_FIX, 0x21)
        return
    wait_flag_dev(0)
    me = 2 * get_block_idx() + get_subblockid()
    copy_gm_to_ubuf(TILE, x + 8 * me, 0, 1, 1, 0, 0)
    set_flag(PIPE_MTE2, PIPE_V, 0)
    wait_flag(PIPE_MTE2, PIPE_V, 0)
    for n in range(200):
        vector_dup(TILE + 8 * n, 1, 1, 1, 1, 8, 8)
        pipe_barrier(PIPE_V)
    if me == 3:
        flag[0] = 1
    dcci(flag, 0)
    while flag[0] == 0:
        dcci(flag, 0)


@pytest.fixture
def no_collections():
    gc.collect()
    gc.disable()
    yield
    gc.enable()


@pytest.mark.parametrize("schedule", ["eager", "lazy"])
def test_a_launch_leaves_no_cycle_and_keeps_no_array(schedule, no_collections):
    def launch():
        x, flag = ci.empty(64, np.int32), np.zeros(16, np.int32)
        with ci.options(schedule=schedule):
            busy[2](x, flag)
        return weakref.ref(x), weakref.ref(flag)

    launch()
    gc.collect()
    assert [array() is None for array in launch()] == [True, True]
    assert gc.collect() == 0


def test_a_launch_leaves_the_collector_alone():
    seen = []
    ci.kernel(core="vector")(lambda: seen.append(gc.get_threshold()))[1]()
    assert seen == [gc.get_threshold()]


def test_an_allocation_keeps_its_bytes_and_its_unwritten_marks_from_launch_to_launch():
    device, result = Device(), np.zeros(8, np.int32)
    allocation = device.allocate(64, "workspace")
    first, second = (ci.Pointer("gm", int32, allocation.address + offset) for offset in (0, 32))
    with configured(device=device, keep_going=True):
        copy[1](np.arange(8, dtype=np.int32), first)
        assert copy[1](first, result).diagnostics == [] and result.tolist() == list(range(8))
        assert [found.code for found in copy[1](second, result).diagnostics] == ["uninitialized"]
        device.free(allocation)
        assert copy[1](first, result).diagnostics[0].code == "out-of-bounds"
