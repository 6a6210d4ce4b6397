"""Going back restores exactly what was there, within the memory cap, and leaves the launch's result alone."""

import gc
import hashlib
import random
import runpy
import subprocess
import sys
import tracemalloc
from functools import partial
from pathlib import Path

import numpy as np
import pytest

import cceinterp as ci
from cceinterp._checks.values.definedness import shadow_of
from cceinterp._history.journal import MomentKind, core_number
from cceinterp._memory.buffers import POISON, UNWRITTEN
from cceinterp.cce import *
from tests.debugger.replay import ask, drive

SEEN = 4096  # the random kernels keep to so many bytes of each buffer


def vector_work(rng, x, y):
    def ub():
        return ubuf(int16, 32 * rng.randrange(48))

    burst = [rng.randint(1, 3), rng.randint(1, 3), rng.randint(0, 2), rng.randint(0, 2)]
    match rng.randrange(7):
        case 0:
            copy_gm_to_ubuf(ub(), rng.choice((x, y)) + rng.randrange(200), 0, *burst)
        case 1:
            copy_ubuf_to_gm(y + rng.randrange(200), ub(), 0, *burst)
        case 2:
            vadd(ub() + 1024, ub(), ub(), rng.randint(1, 2), 1, 1, 1, 8, 8, 8)
        case 3:
            set_vector_mask(rng.getrandbits(64), rng.getrandbits(64) | 1)
        case 4:
            vcmp_lt(ub().cast(half), ub().cast(half), 1, 1, 1, 1, 8, 8, 8)
        case 5:
            ub()[rng.randrange(16)] = x[rng.randrange(99)]
        case 6:
            rng.choice((set_atomic_add, set_atomic_s16, set_atomic_none))()


def cube_work(rng, x, y):
    if rng.random() < 0.5:
        copy_gm_to_cbuf(cbuf(int16, 32 * rng.randrange(48)), x + rng.randrange(200), 0, 2, 2, 1, 1, PAD_NONE)
    else:
        copy_cbuf_to_gm(y + rng.randrange(200), cbuf(int16, 32 * rng.randrange(48)), 0, 2, 2, 1, 1)


def random_kernel(x, y, seed, mix):
    """Full of races and undefined data. A wait often comes before its set, so that work stays queued."""
    rng = random.Random(f"{seed} {get_block_idx()} {get_subblockid()} {is_cube()}")
    set_ffts_base_addr(0)
    for lap in range(2):
        waiter = rng.choice((PIPE_MTE3,) if is_cube() else (PIPE_MTE3, PIPE_V))
        first, second = rng.sample((set_flag, wait_flag), 2)
        first(PIPE_MTE2, waiter, lap)
        for _ in range(rng.randint(1, 4)):
            (cube_work if is_cube() else vector_work)(rng, x, y)
        second(PIPE_MTE2, waiter, lap)
        if mix:
            ffts_cross_core_sync(PIPE_MTE3, 1 | 2 << 4 | (lap + 2 * is_cube()) << 8)
            wait_flag_dev(lap + 2 * is_vector())


def digest(data, tags):
    """Of the first bytes, and of which of them are undefined and which unwritten."""
    arrays = data[:SEEN], tags[:SEEN] != 0, tags[:SEEN] == UNWRITTEN
    return hashlib.md5(b"".join(array.tobytes() for array in arrays)).hexdigest()


def digest_of_live(launch, memory):
    shadow = shadow_of(launch, memory)
    return digest(memory.data, np.zeros(memory.size) if shadow is None else shadow[:SEEN])


def digest_of_kept(store):
    contents = store.read(0, SEEN)
    return digest(contents.data, np.where(contents.unwritten, UNWRITTEN, contents.undefined))


def buffers_of(core):
    return [buffer for buffer in core.launch.target.buffers.values() if core.kind in buffer.cores]


def gm_state(launch):
    return [digest_of_live(launch, array) for array in launch.memory.arrays.values()]


def machine_state(launch):
    """Read from the machine itself, with no help from the debugger."""
    cores = {
        core: (
            {buffer.name: digest_of_live(launch, core.bank.memory(buffer)) for buffer in buffers_of(core)},
            dict(core.registers),
            {key: [setter.number for setter in flag.fired] for key, flag in core.flags.items() if flag.fired},
            {pipe.name: [instruction.number for instruction in pipe.queue] for pipe in core.pipes if pipe.queue},
            [row for state in core.sync.values() for row in state.rows()],
        )
        for core in launch.resident
    }
    return cores, gm_state(launch)


def recorded_state(shell, core):
    journal = shell.session.journal
    state, stores = journal.state(core), {b.name: journal.store(core, b) for b in buffers_of(core)}
    return (
        {name: digest_of_kept(store) for name, store in stores.items()},
        state.registers,
        {key: [setter.number for setter in setters] for key, setters in state.flags.items()},
        {pipe: [position.instruction.number for position in queue] for pipe, queue in journal.queues(core).items()},
        list(state.rows),
    )


