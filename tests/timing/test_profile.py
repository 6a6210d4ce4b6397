import os
import random
import re
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

import cceinterp as ci
from cceinterp.cce import *
from tests.timing.kernels import PRELUDE, TILE, cycles, launch_add, profile, profile_of

HERE = Path(__file__).parent
FILLED = {"ubuf": np.zeros(196608, np.uint8)}


def test_the_whole_text(snapshot, monkeypatch):
    monkeypatch.chdir(HERE)
    snapshot(HERE / "add.profile", profile(lambda: launch_add(2, 6)))


def test_bytes_and_buffers_are_counted():
    text = profile(lambda: launch_add(3, 4))
    assert re.search(rf"GM -> UB +{3 * 4 * 2 * TILE * 4:,}\n", text)
    assert re.search(rf"UB -> GM +{3 * 4 * TILE * 4:,}\n", text)
    assert re.search(rf"UB +{6 * TILE * 4:,} of 196,608 bytes \(25%\)", text)


def test_the_critical_path_of_a_long_launch_adds_up():
    def body():
        for _ in range(1500):
            vexp(ubuf(half, 0), ubuf(half, 0), 11, 1, 1, 8, 8)  # 75 cycles
            pipe_barrier(PIPE_V)
            vabs(ubuf(half, 0), ubuf(half, 0), 3, 1, 1, 8, 8)  # 25 cycles
            pipe_barrier(PIPE_V)

    text = profile_of(body, memory=FILLED)
    assert re.search(r"75%  V .* vexp\(.*\n +25%  V .* vabs\(", text) and "Bottleneck: V, with 100%" in text


def test_a_scalar_loop_is_its_own_bottleneck():
    def body():
        for n in range(50):
            ubuf(int32, 0)[n] = n

    text = profile_of(body)
    assert "Bottleneck: S (the scalar unit)" in text and re.search(r"scalar -> UB +200\n", text)


@pytest.mark.parametrize("target", ["dav-m200", "dav-3510"])
def test_other_targets_get_counts_and_bytes(target):
    def body(gm):
        copy_gm_to_ubuf(ubuf(uint8, 0), gm, 0, 1, 4, 0, 0)
        pipe_barrier(PIPE_MTE2)

    text = profile_of(body, np.zeros(128, np.uint8), target=target)
    assert re.search(r"GM -> UB +128\n", text) and "2 on MTE2" in text
    assert "cycle" not in text and "advice" not in text


def test_a_launch_that_an_error_stops_gets_no_profile():
    def body():
        vabs(ubuf(half, 0), ubuf(half, 0), 3, 1, 1, 8, 8)
        wait_flag(PIPE_MTE2, PIPE_V, 0)

    assert profile_of(body, keep_going=True) == ""


def test_a_launch_that_is_interrupted_says_so():
    @ci.kernel(core="vector")
    def kernel():
        vector_dup(ubuf(half, 0), 0, 3, 1, 1, 8, 8)
        raise KeyboardInterrupt

    def launch():
        with pytest.raises(KeyboardInterrupt):
            kernel[1]()

    assert "cut short" in profile(launch)


def adding(at, repeat):
    def body():
        vadd(*(ubuf(float32, at[name]) for name in ("dst", "src0", "src1")), repeat, 1, 1, 1, 8, 8, 8)

    return body


@pytest.mark.parametrize("seed", range(25))
def test_the_advised_address_ends_the_conflict_and_is_free(seed):
    rng = random.Random(seed)
    repeat = rng.choice([8, 32, 64])
    places = [area * 0x4800 + rng.choice([0, 0, 0x20, 0x100, 0xE0]) for area in rng.sample(range(5), 3)]
    at = dict(zip(("src0", "src1", "dst"), places, strict=True))
    at["dst"] = at["src0"] if seed % 3 == 0 else at["dst"]
    ideal = cycles(adding({"src0": 0, "src1": 0x10100, "dst": 0x20000}, repeat))
    text = profile_of(adding(at, repeat), memory=FILLED)
    lost = cycles(adding(at, repeat)) - ideal
    assert (f"bank conflicts cost vadd an estimated {lost} cycles" in text) == (lost > 0)
    if lost:
        moved = {name: int(address, 16) for name, address in re.findall(r"(\w+) to (0x\w+)", text)}
        assert cycles(adding(at | moved, repeat)) == ideal
        assert all(abs(new - old) >= repeat * 256 for new in moved.values() for old in at.values())
        assert "bank" not in profile_of(adding(at | moved, repeat), memory=FILLED)


