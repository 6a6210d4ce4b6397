"""A finding of `cceinterp run` shows the edits that `cceinterp fix` makes, and finding them leaves no mark."""

import json
import sys
from pathlib import Path

import numpy as np
import pytest

from cceinterp._diagnostics.edits import Edit, apply_edits
from cceinterp._mending import relaunch
from tests.mending.test_fix import HEAD, ROOT, without

pytestmark = needs_fork = pytest.mark.skipif(sys.platform != "linux", reason="the launch is repeated in a fork")

UNSET_FLAG = f"""{HEAD}@ci.kernel(core="vector")
def increment(x):
    print("in the kernel")
    tile = ubuf(float32, 0)
    copy_gm_to_ubuf(tile, x, 0, 1, 8, 0, 0)
    pipe_barrier(PIPE_ALL)
    vadds(tile, tile, 1.0, 1, 1, 1, 8, 8)
    pipe_barrier(PIPE_ALL)
    copy_ubuf_to_gm(x, tile, 0, 1, 8, 0, 0)
    wait_flag(PIPE_MTE3, PIPE_MTE2, EVENT_ID0)
    copy_gm_to_ubuf(tile, x, 0, 1, 8, 0, 0)

x = ARRAY
with open("log", "a") as log:
    log.write("ran")
try:
    increment[1](x)
finally:
    print(x[0])
"""


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def findings(cli, text, *flags):
    Path("k.py").write_text(text)
    done = cli("run", "k.py", "--json", "run.json", *flags)
    assert done.status == 1
    return done, json.loads(Path("run.json").read_text())["diagnostics"]


def assert_hint_is_the_fix(cli, text):
    _, found = findings(cli, text)
    error = next(finding for finding in found if finding["severity"] == "error")
    pasted = apply_edits(text, [Edit(**edit) for edit in error["edits"]])
    assert cli("fix", "k.py", "--write").status == 0
    assert text != Path("k.py").read_text() == pasted


@pytest.mark.parametrize(
    "name",
    [
        *("race/load_then_add", "race/same_pipe", "race/loop_carried", "race/through_helpers", "race/slot_reused"),
        *("race/unflushed_store", "race/signal_on_wrong_pipe", "race/wait_missing", "deadlock/wrong_id"),
    ],
)
def test_a_small_fault(cli, name):
    assert_hint_is_the_fix(cli, (ROOT / "tests" / "fail" / f"{name}.py").read_text())


@pytest.mark.parametrize(
    ("program", "pattern"),
    [
        ("vector_add.py", r"_flag\(PIPE_MTE3, PIPE_V"),
        ("vector_add.py", r"set_flag\(PIPE_MTE2, PIPE_V"),
        ("vector_add.py", r"wait_flag\(PIPE_MTE2, PIPE_V"),
        ("mix_matmul.py", r"signal\(PIPE_FIX, READY"),
        ("coupled_matmul.py", r"inQueueB1.EnQue"),
    ],
)
def test_an_example_without_a_piece_of_its_synchronisation(cli, program, pattern):
    text = without(program, pattern)
    assert_hint_is_the_fix(cli, "".join(line for line in text.splitlines(True) if line.strip() != "pass"))


def test_later_findings_point_to_the_edits_of_the_first(cli):
    text = without("register_softmax.py", r"_flag\(PIPE_MTE2, PIPE_V")
    _, (first, *others) = findings(cli, text, "--keep-going")
    assert first["edits"] and others
    assert all(not other["edits"] and f"line {first['sites'][0]['line']} mend" in other["hint"] for other in others)


def test_the_program_runs_once_and_its_arrays_are_written_once(cli):
    done, (found,) = findings(cli, UNSET_FLAG.replace("ARRAY", "np.zeros(64, np.float32)"))
    assert [fix["lines"] for fix in found["fixes"]] == [["set_flag(PIPE_MTE3, PIPE_MTE2, EVENT_ID0)"]]
    assert (done.out, Path("log").read_text()) == ("in the kernel\n1.0\n", "ran")


def test_a_launch_that_writes_a_mapped_file_is_not_repeated(cli):
    _, (found,) = findings(cli, UNSET_FLAG.replace("ARRAY", "np.memmap('x.bin', np.float32, 'w+', shape=64)"))
    assert not found["edits"] and (np.fromfile("x.bin", np.float32) == 1).all()


@pytest.mark.parametrize("rest", ["raise ValueError", "while True: pass", "while True: pipe_barrier(PIPE_V)"])
def test_what_goes_wrong_beyond_the_finding_costs_only_the_edits(cli, monkeypatch, rest):
    monkeypatch.setattr(relaunch, "MOST_SECONDS", 1)
    text = UNSET_FLAG.replace("\nx = ARRAY", f"    pipe_barrier(PIPE_ALL)\n    {rest}\n\nx = np.zeros(64, np.float32)")
    done, (found,) = findings(cli, text)
    assert found["code"] == "deadlock" and not found["edits"] and "Traceback" not in done.err
