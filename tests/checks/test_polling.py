"""A poll is clean whichever core runs first, and a read that only looks like one is a race whichever does."""

import re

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


def through_the_vector_unit(flag):
    tile, total = ubuf(int32, 512), ubuf(int32, 1024)
    set_vector_mask(0, 0xFF)
    while True:
        copy_gm_to_ubuf(tile, flag, 0, 1, 1, 0, 0)
        pipe_barrier(PIPE_ALL)
        vadds(total, tile, 5, 1, 1, 1, 8, 8)
        pipe_barrier(PIPE_ALL)
        seen = total[0]
        pipe_barrier(PIPE_ALL)
        if seen == 6:
            break


def with_a_heartbeat(flag):
    while not fresh(flag):
        st_dev(1, flag.cast(uint32) + 16, 0)


def with_a_rare_dcci(flag):
    n = 0
    while not flag[0]:
        if (n := n + 1) % 16 == 0:
            dcci(flag, 0)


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


def giving_up(flag):
    for _ in range(200):
        if fresh(flag) == 7:
            break


def in_each_round_of_real_work(flag):
    for n in range(1500):
        flag.cast(uint8)[64 + n % 64] = fresh(flag)
        dcci(flag + 16, 0)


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
        return kernel[2](np.zeros(16, np.int32), np.zeros(32, np.int32)).diagnostics, got


POLLS = [in_the_condition, with_a_break, primed, through_a_helper, with_retries, over_several_words, by_copy]
POLLS += [on_one_line, with_continue, advancing_on_success, after_a_fast_path]
POLLS += [through_the_vector_unit, with_a_heartbeat, with_a_rare_dcci]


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
    "read",
    [
        once,
        in_a_counted_loop,
        as_a_loop_bound,
        scanning,
        without_dcci,
        until_an_iterator_ends,
        giving_up,
        in_each_round_of_real_work,
    ],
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


def test_a_poll_needs_no_source():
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


SCHEDULES = ["eager", "lazy", "random:1"]


def findings(body, blocks, *arrays, **options):
    arrays = arrays or (np.zeros(256, np.int32), np.zeros(256, np.int32))
    with ci.options(keep_going=True, max_polls=200, **options):
        return ci.kernel(core="vector")(body)[blocks](*arrays).diagnostics


@pytest.mark.parametrize("schedule", SCHEDULES)
@pytest.mark.parametrize("writer", [0, 1])
def test_a_declared_signal_is_no_race_but_orders_nothing_without_a_wait(writer, schedule):
    def glance(flag):
        dcci(flag, 0)
        return flag[0]  # cce: signal

    found, _ = hand_over(glance, writer, schedule=schedule)
    assert [diagnostic.details["memory"] for diagnostic in found] == ["data"]


@pytest.mark.parametrize("schedule", SCHEDULES)
def test_a_scalar_payload_read_before_its_flag_races(schedule):
    def body(data, flag):
        if get_block_idx() == 0:
            return publish_by_store(data, flag)
        while not (fresh(data), fresh(flag))[1]:
            pass

    assert [found.details["memory"] for found in findings(body, 2, schedule=schedule)] == ["data"]


@pytest.mark.parametrize("schedule", SCHEDULES)
@pytest.mark.parametrize("blocks", [4, 20])
def test_a_barrier_that_is_one_short_names_who_arrived_and_who_did_not(blocks, schedule):
    def body(data, counter):
        st_dev(1, data.cast(uint32) + get_block_idx(), 0)
        set_st_atomic_cfg(ATOMIC_S32, ATOMIC_SUM)
        st_atomic(1, counter)
        if get_block_idx() == 1:
            while fresh(counter) < blocks - 1:
                pass
            ld_dev(data.cast(uint32) + 2, 0)

    (found,) = findings(body, blocks, schedule=schedule)
    assert found.details["memory"] == "data" and "wait for every arrival" in found.hint
    assert re.search(r"when \(block 2, .* had arrived, without \(block 0, vector core\)", found.notes[0])


def test_a_flag_left_set_is_named_as_that():
    def body(data, flag):
        return in_the_condition(flag) or data[0] if get_block_idx() else publish_by_store(data, flag)

    found = findings(body, 2, np.zeros(16, np.int32), np.ones(16, np.int32))
    assert all("clear the flag before each use" in each.hint for each in found) and len(found) == 2


def test_the_race_comes_before_the_error_that_its_old_value_causes():
    @ci.kernel(core="vector")
    def kernel(index, data):
        if get_block_idx():
            return data[fresh(index)]
        index[0] = 0
        dcci(index, 0)

    with pytest.raises(ci.KernelError) as caught:
        kernel[2](np.full(1, 99, np.int32), np.zeros(1, np.int32))
    assert [found.code for found in caught.value.diagnostics] == ["race", "out-of-bounds"]


def test_an_error_elsewhere_does_not_turn_a_wait_into_a_race():
    @ci.kernel(core="vector")
    def kernel(data, flag):
        if get_block_idx() == 0:
            return in_the_condition(flag)
        publish_by_store(data, flag)
        data[99] = 0

    with pytest.raises(ci.KernelError) as caught:
        kernel[2](np.zeros(16, np.int32), np.zeros(16, np.int32))
    assert [found.code for found in caught.value.diagnostics] == ["out-of-bounds"]


def test_a_deadlock_names_each_core_its_bytes_and_their_last_writer():
    def body(data, flag):
        me = get_block_idx()
        st_dev(1, flag.cast(uint32) + me, 0)
        while ld_dev(flag.cast(uint32) + (me + 1) % 3, 0) < 2:
            pass

    deadlock = findings(body, 3)[-1]
    assert [(each["core"][:7], each["waits_for"]) for each in deadlock.details["blocked"]] == [
        (f"block {me}", f"flag[{4 * n:#x}:{4 * n + 4:#x}] to change, which (block {n}, vector core) wrote last")
        for me, n in ((0, 1), (1, 2), (2, 0))
    ]
    assert all(f"block {n}" in str(deadlock) for n in range(3))


def test_a_deadlock_of_many_cores_names_them_as_ranges():
    def body(data, flag):
        if get_block_idx() != 7:
            in_the_condition(flag)

    (found,) = findings(body, 48)
    assert found.sites[0].core == "block 0, vector core" and "(blocks 1 to 6, 8 to 47, vector core)" in found.notes[0]


def test_a_time_out_does_not_run_out_while_the_writer_is_in_a_long_loop_of_its_own():
    def body(data, flag):
        if get_block_idx() == 0:
            assert any(fresh(flag) for _ in range(20_000))
        else:
            assert not any(fresh(data + 32) for _ in range(5000))
            publish_by_store(data, flag)

    with ci.options(strict=True):
        ci.kernel(core="vector")(body)[2](np.zeros(64, np.int32), np.zeros(16, np.int32))
