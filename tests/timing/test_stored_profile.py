import json
import re

import numpy as np
import pytest

import cceinterp as ci
from cceinterp.cce import *
from tests.timing import tunable
from tests.timing.kernels import PRELUDE
from tests.timing.test_advice import launched, profiles

PROGRAM = f"""{PRELUDE}
@ci.kernel(core="vector")
def twice(x):
    copy_gm_to_ubuf(ubuf(float32, 0), x, 0, 1, 256, 0, 0)
    pipe_barrier(PIPE_ALL)
    pipe_barrier(PIPE_V)
    vabs(ubuf(float32, 0x10000), ubuf(float32, 0), REPEAT, 1, 1, 8, 8)

REPEAT = 8
twice[1](np.zeros(2048, np.float32))
"""


@pytest.fixture
def stored(cli, tmp_path):
    (tmp_path / "kernel.py").write_text(PROGRAM)
    done = cli("run", tmp_path / "kernel.py", "--profile", "--json", tmp_path / "old.json")
    assert done.status == 0
    return tmp_path / "kernel.py", tmp_path / "old.json", done.err


def test_the_json_has_what_the_text_shows(stored):
    _, path, text = stored
    data = json.loads(path.read_text())
    (profile,) = data["profile"]["launches"]
    assert data["profile"]["version"] == 1 and profile["cycles"] == data["launches"][0]["cycles"]
    assert sum(line["critical"] for line in profile["lines"]) == profile["cycles"]
    assert profile["bytes"] == {"GM -> UB": 8192} and profile["advice"][0]["title"] in text


@pytest.mark.parametrize("flags", [[], ["--profile"]])
def test_timing_only_reaches_the_launch(cli, stored, flags):
    text = cli("run", stored[0], "--timing-only", *flags).err
    assert "timed without values or checks" in text and ("Critical path" in text) == bool(flags)


def test_the_page_has_the_advice(cli, stored):
    cli("run", stored[0], "--html", page := stored[0].with_suffix(".html"))
    assert "delete this pipe_barrier" in page.read_text()


def test_changes_are_shown_by_line_although_the_lines_move(cli, stored):
    program, path, _ = stored
    program.write_text(
        "# moved\n\n" + PROGRAM.replace("REPEAT = 8", "REPEAT = 32").replace("0, 0)\n", "0,0)  # same\n")
    )
    changes = cli("run", program, "--profile-against", path, "--json", path).err.split("twice against")[1]
    assert re.findall(r"([+-]\d+) +([+-]\d+) +\S*kernel.py:(\d+)", changes) == [("+24", "+24", "12")]
    assert "no line has changed" in cli("run", program, "--profile-against", path).err


def test_a_line_that_is_edited_is_gone_and_new(cli, stored):
    program, path, _ = stored
    program.write_text(PROGRAM.replace("vabs", "vrelu"))
    text = cli("run", program, "--profile-against", path).err
    assert re.search(r"\(gone\) +vabs", text) and re.search(r"\(new\) +vrelu", text)


def with_launch(launch):
    return json.dumps({"profile": {"version": 1, "launches": [launch]}})


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (None, "cannot read"),
        ("", "is not JSON"),
        ("[]", "has no profile"),
        ('{"launches": [], "diagnostics": []}', "has no profile; write it with"),
        ('{"profile": {"version": 2}}', "of version 2; this release reads 1"),
        (with_launch({"cycles": 1}), "lacks `kernel`"),
        (with_launch({"cycles": "1", "kernel": "k"}), "wrong value"),
        (with_launch({"cycles": None}), "no launch with an estimate"),
    ],
)
def test_a_wrong_file_is_refused_before_the_run(cli, tmp_path, content, message):
    (tmp_path / "kernel.py").write_text(PROGRAM)
    if content is not None:
        (tmp_path / "old.json").write_text(content)
    done = cli("run", tmp_path / "kernel.py", "--profile-against", tmp_path / "old.json")
    assert done.status == 2 and message in done.err and "twice" not in done.err


def test_rates_and_bounds_follow_from_the_bytes_and_the_products():
    @ci.kernel(core="cube")
    def product():
        mad(cc(float32, 0), ca(half, 0), cb(half, 0), 64, 128, 96, 0, 0, 0, 1)

    with ci.options(checks=False, gm_shared_rate=64):
        cube, vector = profiles(lambda: (product[24](), launched(tunable.serial)))
    (rate,) = cube.throughput
    assert rate.peak == pytest.approx(24 * 2 * 16**3 * 1.85) and rate.least_cycles == 4 * 8 * 6
    assert rate.rate == pytest.approx(24 * 2 * 64 * 128 * 96 / cube.cycles * 1.85)
    first_reads, everything, arithmetic = vector.throughput
    assert first_reads.least_cycles == 8 * tunable.COUNT / 64 <= vector.cycles
    assert everything.rate == pytest.approx(12 * tunable.COUNT / vector.cycles * 1.85, rel=1e-3)
    assert arithmetic.rate == pytest.approx(tunable.COUNT / vector.cycles * 1.85, rel=1e-3)


def test_an_uneven_share_shows_in_the_balance():
    (profile,) = profiles(lambda: launched(tunable.serial, blocks=8))  # half of the blocks have two rounds
    balance = profile.balance
    assert (balance.used, balance.available) == (8, 48)
    assert np.array([balance.earliest, balance.mean]) / balance.latest == pytest.approx([0.5, 0.75], abs=0.05)


def test_each_line_of_the_critical_path_says_what_it_waits_for():
    (profile,) = profiles(lambda: launched(tunable.serial))
    waits = {line.place.source[:4]: line.waits_for for line in profile.lines if line.pipe == "V" and line.busy}
    assert waits["vdiv"].place.source.startswith("copy_gm_to_ubuf")
    assert {line.pipe: line.waits_for.pipe for line in profile.lines if line.busy} == {
        "MTE2": "MTE3",
        "V": "MTE2",
        "MTE3": "V",
    }
