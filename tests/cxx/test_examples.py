from pathlib import Path

import pytest

PROGRAMS = sorted(Path(__file__).parents[2].glob("programs/cxx/*.py"))


@pytest.mark.parametrize("program", PROGRAMS, ids=lambda path: path.stem)
def test_examples_are_right_and_clean(compiler, cli, program):
    done = cli("run", program, "--strict")
    assert done.status == 0 and "no findings" in done.err, done.err