@pytest.mark.parametrize("seed", range(12))
def test_going_back_restores_the_state_first_seen(seed):
    core, schedule = ("vector", "mix")[seed % 2], ("eager", "lazy", f"random:{seed}")[seed % 3]
    kernel, rng = ci.kernel(core=core)(random_kernel), random.Random(seed)
    options = {"keep_going": True, "checks": True, "ignore": ("race", "uninitialized", "overlap"), "cores": 1}
    seen, outputs = {}, []

    def launch():
        outputs.append(ci.empty(512, np.int16))
        kernel[3](np.arange(512, dtype=np.int16), outputs[-1], seed, core == "mix")

    def revisit(shell, number):
        assert "error:" not in ask(shell, f"goto {number}")
        (cores, gm), variables = seen[number]
        assert {core: recorded_state(shell, core) for core in cores} == cores
        assert gm_state(shell.session.launch) == gm
        assert ask(shell, "info locals") == variables

    def script(shell):
        while shell.session.journal.moment.kind is not MomentKind.LAUNCH_END:
            if shell.session.journal.moment.kind is MomentKind.ISSUE:
                number = shell.session.position.instruction.number
                seen[number] = machine_state(shell.session.launch), ask(shell, "info locals")
                if rng.random() < 0.1:  # and the kernel goes on from the present all the same
                    revisit(shell, rng.choice(list(seen)))
                    yield f"goto {number}"
            yield "step"
        assert list(seen) == list(range(1, shell.session.launch.issued + 1))
        assert len({core_number(core) for (cores, _), _ in seen.values() for core in cores}) == 3 + 6 * (core == "mix")
        for number in rng.sample(list(seen), len(seen)):
            revisit(shell, number)

    drive(launch, script, schedule=schedule, **options)
    with ci.options(schedule=schedule, **options):
        launch()
    assert outputs[0].tobytes() == outputs[1].tobytes()
    np.testing.assert_array_equal(ci.written(outputs[0]), ci.written(outputs[1]))


@ci.kernel(core="vector")
def fill(x, laps):
    for lap in range(laps):
        copy_gm_to_ubuf(ubuf(int32, 0), x + lap % 8, 0, 1, 512, 0, 0)
        pipe_barrier(PIPE_MTE2)


def growth(launch, cap):
    """The bytes that Python holds at the end of a launch, over those at its second instruction."""
    held = []

    def script(shell):
        yield "step"
        tracemalloc.start()
        yield "goto end"
        gc.collect()  # a forgotten core is a cycle
        held.append(tracemalloc.get_traced_memory()[0])
        tracemalloc.stop()

    drive(launch, script, max_history_bytes=cap)
    return held[0]


@pytest.mark.parametrize(("blocks", "laps"), [(1, 300), (60, 1)])
def test_the_history_keeps_within_its_cap(blocks, laps):
    cap, x = 1 << 20, np.arange(5000, dtype=np.int32)
    launch = partial(fill[blocks], x, laps)
    launch()  # fills the caches
    assert 0.5 * cap < growth(launch, cap) - growth(launch, 1) < 1.1 * cap

    def script(shell):
        yield "goto end"
        assert "#1 is not in the history" in ask(shell, "goto 1")
        assert "start of the history, which is capped at 1,048,576 bytes" in ask(shell, "reverse-continue")
        last = 2 * blocks * laps
        ask(shell, f"goto {last}")
        assert ask(shell, "p ubuf(int32, 0)[5]").endswith(f"= {5 + (laps - 1) % 8}")
        ask(shell, f"goto {last - 1}")
        before = f"{5 + (laps - 2) % 8}" if laps > 1 else "--"
        assert ask(shell, "x/1 ubuf(int32, 20)") == f"UB 0x0014: {before}"

    drive(launch, script, max_history_bytes=cap)


def test_a_large_matmul_fits_in_the_default_cap():
    run = runpy.run_path(str(Path(__file__).parents[2] / "programs" / "tiled_matmul.py"))["run"]

    def script(shell):
        yield "goto end"
        assert "no findings" in ask(shell, "goto now")
        assert "#1, block 0" in ask(shell, "reverse-continue")
        assert ask(shell, "x/2 c + 1024 * 1023").endswith("-- --")

    drive(lambda: run(1024, 1024, 256, 16), script)  # which checks the product afterwards


def test_a_cap_too_small_for_any_moment_still_steps():
    def script(shell):
        for _ in range(5):
            yield "step"
            for line in ("rs", "rc", "history", "info cores", "who x", "info flags"):
                assert "error" not in ask(shell, line)

    drive(lambda: fill[2](np.arange(5000, dtype=np.int32), 2), script, max_history_bytes=1)


def test_leaving_from_the_past_restores_the_present():
    y = ci.empty(8, np.int32)

    @ci.kernel(core="vector")
    def store(y):
        y[0] = 7
        y[1] = 8

    def script(shell):
        yield "step"
        yield "reverse-step"
        assert y.view(np.uint16)[0] == POISON
        assert [array.unwritten[0] for array in shell.session.launch.memory.arrays.values()] == [UNWRITTEN]
        yield "quit"

    with pytest.raises(SystemExit):
        drive(lambda: store[1](y), script)
    assert y[0] == 7
    assert ci.written(y).tolist() == [True] + [False] * 7


def test_without_a_debugger_none_of_it_is_loaded_or_called():
    program = """
import sys, cceinterp as ci
from cceinterp._machine.current import current_core
def kernel():
    launch = current_core("test").launch
    print(launch.direct, launch.stepping)
ci.kernel(core="vector")(kernel)[1]()
print([name for name in sys.modules if "_debugger" in name or "prompt_toolkit" in name])
"""
    assert subprocess.check_output([sys.executable, "-c", program], text=True) == "True False\n[]\n"
