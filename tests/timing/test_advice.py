import random
import re
from inspect import getsource

import numpy as np
import pytest

import cceinterp as ci
from cceinterp._machine.settings import configured
from cceinterp._timing.advice import recording
from cceinterp._timing.model import sampling
from cceinterp._timing.reports.profile import Profiler
from cceinterp.cce import *
from tests.timing import tunable
from tests.timing.kernels import add, execute, launch_add
from tests.timing.test_idle_sync import clean, program, random_body
from tests.timing.tunable import COUNT, SPARE, TILE, TILES, X, Y, Z, divide, hand_over, load, store


def profiles(launch):
    profiler = Profiler(lambda lines: None)
    with configured(profiler, timing=True):
        launch()
    profiler.close()
    return profiler.profiles


def advice_for(launch):
    return {advice.kind: advice for profile in profiles(launch) for advice in profile.advice}


def launched(kernel, *args, blocks=1):
    """Its cycles and its result. The race checker has nothing against it."""
    x, z = np.arange(1, COUNT + 1, dtype=np.float32), np.zeros(COUNT, np.float32)
    with ci.options(timing=True):
        report = kernel[blocks](x, x % 7 + 1, z, *args)
    assert not report.diagnostics
    return report.cycles, z


def steps(advice):
    return "\n".join(step for line in advice.lines for step in line.steps)


def narrowed(source, advice, first=1):
    """`source`, whose first line has that number, with the advice pasted in."""
    lines = source.split("\n")
    for line in advice.lines:
        calls = re.findall(r"\w+\(.*\)", "\n".join(line.steps)) or ["pass"]
        lines[line.place.line - first] = re.sub(r"\S.*", "; ".join(calls), lines[line.place.line - first])
    return "\n".join(lines)


@ci.kernel(core="vector")
def with_flags_for_each_buffer(x, y, z):
    for slot in (0, 1):
        set_flag(PIPE_V, PIPE_MTE2, slot)
        set_flag(PIPE_MTE3, PIPE_V, slot)
    for tile in range(TILES):
        slot, by = tile % 2, tile % 2 * SPARE
        wait_flag(PIPE_V, PIPE_MTE2, slot)
        load(X + by, x, tile * TILE)
        load(Y + by, y, tile * TILE)
        hand_over(PIPE_MTE2, PIPE_V)
        wait_flag(PIPE_MTE3, PIPE_V, slot)
        divide(Z + by, X + by, Y + by)
        set_flag(PIPE_V, PIPE_MTE2, slot)
        hand_over(PIPE_V, PIPE_MTE3)
        store(z, tile * TILE, Z + by)
        set_flag(PIPE_MTE3, PIPE_V, slot)
    for slot in (0, 1):
        wait_flag(PIPE_V, PIPE_MTE2, slot)
        wait_flag(PIPE_MTE3, PIPE_V, slot)


def with_narrow_barriers(advice):
    source = getsource(tunable)
    return launched(execute(narrowed(source, advice))["with_barriers"])


def moved(advice):
    return launched(tunable.in_one_bank, int(re.search(r"move src1 to (0x\w+)", steps(advice))[1], 16))


def spread(advice):
    return launched(tunable.serial, blocks=int(re.search(r"launch (\d+) blocks", steps(advice))[1]))


FOLLOWED = {  # the kind of advice, the launch before, and how to follow it
    "flags": ("double-buffer", [tunable.serial], lambda _: launched(tunable.serial, 2)),
    "barriers": ("double-buffer", [tunable.with_barriers], lambda _: launched(with_flags_for_each_buffer)),
    "queues": ("double-buffer", [tunable.queued], lambda _: launched(tunable.queued, 2)),
    "narrow": ("narrow-barrier", [tunable.with_barriers], with_narrow_barriers),
    "delete": ("delete-sync", [tunable.queued, 2, True], lambda _: launched(tunable.queued, 2)),
    "merge": ("merge-copies", [tunable.by_rows], lambda _: launched(tunable.by_rows, True)),
    "banks": ("bank-conflict", [tunable.in_one_bank], moved),
    "cores": ("use-cores", [tunable.serial], spread),
}


@pytest.mark.parametrize("name", FOLLOWED)
def test_following_the_advice_brings_the_promised_gain_within_a_fifth(name):
    kind, launch, follow = FOLLOWED[name]
    advice = advice_for(lambda: launched(*launch))[kind]
    (before, expected), (after, result) = launched(*launch), follow(advice)
    assert advice.saves > before / 10 and before - after == pytest.approx(advice.saves, rel=0.2)
    np.testing.assert_array_equal(result, expected)


