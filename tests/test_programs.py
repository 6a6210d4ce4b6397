"""Whole programs. Those under fail/ mark the guilty lines with `# expect: CODE`, and have their output stored."""

import json
import re
from pathlib import Path

import pytest

from cceinterp._diagnostics.edits import Edit, apply_edits

TESTS = Path(__file__).parent
PROGRAMS = TESTS.parent / "programs"
FAILING = sorted([*TESTS.glob("fail/**/*.py"), *PROGRAMS.glob("bugs/*.py")])


def findings(cli, program, folder):
    done = cli("run", program, "--strict", "--json", folder / "report.json")
    return done, json.loads((folder / "report.json").read_text())["diagnostics"]


@pytest.mark.parametrize("program", sorted(PROGRAMS.glob("*.py")), ids=lambda path: path.stem)
def test_examples_are_right_and_clean(cli, program):
    done = cli("run", program, "--strict")
    assert done.status == 0 and "no findings" in done.err, done.err


@pytest.mark.parametrize("program", FAILING, ids=lambda path: path.stem)
def test_a_failing_program_is_explained_and_its_fix_works(cli, snapshot, monkeypatch, tmp_path, program):
    monkeypatch.chdir(program.parent)
    text = program.read_text()
    marked = {
        n: match[1] for n, line in enumerate(text.splitlines(), 1) if (match := re.search(r"expect: (\S+)", line))
    }
    done, (found,) = findings(cli, program, tmp_path)
    named = {place["line"] for site in found["sites"] for place in site["stack"]}
    assert done.status == 1 and set(marked.values()) == {found["code"]} and marked.keys() <= named
    if program.is_relative_to(TESTS):
        snapshot(program.with_suffix(".stderr"), done.err)
    if found["edits"]:
        (twin := tmp_path / "twin.py").write_text(apply_edits(text, [Edit(**edit) for edit in found["edits"]]))
        done, found = findings(cli, twin, tmp_path)
        assert (done.status, found) == (0, [])
