"""No command or expression ends in a traceback, or changes what the program computes."""

import random
import re
import shutil

import pytest

from cceinterp._debugger.commands import loop
from cceinterp._debugger.commands.completion import completions
from cceinterp._debugger.commands.info import TOPICS
from cceinterp._debugger.commands.table import COMMANDS
from cceinterp._debugger.engine.errors import CommandError
from cceinterp._debugger.terminal.stops import status
from cceinterp._diagnostics.sources import is_ours
from tests.cxx.conftest import require_compiler
from tests.debugger.replay import PROGRAMS, debug

NUMBERS = ["0", "1", "2", "3", "8", "17", "20", "-1", "16", "2**31", "2**64", "-2**70", "10**5000", "1.5", "np.nan"]
POINTERS = [
    *("x", "y", "z", "a", "ub", "x_ub", "l0a", "dst", "src", "x[3]", "host.x", "host.x[2]", "host.x[::-1]", "tile"),
    *("this", "queue", "this->data[3]", "tile[-1]", "tile[2**70]", "shifter.pipe", "queue.buffers[0]"),
    *("ubuf(half, 1)", "ubuf(bfloat16, 0)", "ubuf(void, 0)", "ubuf(int64, 196600)", "ubuf(int8, -4)", "cc(float32, 0)"),
    *(
        "cbuf(int32, 2**80)",
        "gm(half, 5)",
        "x + 10**30",
        "x.cast(np.dtype([('a', 'i4'), ('b', 'f2')]))",
        "x.cast(bool)",
    ),
    *("matrix(x, 2, 2)", "matrix(x, 2, 2)[1, 1]", "matrix(x.cast(void), 1, 3, 'zn')", "x.cast('V64')", "x.cast('f8')"),
]
OTHERS = [
    *("", "nz", "zz", "nd", "now", "end", "if", "if 1", "if x[0] > 1", "if 1/0", "vadd", "PIPE_V", "add.py:17", "op"),
    *("None", "[]", "()", "{}", "'", "(", ",", "=", "$", "$1", "$99", "host", "print", "lambda: 0", "(yield)", "*x"),
    *(
        "np.zeros((0, 3))",
        "np.zeros((2, 2, 2))",
        "np.eye(40)",
        "np.array(['a'])",
        "np.ones(3, complex)",
        "np.float16(1)",
    ),
    *("exit()", "__import__('sys').exit(3)", "ci.breakpoint()", "get_block_idx()", "get_ctrl()", "ci.peek(x, 4)"),
    *("\0", "\x1b[2J", "\udc80", "变量", "x" * 3000, "(" * 300, "/x", "/4f", "/99999999999xb", "/0", "/2half", "a.npy"),
    *("no/such/folder.bin", "mine = 3", "mine += 1", "a, b = 1, 2", "del x", "import os", *TOPICS),
]
CALLS = ["add.py", "mix.py", "queued.py", "fractals.py", "queues.py", "add.py --max-history-bytes 9000"]
CALLS += [
    f"faults.py -- {fault}" for fault in ("race", "alignment", "uninitialized", "deadlock", "exception", "launch")
]
CALLS += ["mix.py --schedule lazy --max-history-bytes 20000", "faults.py --keep-going -- race", "tensors.py"]


def random_line(rng):
    name = rng.choice(
        [*sorted(COMMANDS.keys() - {"quit", "restart", "run", "continue"}), "step", "step", "rs", "", "zzz"]
    )
    count = rng.choice((0, 1, 1, 1, 2, 3, 4))
    words = [rng.choice(rng.choice((NUMBERS, POINTERS, OTHERS))) for _ in range(count)]
    if name in ("matrix", "watch", "x", "who", "diff") and rng.random() < 0.7:
        words = [
            rng.choice(POINTERS),
            *(rng.choice(NUMBERS) for _ in range({"matrix": 2, "x": 0, "who": 0}.get(name, 1))),
        ]
    return f"{name} {rng.choice((' ', ' ', ', ')).join(words)}"


def caused_by_us(error):
    """Whether our own code tripped over the input, where it should have refused it in plain words."""
    trace, files = error.__traceback__, []
    while trace:
        files.append(trace.tb_frame.f_code.co_filename)
        trace = trace.tb_next
    internal = (AssertionError, AttributeError, KeyError, UnboundLocalError, StopIteration, ZeroDivisionError)
    return isinstance(error, internal) and "<expression>" not in files and is_ours(files[-1])


@pytest.mark.parametrize("call", CALLS)
def test_random_commands(call, tmp_path, monkeypatch):
    if call == "tensors.py":
        require_compiler()
        shutil.copytree(PROGRAMS / "../../cxx/mock_toolkit", tmp_path / "cxx/mock_toolkit")
    folder, rng = shutil.copytree(PROGRAMS, tmp_path / "debugger/programs"), random.Random(call)
    lines = [random_line(rng) if rng.random() > 0.01 else rng.choice(("restart", "run", "c")) for _ in range(400)]
    errors, one_line, run_line = [], loop.one_line, loop.run_line

    def run_and_complete(shell, line):
        completions(shell.session, line[: rng.randrange(len(line) + 1)])
        status(shell.session)
        run_line(shell, line)

    monkeypatch.setattr(loop, "one_line", lambda error: errors.append(error) or one_line(error))
    monkeypatch.setattr(loop, "run_line", run_and_complete)
    _, out = debug(call.split(), [*lines, "delete", "p 'still' + ' here'"], folder)
    assert "'still here'" in out
    assert "Traceback" not in out
    assert not re.search(r"[\0\x1b\udc80]", out)
    assert sum(isinstance(error, CommandError) for error in errors) > 50
    assert [error for error in errors if caused_by_us(error)] == []
    if call.startswith("add.py"):
        assert set(re.findall(r"^sum: (.*)", out, re.MULTILINE)) <= {"32768.0"}