def test_the_start_of_a_long_launch_stands_for_it(monkeypatch):
    monkeypatch.setattr(recording, "BUDGET", 1000)
    promised = advice_for(lambda: launch_add(1, 200, 1))["double-buffer"].saves
    assert launch_add(1, 200, 1).cycles - launch_add(1, 200, 2).cycles == pytest.approx(promised, rel=0.2)


def test_sampled_blocks_get_advice_but_keep_their_barriers(monkeypatch):
    monkeypatch.setattr(sampling, "BUDGET", 300)
    x = np.zeros(96 * 8 * TILE, np.float32)

    def launch(buffers):
        return add[96](x, x.copy(), x.copy(), 8, buffers)

    with ci.options(timing_only=True):
        promised = advice_for(lambda: launch(1))["double-buffer"].saves
        assert launch(1).blocks_run and launch(1).cycles - launch(2).cycles == pytest.approx(promised, rel=0.2)
        assert not advice_for(lambda: launched(tunable.with_barriers, blocks=8))


def test_the_best_comes_first_and_each_names_its_line():
    (profile,) = profiles(lambda: launched(tunable.with_barriers))
    assert [advice.kind for advice in profile.advice] == ["use-cores", "double-buffer", "narrow-barrier"]
    assert profile.advice[0].saves > profile.advice[1].saves > profile.advice[2].saves
    assert [line.place.source.split()[-1] for line in profile.advice[2].lines] == ["loaded", "computed", "stored"]


def test_ascend_c_is_advised_in_its_own_terms():
    found = advice_for(lambda: launched(tunable.queued))
    assert "InitBuffer" in steps(found["double-buffer"]) and "GetBlockIdx()" in steps(found["use-cores"])


def test_what_has_two_buffers_is_not_told_to_get_them():
    assert "double-buffer" not in advice_for(lambda: launched(tunable.serial, 2))
    assert "double-buffer" not in advice_for(lambda: launched(tunable.queued, 2))


def rounds(each, first=lambda: None):
    @ci.kernel(core="vector")
    def kernel(x, y, z):
        first()
        for start in range(0, COUNT - TILE, TILE):
            each(x, z, start)
            hand_over(PIPE_MTE3, PIPE_MTE2)

    return advice_for(lambda: launched(kernel))


