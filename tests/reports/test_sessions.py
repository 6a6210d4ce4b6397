"""The files of a pytest session, and of a program with workers."""

import json
import signal
import subprocess
import sys
from pathlib import Path

import pytest

TESTS = """
import pytest
from cceinterp.testing import raises_finding

@ci.kernel(core="vector")
def forgetful(late):
    if late:
        set_flag(PIPE_V, PIPE_S, EVENT_ID0)
    else:
        set_flag(PIPE_V, PIPE_S, EVENT_ID0)

@ci.kernel(core="vector")
def on_purpose():
    set_flag(PIPE_V, PIPE_MTE2, EVENT_ID0)

def test_racy():
    racy[1](np.zeros(32, np.float32))

@pytest.mark.parametrize("late", [False, True])
def test_forgetful(late):
    forgetful[1](late)

def test_on_purpose():
    with raises_finding("unconsumed-flag"):
        on_purpose[1]()
"""
POOL = """
def work(size):
    racy[1](np.zeros(size, np.float32))

if __name__ == "__main__":
    import multiprocessing, sys
    work(16)
    with multiprocessing.get_context(sys.argv[1]).Pool(1) as pool:
        pool.map(work, [32, 64])
"""
LAUNCH = "racy[1](np.zeros(32, np.float32))\n"


def test_each_file_is_merged_across_xdist_workers(racy, pytester):
    pytester.makepyfile(test_kernels=racy.read_text().replace(LAUNCH, TESTS))

    def session(*words):
        return pytester.runpytest_subprocess("-p", "no:hypothesispytest", "-n", "2", *words, pytester.path)

    paths = {name: pytester.path / name for name in ("found.sarif", "page.html", "lines.info", "known.json")}
    sarif, page, lcov, known = paths.values()
    session(f"--cce-sarif={sarif}", f"--cce-html={page}", f"--cce-coverage={lcov}").assert_outcomes(passed=1, failed=3)
    results = json.loads(sarif.read_text())["runs"][0]["results"]
    assert [result["ruleId"] for result in results] == ["race", "unconsumed-flag", "unconsumed-flag"]
    assert page.read_text().count('<section class="finding') == 3
    assert {"DA:7,1", "DA:24,2", "DA:25,1", "DA:27,1"} <= set(lcov.read_text().split())

    session(f"--cce-write-baseline={known}").assert_outcomes(passed=4)
    listed = json.loads(known.read_text())
    assert [(entry["code"], entry["count"]) for entry in listed["findings"]] == [("race", 1), ("unconsumed-flag", 2)]
    assert session(f"--cce-baseline={known}").ret == 0
    listed["findings"][1]["count"] = 1
    known.write_text(json.dumps(listed))
    assert session(f"--cce-baseline={known}").ret == 1


@pytest.mark.parametrize("start", ["fork", "spawn"])
def test_the_launches_of_multiprocessing_workers_count(racy, start):
    racy.write_text(racy.read_text().replace(LAUNCH, POOL))
    command = [
        sys.executable,
        "-m",
        "cceinterp",
        "run",
        racy,
        "--keep-going",
        "--json",
        "all.json",
        "--coverage",
        "lines",
    ]
    done = subprocess.run([*command, "--", start], capture_output=True, text=True)
    found = json.loads(Path("all.json").read_text())
    assert (done.returncode, len(found["launches"]), len(found["diagnostics"])) == (1, 3, 3), done.stderr
    assert done.stderr.count("error[race]") == 3
    assert "DA:7,3" in Path("lines").read_text().split()


def test_sigterm_writes_what_there_is_and_leaves_nothing_behind(racy):
    racy.write_text(racy.read_text() + "import time\nprint('ready', flush=True)\ntime.sleep(600)\n")
    outputs = "--json", "all.json", "--trace", "trace.json", "--sarif", "found.sarif"
    command = [sys.executable, "-m", "cceinterp", "run", racy, "--keep-going", *outputs]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as process:
        process.stdout.readline()
        process.terminate()
    assert process.returncode == 128 + signal.SIGTERM
    assert {path.name for path in Path().iterdir()} == {"racy.py", *outputs[1::2]}
    assert len(json.loads(Path("all.json").read_text())["diagnostics"]) == 1
    assert "copy_gm_to_ubuf" in json.dumps(json.loads(Path("trace.json").read_text()))
