"""Barriers that kernels build from polls of GM: each orders the cores, and hides no race that it does not prevent."""

import numpy as np
import pytest

import cceinterp as ci
from cceinterp.cce import *

LINE = 16  # words


def put(place, value):
    """Eight words, after everything before and before everything after."""
    tile = ubuf(int32, 0)
    vector_dup(tile, value, 1, 1, 1, 8, 8)
    pipe_barrier(PIPE_ALL)
    copy_ubuf_to_gm(place, tile, 0, 1, 1, 0, 0)
    pipe_barrier(PIPE_ALL)


def store(word, value):
    word[0] = value
    dcci(word, SINGLE_CACHE_LINE)


def load(word):
    dcci(word, SINGLE_CACHE_LINE)
    return word[0]


def by_copies(words, turn):
    blocks, seen = get_block_num(), ubuf(int32, 1024)
    put(words + 8 * get_block_idx(), turn)
    while True:
        copy_gm_to_ubuf(seen, words, 0, 1, blocks, 0, 0)
        pipe_barrier(PIPE_ALL)
        arrived = 0
        for block in range(blocks):
            arrived += seen[8 * block] >= turn
        pipe_barrier(PIPE_ALL)
        if arrived == blocks:
            break


def by_an_atomic_counter(words, turn):
    set_atomic_s32()
    set_atomic_add()
    put(words, 1)
    set_atomic_none()
    while load(words) < turn * get_block_num():
        pass


def by_a_counter_each(words, turn):
    """As Ascend C's GroupBarrier: one copy adds to every core's counter, and those lie far apart."""
    vector_dup(ubuf(int32, 0), 1, 1, 1, 1, 8, 8)
    pipe_barrier(PIPE_ALL)
    set_atomic_s32()
    set_atomic_add()
    copy_ubuf_to_gm(words, ubuf(int32, 0), 0, get_block_num(), 1, 0, 31)
    set_atomic_none()
    pipe_barrier(PIPE_ALL)
    while load(words + 256 * get_block_idx()) < turn * get_block_num():
        pass


def by_a_line_each(words, turn):
    store(words + LINE * get_block_idx(), turn)
    block = 0
    while block < get_block_num():
        if load(words + LINE * block) >= turn:
            block += 1


def by_a_leader_that_resets(words, turn):
    if me := get_block_idx():
        store(words + LINE * me, 1)
        while load(words + LINE * me):
            pass
        return
    for block in range(1, get_block_num()):
        while not load(words + LINE * block):
            pass
    for block in range(1, get_block_num()):
        store(words + LINE * block, 0)


@ci.kernel(core="vector")
def pass_round(words, data, barrier, after_reading):
    me, tile = get_block_idx(), ubuf(int32, 4096)
    for step in range(3):
        put(data + 8 * me, step)
        barrier(words, step * (1 + after_reading) + 1)
        copy_gm_to_ubuf(tile, data + 8 * ((me + 1) % get_block_num()), 0, 1, 1, 0, 0)
        pipe_barrier(PIPE_ALL)
        if after_reading:
            assert tile[0] == step
            pipe_barrier(PIPE_ALL)
            barrier(words, 2 * step + 2)


@pytest.mark.parametrize("schedule", ["eager", "lazy", "random:1", "random:2"])
@pytest.mark.parametrize(
    "barrier", [by_copies, by_an_atomic_counter, by_a_counter_each, by_a_line_each, by_a_leader_that_resets]
)
@pytest.mark.parametrize(("after_reading", "expected"), [(True, set()), (False, {("race", "data")})])
def test_data_that_is_rewritten_needs_a_barrier_on_both_sides(barrier, schedule, after_reading, expected):
    with ci.options(keep_going=True, schedule=schedule):
        report = pass_round[4](np.zeros(1024, np.int32), np.zeros(32, np.int32), barrier, after_reading)
    assert {(found.code, found.details.get("memory")) for found in report.diagnostics} == expected
