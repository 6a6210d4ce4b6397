"""Rules of the ordering model, each with a passing twin."""

import numpy as np
import pytest

import cceinterp as ci
from cceinterp.cce import *
from tests.harness import noise, run

TILE, OTHER = ubuf(float32, 0), ubuf(float32, 1024)


def verdicts(body, *gm, **how):
    how.setdefault("memory", {"ubuf": noise(0, 8192)} if how.get("core", "vector") == "vector" else {})
    return [(found.code, found.severity) for found in run(body, *gm, keep_going=True, **how).diagnostics]


def launch(body, blocks, *gm, core="mix", target="dav-c220", **options):
    with ci.options(keep_going=True, **options):
        return ci.kernel(core=core, target=target)(body)[blocks](*gm)


def found_in(*args, **how):
    return [found.code for found in launch(*args, **how).diagnostics]


def double(dst, src):
    vadd(dst, src, src, 1, 1, 1, 1, 8, 8, 8)


@pytest.mark.parametrize(("between", "severity"), [(15, "error"), (16, "warning")])
def test_a_hazard_beyond_the_queue_depth_is_a_warning(between, severity):
    def body():
        double(TILE, OTHER)
        for n in range(between):
            double(ubuf(float32, 2048 + 256 * n), OTHER)
        vadd(ubuf(float32, 7936), TILE, TILE, 1, 1, 1, 1, 8, 8, 8)

    assert verdicts(body) == [("race", severity)]


def test_a_scalar_load_before_a_write_is_a_warning_and_a_store_an_error():
    assert verdicts(lambda: (TILE[0], double(TILE, OTHER))) == [("race", "warning")]
    assert verdicts(lambda: (TILE.__setitem__(0, 1), double(TILE, OTHER))) == [("race", "error")]
    assert verdicts(lambda: (TILE.__setitem__(0, 1), dsb(DSB_UB), double(TILE, OTHER))) == [("race", "warning")]


@pytest.mark.parametrize(("second", "expected"), [(set_atomic_add, []), (set_atomic_max, [("race", "warning")])])
def test_only_like_atomics_commute(second, expected):
    def body(z):
        set_atomic_f32()
        for operation in (set_atomic_add, second):
            operation()
            copy_ubuf_to_gm(z, TILE, 0, 1, 1, 0, 0)

    assert verdicts(body, np.zeros(8, np.float32)) == expected


@pytest.mark.parametrize(("flush", "expected"), [(True, []), (False, [("race", "error")])])
def test_a_cached_line_hides_a_later_copy(flush, expected):
    def body(z):
        z[15]
        pipe_barrier(PIPE_ALL)
        copy_ubuf_to_gm(z, TILE, 0, 1, 1, 0, 0)
        pipe_barrier(PIPE_ALL)
        dcci(z + 16 * (not flush), SINGLE_CACHE_LINE)
        z[0]

    assert verdicts(body, np.zeros(32, np.float32)) == expected


def test_unlisted_flag_pairs_only_warn():
    def pair(a, b):
        return lambda: (set_flag(a, b, 0), wait_flag(a, b, 0))

    assert verdicts(pair(PIPE_M, PIPE_MTE3), core="cube") == [("operand", "warning")]
    assert verdicts(pair(PIPE_M, PIPE_V)) == [("wrong-core", "warning")]
    assert verdicts(pair(PIPE_M, PIPE_S), core="cube") == []


@pytest.mark.parametrize(("memory", "expected"), [(L0A, []), (L0B, ["race"])])
def test_hset_flag_follows_the_next_access_to_its_memory(memory, expected):
    def body():
        hset_flag(PIPE_MTE1, PIPE_M, EVENT_ID0, memory, False)
        load_cbuf_to_cb(cb(half, 0), cbuf(half, 0), 0, 1, 1, 0, 0, False, inc)
        load_cbuf_to_ca(ca(half, 0), cbuf(half, 0), 0, 1, 1, 0, 0, False, inc)
        hwait_flag(PIPE_MTE1, PIPE_M, EVENT_ID0, memory, False)
        mad(cc(float32, 0), ca(half, 0), cb(half, 0), 16, 16, 16, 0, False, False, True)

    assert [code for code, _ in verdicts(body, core="cube")] == expected


@pytest.mark.parametrize(("signals_first", "severity"), [(False, "warning"), (True, "error")])
def test_a_scalar_load_issued_before_a_signal_only_warns(signals_first, severity):
    def body(x):
        set_ffts_base_addr(0)
        if is_cube():
            steps = [lambda: x[0], lambda: ffts_cross_core_sync(PIPE_FIX, 0x21)]
            [step() for step in (steps[::-1] if signals_first else steps)]
        else:
            wait_flag_dev(0)
            if get_subblockid():
                x[0] = 1

    assert [found.severity for found in launch(body, 1, np.zeros(8, np.int32)).diagnostics] == [severity]


