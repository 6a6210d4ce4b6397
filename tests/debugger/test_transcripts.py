"""Each transcript is a call, the commands typed, and all that was printed. `pytest --bless` rewrites the output."""

import re
from pathlib import Path

import pytest

from cceinterp._debugger.commands.info import TOPICS
from cceinterp._debugger.commands.loop import COMMANDS, command_name, split_line
from cceinterp._debugger.engine.errors import CommandError
from tests.cxx.conftest import require_compiler
from tests.debugger.replay import commands_of, debug, replay

ROOT = Path(__file__).parents[2]
TRANSCRIPTS = sorted(Path(__file__).with_name("transcripts").glob("*.txt"))
FAILING = {"race", "refused", "deadlock", "exception", "no_launch", "tensors", "registers", "compiled_registers"}


@pytest.mark.parametrize("path", TRANSCRIPTS, ids=lambda path: path.stem)
def test_transcript(path, snapshot):
    if path.stem in ("compiled", "compiled_registers", "tensors"):
        require_compiler()
    status, text = replay(path.read_text(encoding="utf-8"))
    snapshot(path, text)
    assert status == (path.stem in FAILING)


def test_the_transcripts_use_every_command_and_topic():
    lines = {line for path in TRANSCRIPTS for line in commands_of(path.read_text(encoding="utf-8"))}
    used = set()
    for line in lines:
        try:
            used.add(command_name(split_line(line)[0]))
        except CommandError:
            continue
    assert used == set(COMMANDS)
    assert {f"info {topic}" for topic in TOPICS} <= {" ".join(line.split()[:2]) for line in lines}


def manual():
    return (ROOT / "docs" / "debugger.md").read_text(encoding="utf-8")


def test_the_manual_names_every_command():
    assert [name for name in COMMANDS if not re.search(rf"`{name}\b", manual())] == []


def test_the_walk_through_is_what_the_debugger_prints():
    section = manual().split("\n## ")[1]
    transcript = "".join(re.findall(r"```console\n(.*?)```", section, re.DOTALL))
    assert len(commands_of(transcript)) > 8
    assert replay(transcript, ROOT) == (1, transcript)


def test_the_walk_through_ends_in_the_real_fix(tmp_path):
    source = (ROOT / "docs" / "examples" / "wrong_stride.py").read_text(encoding="utf-8")
    (tmp_path / "fixed.py").write_text(source.replace("n // 16, n // 16", "n // 16, k // 16"), encoding="utf-8")
    status, out = debug(["fixed.py"], ["continue"], tmp_path)
    assert status == 0
    assert out.endswith("no findings\nThe program has ended.\n")
