import json
import shutil
from pathlib import Path

import pytest

STORE = "    copy_ubuf_to_gm(x + 8, ubuf(float32, 0), 0, 1, 1, 0, 0)\n"
# As version 1 wrote it. Every later release has to read this.
STORED = """{"version": 1, "findings": [{"code": "race", "severity": "error", "count": 1, "sites": [
 {"file": "racy.py", "function": "racy", "source": "copy_ubuf_to_gm(x+8,ubuf(float32,0),0,1,1,0,0)"},
 {"file": "racy.py", "function": "racy > load", "source": "copy_gm_to_ubuf(ubuf(float32,0),x,0,1,1,0,0)"}]}]}"""


@pytest.fixture
def listed(racy):
    Path("known.json").write_text(STORED)
    return racy


def edit(path, old, new):
    assert old in path.read_text()
    path.write_text(path.read_text().replace(old, new))


def test_writing_lists_the_finding_and_passes(cli, racy):
    done = cli("run", racy, "--write-baseline", "known.json")
    assert (done.status, json.loads(Path("known.json").read_text())) == (0, json.loads(STORED))
    assert "wrote 1 finding to the baseline known.json" in done.err


def test_a_listed_finding_stays_listed_when_lines_move_and_the_checkout_does(cli, listed, tmp_path):
    edit(listed, STORE, f"    # a note\n\n{STORE.replace(', ', ' ,  ').rstrip()}  # 存储\n")
    edit(listed, "def load", "\n\ndef load")
    (elsewhere := tmp_path / "elsewhere").mkdir()
    for name in ("racy.py", "known.json"):
        shutil.move(name, elsewhere)
    done = cli("run", "elsewhere/racy.py", "--strict", "--baseline", "elsewhere/known.json")
    assert (done.status, "1 race silenced" in done.err, "no longer" in done.err) == (0, True, False)


def test_a_new_finding_after_a_listed_one_fails(cli, listed):
    edit(listed, STORE, STORE + "    set_flag(PIPE_V, PIPE_S, EVENT_ID0)\n")
    done = cli("run", listed, "--baseline", "known.json")
    assert (done.status, "error[unconsumed-flag]" in done.err, "error[race]" in done.err) == (1, True, False)


def test_a_copy_of_a_listed_fault_is_new(cli, listed):
    edit(listed, "    set_flag(PIPE_MTE2", "    pipe_barrier(PIPE_MTE2)\n    load(x)\n    set_flag(PIPE_MTE2")
    edit(listed, STORE, STORE + "    pipe_barrier(PIPE_ALL)\n    load(x)\n" + STORE)
    assert cli("run", listed, "--baseline", "known.json").status == 1


def test_an_entry_that_no_longer_occurs_is_named(cli, listed):
    edit(listed, "PIPE_V", "PIPE_MTE3")
    done = cli("run", listed, "--baseline", "known.json")
    assert done.status == 0
    assert "1 entry no longer occurs" in done.err
    assert "error[race] at copy_ubuf_to_gm(x+8," in done.err


def test_a_deadlock_cannot_be_listed(cli, racy):
    edit(racy, "    set_flag(PIPE_MTE2, PIPE_V, EVENT_ID0)\n", "")
    assert cli("run", racy, "--write-baseline", "known.json").status == 1
    assert "error[deadlock]" in cli("run", racy, "--baseline", "known.json").err


@pytest.mark.parametrize("ending", ["raise KeyboardInterrupt\n", "def (\n"])
def test_a_run_that_is_cut_short_keeps_the_old_file(cli, listed, ending):
    listed.write_text(listed.read_text() + ending)
    assert "was not written" in cli("run", listed, "--write-baseline", "known.json").err
    assert Path("known.json").read_text() == STORED


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_as_windows_saves_it(cli, listed, encoding):
    Path("known.json").write_text(STORED, encoding=encoding, newline="\r\n")
    assert cli("run", listed, "--baseline", "known.json").status == 0


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (None, "there is no baseline known.json"),
        ("<<<<<<< HEAD\n" + STORED, "is not JSON"),
        ('{"launches": []}', "is not a baseline"),
        (STORED.replace('"version": 1', '"version": 2'), "is of version 2"),
        (STORED.replace('"code"', '"kind"'), "lacks `code`"),
        (STORED.replace('"count": 1', '"count": "1"'), "wrong type"),
    ],
)
def test_a_bad_file_is_named(cli, racy, text, message):
    if text:
        Path("known.json").write_text(text)
    done = cli("run", racy, "--baseline", "known.json")
    assert (done.status, message in done.err) == (2, True), done.err


def test_no_report_replaces_the_baseline(cli, listed):
    done = cli("run", listed, "--baseline", "known.json", "--sarif", "./known.json")
    assert (done.status, Path("known.json").read_text()) == (2, STORED)


@pytest.mark.parametrize("schedule", ["eager", "lazy"])
def test_the_same_two_lines_racing_the_other_way_round_are_new(cli, racy, schedule):
    flag = "        set_flag(PIPE_MTE2, PIPE_MTE3, EVENT_ID0); wait_flag(PIPE_MTE2, PIPE_MTE3, EVENT_ID0)\n"
    text = racy.read_text()
    body = text[text.index("    load(x)\n") : text.index(STORE) + len(STORE)]
    edit(racy, body, f"    for _ in range(2):\n        load(x)\n{flag}    {STORE}")
    run = "run", racy, "--ignore", "race:same-pipe"
    assert "wrote 1 finding" in cli(*run, "--write-baseline", "known.json").err
    assert cli(*run, "--schedule", schedule, "--baseline", "known.json").status == 0
    edit(racy, flag, "")
    done = cli(*run, "--schedule", schedule, "--baseline", "known.json")
    assert done.status == 1 and "error[race]: copy_ubuf_to_gm reads" in done.err