def barrier():
    set_ffts_base_addr(0)
    ffts_cross_core_sync(PIPE_MTE3, ci.encode("ffts_cross_core_sync", mode=0, flag_id=1))
    wait_flag_dev(1)


def test_a_barrier_needs_every_block_on_the_chip():
    assert found_in(barrier, 48, core="vector") == found_in(barrier, 20, core="cube", cores=20) == []
    assert found_in(barrier, 49, core="vector") == found_in(barrier, 21, core="cube", cores=20) == ["deadlock"]


@pytest.mark.parametrize("schedule", ["eager", "lazy", "random:3"])
@pytest.mark.parametrize(("signals", "expected"), [(15, []), (16, ["double-set"])])
def test_a_counter_holds_fifteen_whatever_the_schedule(signals, expected, schedule):
    def body():
        set_ffts_base_addr(0)
        for _ in range(signals):
            ffts_cross_core_sync(PIPE_FIX, 0x21) if is_cube() else wait_flag_dev(0)

    assert found_in(body, 1, schedule=schedule) == expected


@pytest.mark.parametrize(("cube_waits_for", "expected"), [(16 + 3, []), (3, ["deadlock"])])
def test_an_intra_block_signal_pairs_the_cube_with_one_vector_core(cube_waits_for, expected):
    def body():
        if is_cube():
            wait_intra_block(PIPE_S, cube_waits_for)
        elif get_subblockid() == 1:
            set_intra_block(PIPE_MTE3, 3)

    assert found_in(body, 1, target="dav-3510") == expected


@pytest.mark.parametrize(
    ("steps", "expected"),
    [
        ("+4 w -4 +5 r -5", []),
        ("+4 w -4 r", ["race"]),
        ("+4 w -4 +4 w -4", ["race"]),
        ("+4 +5 -5", ["mutex"]),
        ("-4", ["mutex"]),
        ("+4 -5", ["mutex"]),
        ("+4", ["mutex"]),
    ],
)
def test_mutexes(steps, expected):
    def body(x):
        for step in steps.split():
            if step == "w":
                copy_gm_to_ubuf_align_v2(TILE, x, 0, 1, 32, 0, 0, 0, 0, 32, 32)
            elif step == "r":
                copy_ubuf_to_gm_align_v2(x + 8, TILE, 0, 1, 32, 0, 32, 32)
            else:
                (get_buf if step[0] == "+" else rls_buf)(int(step[1]), 7, 0)

    assert found_in(body, 1, np.zeros(16, np.float32), core="vector", target="dav-3510") == expected


def two_races(x):
    copy_gm_to_ubuf(TILE, x, 0, 1, 8, 0, 0)
    double(OTHER, TILE)
    double(ubuf(float32, 2048), OTHER)


def test_silencing_by_code_and_by_kind_is_counted():
    x = np.zeros(64, np.float32)
    everything, same_pipe = (launch(two_races, 2, x, core="vector", ignore=name) for name in ("race", "race:same-pipe"))
    assert (everything.diagnostics, everything.silenced) == ([], {"race": 2})
    assert [found.details["scope"] for found in same_pipe.diagnostics] == ["same-core"]
    assert "1 race silenced" in repr(same_pipe)


def test_silencing_by_line():
    def body(x):
        copy_gm_to_ubuf(TILE, x, 0, 1, 8, 0, 0)  # cce: ignore[overlap, race]
        double(OTHER, TILE)
        double(ubuf(float32, 2048), OTHER)  # cce: ignore[dtype]

    report = launch(body, 1, np.zeros(64, np.float32), core="vector")
    assert ([found.details["scope"] for found in report.diagnostics], report.silenced) == (["same-pipe"], {"race": 1})


def test_another_schedule_makes_a_racy_kernel_really_wrong():
    def racy(x, z):
        copy_gm_to_ubuf(TILE, x, 0, 1, 8, 0, 0)
        copy_ubuf_to_gm(z, TILE, 0, 1, 8, 0, 0)

    def right(schedule):
        x, z = np.ones(64, np.float32), np.zeros(64, np.float32)
        assert "race" in found_in(racy, 1, x, z, core="vector", schedule=schedule)
        return np.array_equal(x, z)

    assert right("eager") and not right("lazy")
    outcomes = [right(f"random:{seed}") for seed in range(20)]
    assert set(outcomes) == {True, False} and outcomes == [right(f"random:{seed}") for seed in range(20)]
