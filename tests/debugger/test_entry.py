"""The ways in and out: ci.breakpoint(), the debug option, scripts, threads and files."""

import io
import re
import subprocess
import sys
import textwrap
import threading

import numpy as np
import pytest

import cceinterp as ci
from cceinterp._debugger import entry
from cceinterp._debugger.commands.loop import CommandLoop
from cceinterp._debugger.terminal.console import StandardConsole
from cceinterp.cce import *
from tests.debugger.replay import PROGRAMS, ask, debug, drive


@pytest.fixture
def typed(monkeypatch):
    monkeypatch.setattr(entry, "_shared", CommandLoop(StandardConsole(), owns_program=False).debugger)
    return lambda *lines: monkeypatch.setattr("sys.stdin", io.StringIO("".join(f"{line}\n" for line in lines)))


@ci.kernel(core="vector")
def copy(x, y, stop):
    ub, start = ubuf(int32, 0), get_block_idx() * 8
    wait_flag(PIPE_MTE2, PIPE_MTE3, EVENT_ID0)
    copy_ubuf_to_gm(y + start, ub, 0, 1, 1, 0, 0)
    copy_gm_to_ubuf(ub, x + start, 0, 1, 1, 0, 0)
    if get_block_idx() == stop:
        ci.breakpoint()
    set_flag(PIPE_MTE2, PIPE_MTE3, EVENT_ID0)


def launch(stop=None):
    x, y = np.arange(24, dtype=np.int32), np.zeros(24, np.int32)
    copy[3](x, y, stop)
    return y.tolist()


def test_breakpoint_attaches_in_the_middle_of_a_launch(typed, capsys):
    typed("p start", "info pipes", "set ub[1] = 99", "watch y + 9", "c", "rc", "x/2 y + 8", "bt", "d", "c")
    assert launch(stop=1) == [*range(9), 99, *range(10, 24)]
    out = capsys.readouterr().out
    for text in (
        "ci.breakpoint()",
        "$1 = 8",
        "2 queued",
        "old: 0\n  new: 99",
        "y 0x0020: 0 0",
        "launch at",
        "12 instr",
    ):
        assert text in out


def test_a_forgotten_breakpoint_lets_the_program_finish(typed):
    typed()
    assert launch(stop=0) == list(range(24))


def test_breakpoint_needs_a_kernel():
    with pytest.raises(ci.KernelError, match="no kernel is running"):
        ci.breakpoint()


def test_the_option_stops_at_each_launch_and_quit_is_a_failure(typed, capsys):
    typed("restart", "c", "q")
    with ci.options(debug=True):
        assert launch() == list(range(24))
        with pytest.raises(SystemExit, match="quit"):
            launch()
    out = capsys.readouterr().out
    assert out.count("#1, block 0") == 2
    assert "only a program that `cceinterp debug` started" in out
    assert launch() == list(range(24))


def test_batch_runs_only_its_commands():
    status, out = debug(["add.py", "--batch", "-x", "step", "-x", "p 1 + 1"], ["p 'unread'"])
    assert (status, out.splitlines()[-1]) == (0, "$1 = 2")
    assert debug(["add.py", "-x", "p 1"], ["p 2"])[1].endswith("$1 = 1\n(cce) p 2\n$2 = 2\n")


def test_a_script_from_windows_or_in_another_encoding():
    script = b"\xef\xbb\xbfp 1\r\n# a comment\r\np '\xd6\xd0'\r\np 3\r\n"
    words = [sys.executable, "-m", "cceinterp", "debug", "add.py"]
    done = subprocess.run(words, cwd=PROGRAMS, input=script, capture_output=True, check=True)
    assert b"$1 = 1" in done.stdout
    assert b"$3 = 3" in done.stdout
    assert done.stderr == b""


def program(folder, text):
    header = "import numpy as np\nimport cceinterp as ci\nfrom cceinterp.cce import *\n"
    (folder / "program.py").write_text(header + textwrap.dedent(text))
    return ["program.py"]


def test_quit_and_restart_pass_a_bare_except(tmp_path):
    text = """
        @ci.kernel(core="vector")
        def kernel():
            pipe_barrier(PIPE_V)
        print("started")
        for _ in range(2):
            try:
                kernel[1]()
            except BaseException:
                pass
    """
    status, out = debug(program(tmp_path, text), ["restart", "quit", "p 'too far'"], tmp_path)
    assert (status, out.count("started"), out.count("#1, block 0")) == (0, 2, 2)
    assert "too far" not in out


def test_a_syntax_error_and_an_exit_status_are_failures(tmp_path):
    status, out = debug(program(tmp_path, "def ("), ["list", "bt"], tmp_path)
    assert (status, "SyntaxError" in out, "Traceback" in out) == (1, True, False)
    assert debug(program(tmp_path, "raise SystemExit(3)"), [], tmp_path) == (1, "The program has exited with 3.\n")


def test_launches_from_threads_take_turns(typed, capsys):
    results = []

    def work():
        with ci.options(debug=True):
            results.append(launch())

    typed(*["step 5", "reverse-step 3", "continue"] * 2)
    threads = [threading.Thread(target=work) for _ in range(2)]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    assert results == [list(range(24))] * 2
    assert re.findall(r"^  #(\d+),", capsys.readouterr().out, re.MULTILINE) == ["1", "6", "3"] * 2


def test_save_writes_whole_files_or_none(tmp_path):
    def script(shell):
        yield "goto end"
        assert ask(shell, f'save "{tmp_path}/a b.npy" matrix(y, 3, 8)').startswith("Wrote 3 x 8 int32")
        ask(shell, f"save {tmp_path}/y.bin ci.peek(y, 4)")
        ask(shell, f"save {tmp_path}/brain.npy np.array([1.5], bfloat16)")
        (tmp_path / "folder.bin").mkdir()
        for line in ("y.bin 1 / 0", "missing/y.bin 1", "folder.bin 1"):
            assert ask(shell, f"save {tmp_path}/{line}").startswith("error")

    drive(launch, script)
    np.testing.assert_array_equal(np.load(tmp_path / "a b.npy"), np.arange(24).reshape(3, 8))
    assert np.fromfile(tmp_path / "y.bin", np.int32).tolist() == [0, 1, 2, 3]
    assert np.load(tmp_path / "brain.npy").tolist() == [1.5]
    assert sorted(path.name for path in tmp_path.iterdir()) == ["a b.npy", "brain.npy", "folder.bin", "y.bin"]