@pytest.mark.parametrize("repeats", [(32, 9), (9, 32)])
def test_a_tail_is_sent_where_its_whole_tile_is(repeats):
    def body():
        for repeat in repeats:
            adding({"src0": 0, "src1": 0x2000, "dst": 0x4000}, repeat)()
            pipe_barrier(PIPE_V)

    assert len(re.findall(r"move src1 to", profile_of(body, memory=FILLED))) == 1


def test_operands_that_share_bytes_move_together():
    text = profile_of(adding({"src0": 0, "src1": 0x4000, "dst": 0x4000}, 64), memory=FILLED)
    assert re.search(r"move src1 to (0x\w+) and dst to \1, which is free", text)


def test_in_a_full_buffer_the_advice_is_to_shift():
    def body():
        vector_dup(ubuf(float32, 0x10000), 0, 255, 1, 1, 8, 8)
        adding({"src0": 0, "src1": 0x8000, "dst": 0x20000}, 128)()
        vector_dup(ubuf(float32, 0x28000), 0, 120, 1, 1, 8, 8)

    text = profile_of(body, memory=FILLED)
    assert "move src1 to 0x8100, and make room for those 256 bytes behind it" in text


def test_blocks_that_collide_with_each_other_get_a_stride():
    def copying(stride):
        return lambda: vcopy(ubuf(int16, 0x10000), ubuf(int16, 0), 144, stride, 1, 1, 8)

    assert "pad its layout to a block stride of 145" in profile_of(copying(144), memory=FILLED)
    assert "bank" not in profile_of(copying(145), memory=FILLED)


def test_a_conflict_that_no_address_ends_is_no_advice():
    def body():
        vadd(ubuf(float32, 0x10100), ubuf(float32, 0), ubuf(float32, 0x10100), 64, 1, 0, 1, 8, 1, 8)

    text = profile_of(body, memory=FILLED)
    assert "note: bank conflicts cost vadd" in text and "advice" not in text


def test_each_core_of_a_mix_block_gets_a_picture():
    @ci.kernel(core="mix")
    def kernel(gm):
        if is_cube():
            copy_gm_to_cbuf(cbuf(uint8, 0), gm, 0, 1, 4, 0, 0, 0)
        else:
            copy_gm_to_ubuf(ubuf(uint8, 0), gm, 0, 1, 4, 0, 0)

    text = profile(lambda: kernel[1](np.zeros(128, np.uint8)))
    assert re.findall(r"(\w+ core [\d.]+), from", text) == ["Cube core 0", "Vector core 0.0", "Vector core 0.1"]


PROGRAM = f"""{PRELUDE}
@ci.kernel(core="vector")
def load(x):
    copy_gm_to_ubuf(ubuf(uint8, 0), x, 0, 1, 128, 0, 0)

load[1](np.zeros(4096, np.uint8))
"""


@pytest.fixture
def program(tmp_path):
    (path := tmp_path / "load.py").write_text(PROGRAM)
    return path


def test_a_rate_alone_gives_the_estimate_but_no_profile(cli, program):
    done = cli("run", program, "--gm-read-rate", 4)
    assert done.status == 0 and "an estimated 1,218 cycles" in done.err and "Profile" not in done.err
    assert "cycles" not in cli("run", program).err


@pytest.mark.parametrize("rate", ["0", "-1", "nan", "inf", "fast"])
def test_a_bad_rate_is_a_wrong_call(cli, program, rate):
    done = cli("run", program, "--profile", "--gm-shared-rate", rate)
    assert done.status == 2 and "rate" in done.err and "Profile" not in done.err


def test_a_terminal_without_unicode_gets_a_plain_picture(program):
    command = [sys.executable, "-m", "cceinterp", "run", program, "--profile"]
    done = subprocess.run(command, capture_output=True, env=os.environ | {"PYTHONIOENCODING": "ascii"}, check=True)
    assert b"#" * 50 in done.stderr
