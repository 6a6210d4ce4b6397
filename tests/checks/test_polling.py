"""A poll is clean whichever core runs first, and a read that only looks like one is a race whichever does."""

import numpy as np
import pytest

import cceinterp as ci
from cceinterp.cce import *


def publish(data, flag, barrier=True):
    tile = ubuf(int32, 0)
    vector_dup(tile, 1, 1, 1, 1, 8, 8)
    pipe_barrier(PIPE_ALL)
    copy_ubuf_to_gm(data, tile, 0, 1, 1, 0, 0)
    if barrier:
        pipe_barrier(PIPE_MTE3)
    copy_ubuf_to_gm(flag, tile, 0, 1, 1, 0, 0)


def publish_by_store(data, flag):
    data[0] = 1
    dcci(data, 0)
    flag[0] = 1
    dcci(flag, 0)


def in_the_condition(flag):
    while flag[0] == 0:
        dcci(flag, 0)


def with_a_break(flag):
    while True:
        dcci(flag, 0)
        seen = flag[0]
        if seen:
            break


def primed(flag):
    seen = flag[0]
    while not seen:
        dcci(flag, 0)
        seen = flag[0]


def fresh(pointer):
    dcci(pointer, 0)
    return pointer[0]


def through_a_helper(flag):
    while fresh(flag) != 1:
        pass


def with_retries(flag):
    for _ in range(1000):
        dcci(flag, 0)
        if flag[0] == 1:
            return


def over_several_words(flag):
    while True:
        total = 0
        dcci(flag, 0)
        for n in range(2):
            total += flag[n]
        if total:
            break


def by_copy(flag):
    tile = ubuf(int32, 512)
    while True:
        copy_gm_to_ubuf(tile, flag, 0, 1, 1, 0, 0)
        pipe_barrier(PIPE_ALL)
        seen = tile[0]
        pipe_barrier(PIPE_ALL)
        if seen == 1:
            break


def on_one_line(flag):
    while fresh(flag) == 0: pass  # noqa: E701  # fmt: skip


def with_continue(flag):
    while True:
        if fresh(flag) == 0:
            continue
        break


def advancing_on_success(flag):
    peer = 0
    while peer < 1:
        if fresh(flag + peer):
            peer += 1


def after_a_fast_path(flag):
    if fresh(flag):
        return
    while not fresh(flag):
        pass


def until_an_iterator_ends(flag):
    work = iter([1])
    while more(work):
        copy_gm_to_ubuf(ubuf(int32, 512), flag, 0, 1, 1, 0, 0)


def more(work):
    return next(work, 0)


def once(flag):
    return fresh(flag)


def in_a_counted_loop(flag):
    for _ in range(3):
        fresh(flag)


def as_a_loop_bound(flag):
    n = 0
    while n < flag[0]:
        n += 1


def scanning(flag):
    n = 0
    while n < 4 and flag[n] == 0:
        n += 1


def without_dcci(flag):
    while flag[0] == 0:
        pass


def hand_over(poll, writer, write=publish, **options):
    got = []

    @ci.kernel(core="vector")
    def kernel(data, flag):
        if get_block_idx() == writer:
            write(data, flag)
        else:
            poll(flag)
            got.append(data[0])

    with ci.options(keep_going=True, max_polls=200, **options):
        return kernel[2](np.zeros(16, np.int32), np.zeros(16, np.int32)).diagnostics, got


POLLS = [in_the_condition, with_a_break, primed, through_a_helper, with_retries, over_several_words, by_copy]
POLLS += [on_one_line, with_continue, advancing_on_success, after_a_fast_path]


@pytest.mark.parametrize("schedule", ["eager", "lazy", "random:1"])
@pytest.mark.parametrize("write", [publish, publish_by_store])
@pytest.mark.parametrize("writer", [0, 1])
@pytest.mark.parametrize("poll", POLLS)
def test_a_poll_orders_what_came_before_the_write(poll, writer, write, schedule):
    assert hand_over(poll, writer, write, schedule=schedule) == ([], [1])


@pytest.mark.parametrize("writer", [0, 1])
def test_polling_makes_progress_without_checks(writer):
    assert hand_over(in_the_condition, writer, checks=False) == ([], [1])


@pytest.mark.parametrize("writer", [0, 1])
@pytest.mark.parametrize(
    "read", [once, in_a_counted_loop, as_a_loop_bound, scanning, without_dcci, until_an_iterator_ends]
)
def test_other_reads_of_the_flag_race(read, writer):
    found, _ = hand_over(read, writer)
    assert ("race", "flag") in {(diagnostic.code, diagnostic.details.get("memory")) for diagnostic in found}


@pytest.mark.parametrize("writer", [0, 1])
def test_data_still_in_flight_when_the_flag_is_written_races(writer):
    found, _ = hand_over(in_the_condition, writer, lambda data, flag: publish(data, flag, barrier=False))
    assert [(diagnostic.code, diagnostic.details["memory"]) for diagnostic in found] == [("race", "data")]


@pytest.mark.parametrize("poll", [in_the_condition, by_copy, without_dcci])
def test_an_endless_poll_is_a_deadlock(poll):
    (found,), got = hand_over(poll, 1, lambda data, flag: None)
    assert (found.code, got) == ("deadlock", []) and "flag[0x0:" in found.sites[0].label


@pytest.mark.parametrize("sender", [0, 1])
def test_a_handshake_in_one_line_that_the_receiver_resets(sender):
    @ci.kernel(core="vector")
    def kernel(box):
        if get_block_idx() == sender:
            box[1], box[0] = 7, 1
            dcci(box, 0)
            while fresh(box) == 1:
                pass
        else:
            in_the_condition(box)
            assert box[1] == 7
            box[0] = 0
            dcci(box, 0)

    assert kernel[2](np.zeros(16, np.int32)).diagnostics == []


def test_a_poll_with_no_source_is_recognised_by_its_rounds():
    scope = {"dcci": dcci}
    exec("def poll(flag):\n while flag[0] == 0:\n  dcci(flag, 0)", scope)
    assert hand_over(scope["poll"], 1) == ([], [1])


def test_a_long_loop_over_a_constant_is_no_deadlock():
    @ci.kernel(core="vector")
    def kernel(scale):
        total = n = 0
        while n < 3000:
            total += scale[0]
            n += 1
        assert total == 6000

    with ci.options(max_polls=100):
        assert kernel[1](np.array([2], np.int32)).diagnostics == []
