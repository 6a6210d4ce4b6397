import os
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
PROGRAMS = sorted(ROOT.glob("programs/cxx/*.py"))


@pytest.mark.parametrize("program", PROGRAMS, ids=lambda path: path.stem)
def test_examples_are_right_and_clean(compiler, cli, program):
    done = cli("run", program, "--strict")
    assert done.status == 0 and "no findings" in done.err, done.err


@pytest.mark.skipif(not os.environ.get("CCEINTERP_TOOLKIT"), reason="it needs CCEINTERP_TOOLKIT")
def test_the_ascend_c_example_is_right_and_clean(compiler):
    words = [sys.executable, "-m", "cceinterp", "run", ROOT / "programs/ascendc/add.asc", "--strict"]
    done = subprocess.run(words, capture_output=True, text=True)
    assert (done.returncode, done.stdout) == (0, "8192 of 8192 sums are right\n"), done.stderr
    assert "no findings" in done.stderr