def squared(x, z, start, source=None, target=Z, other=X):
    load(X, x, start if source is None else source)
    hand_over(PIPE_MTE2, PIPE_V)
    vmax(ubuf(float32, target), ubuf(float32, X), ubuf(float32, other), TILE // 64, 1, 1, 1, 8, 8, 8)
    hand_over(PIPE_V, PIPE_MTE3)
    store(z, start, target)


def fill(at, size):
    for start in range(at, at + size, TILE * 4):
        vector_dup(ubuf(float32, start), 1, TILE // 64, 1, 1, 8, 8)
    pipe_barrier(PIPE_ALL)


def test_independent_rounds_get_buffers_and_cores():
    assert {"double-buffer", "use-cores"} <= rounds(squared).keys()


def test_no_second_buffer_where_it_does_not_fit():
    assert "double-buffer" not in rounds(lambda *at: squared(*at, target=0x2000), lambda: fill(0x4000, 0x2C000))


def test_a_tile_that_carries_a_result_is_not_doubled_or_split():
    found = rounds(lambda *at: squared(*at, other=Z), lambda: fill(Z, TILE * 4))
    assert "0x20000" not in "".join(steps(advice) for kind, advice in found.items() if kind == "double-buffer")
    assert "use-cores" not in found


def test_no_advice_that_would_race_in_gm():
    def from_the_last_round(x, z, start):
        squared(z, z, start + TILE, source=start)

    assert rounds(from_the_last_round).keys() <= {"bank-conflict"}


def test_copies_that_meet_or_step_unevenly_are_not_merged():
    def copying(places):
        @ci.kernel(core="vector")
        def kernel(x, y, z):
            for row, place in enumerate(places):
                load(place, x, row * 64, 64)
                pipe_barrier(PIPE_MTE2)

        return advice_for(lambda: launched(kernel))

    assert "make one of 2,048 bytes" in steps(copying(range(0, 2048, 256))["merge-copies"])
    assert "merge-copies" not in copying(range(0, 1024, 128))
    assert "merge-copies" not in copying([0, 256, 1024, 1280, 2048])


def test_a_barrier_is_not_changed_if_another_launch_needs_more_of_it():
    @ci.kernel(core="vector")
    def kernel(x, y, z, peek):
        for start in range(0, COUNT, TILE):
            load(X, x, start)
            pipe_barrier(PIPE_ALL)
            if peek:
                ubuf(float32, X)[0]
            divide(Z, X, X)
            pipe_barrier(PIPE_ALL)
            store(z, start, Z)
            pipe_barrier(PIPE_ALL)
            if peek:
                break

    kinds = {"narrow-barrier", "double-buffer"}
    assert kinds <= advice_for(lambda: launched(kernel, False)).keys()
    assert kinds.isdisjoint(advice_for(lambda: (launched(kernel, False), launched(kernel, True))))


def test_narrowed_barriers_leave_random_kernels_clean():
    followed = 0
    for seed in range(12):
        body, _ = random_body(rng := random.Random(seed))
        flags = re.compile(r"set_flag.*\n.*")
        source = program(flags.sub(lambda flag, rng=rng: rng.choice([flag[0], "pipe_barrier(PIPE_ALL)"]), body))
        if advice := advice_for(lambda text=source: execute(text)).get("narrow-barrier"):
            followed += 1
            assert clean(narrowed(source, advice)), source
    assert followed >= 5


def random_pipeline(rng):
    """A kernel of (x, y, z, tiles, flags), which gives those tiles and those backward flags two slots."""
    places = [0, 0x2100, 0x4000]
    pipes = {"MTE2": PIPE_MTE2, "V": PIPE_V, "MTE3": PIPE_MTE3}
    first, second, result = 0, rng.choice(places[:2]), rng.choice(places)
    other, chained = rng.choice([second, second, result]), rng.random() < 0.2
    body = [("load", first, 0), ("load", second, 1), ("flag", "MTE2", "V"), ("max",), ("flag", "V", "MTE3"), ("store",)]
    body.insert(1, ("barrier",))
    backward = rng.sample([("V", "MTE2"), ("MTE3", "V"), ("MTE3", "MTE2")], rng.choice([1, 2, 2, 3]))
    for source, waiter in backward:
        body.insert(body.index(("max",) if source == "V" else ("store",)) + 1, ("set", source, waiter))
        body.insert(body.index(("max",)) if waiter == "V" else rng.choice([0, 0, 1]), ("wait", source, waiter))

    @ci.kernel(core="vector")
    def kernel(x, y, z, tiles=(), flags=()):
        fill(0, 0x8000)
        primed = [(*map(pipes.get, pair), 1 + slot) for pair in backward for slot in range(1 + (pair in flags))]
        for flag in primed:
            set_flag(*flag)
        for step in range(6):
            at = {place: place + SPARE * (step % 2) * any(place in tile for tile in tiles) for place in places}
            for verb, *args in body:
                if verb == "load":
                    load(at[args[0]], (z if chained else x, y)[args[1]], step * TILE)
                elif verb == "max":
                    vmax(*(ubuf(float32, at[n]) for n in (result, first, other)), TILE // 64, 1, 1, 1, 8, 8, 8)
                elif verb == "store":
                    store(z, (step + 1) * TILE, at[result])
                elif verb == "barrier":
                    pipe_barrier(PIPE_MTE2)
                elif verb == "flag":
                    hand_over(*map(pipes.get, args))
                elif verb == "set":
                    set_flag(*map(pipes.get, args), 1 + step % 2 * (tuple(args) in flags))
                else:
                    wait_flag(*map(pipes.get, args), 1 + step % 2 * (tuple(args) in flags))
        for flag in primed:
            wait_flag(*flag)

    return kernel


def test_double_buffering_leaves_random_pipelines_clean_and_right(seeds=range(40)):
    followed = 0
    for kernel in (random_pipeline(random.Random(seed)) for seed in seeds):
        try:
            before, expected = launched(kernel)
        except ci.KernelError:
            continue
        if advice := advice_for(lambda kernel=kernel: launched(kernel)).get("double-buffer"):
            followed += 1
            spans = re.findall(r"(\d+) bytes at UB (0x\w+)", steps(advice).replace(",", ""))
            tiles = [range(int(place, 16), int(place, 16) + int(size)) for size, place in spans]
            after, result = launched(kernel, tiles, re.findall(r"flag from (\w+) to (\w+)", steps(advice)))
            np.testing.assert_array_equal(result, expected)
            assert before - after == pytest.approx(advice.saves, rel=0.2)
    assert followed >= 5
