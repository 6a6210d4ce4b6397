"""The real prompt, in a pseudo-terminal."""

import os
import sys

import pytest

from tests.debugger.replay import PROGRAMS

pexpect = pytest.importorskip("pexpect")
pyte = pytest.importorskip("pyte")
pytestmark = pytest.mark.skipif(os.name != "posix", reason="needs a pseudo-terminal")

UP, TAB, CTRL_C, CTRL_D = "\x1b[A", "\t", "\x03", "\x04"
SPINNING = """
import cceinterp as ci
from cceinterp.cce import *

@ci.kernel(core="vector")
def spin():
    pipe_barrier(PIPE_V)
    print("spinning", flush=True)
    going = True
    while going:
        {body}
    print("released")

spin[1]()
"""


class Terminal:
    def __init__(self, words, folder, state, columns, environment):
        inherited = {key: value for key, value in os.environ.items() if key not in ("NO_COLOR", "COLUMNS", "LINES")}
        environment = inherited | {"TERM": "xterm", "XDG_STATE_HOME": str(state)} | environment
        self.child = pexpect.spawn(sys.executable, words, cwd=folder, env=environment, dimensions=(60, columns))
        self.screen, self.raw = pyte.Screen(columns, 60), b""
        self.screen.write_process_input = self.child.send  # answers the prompt's question about the cursor
        self._stream = pyte.ByteStream(self.screen)

    @property
    def text(self):
        return "\n".join(line.rstrip() for line in self.screen.display)

    def wait(self, condition):
        while not condition():
            try:
                data = self.child.read_nonblocking(65536, timeout=60)
            except (pexpect.TIMEOUT, pexpect.EOF):
                pytest.fail(f"the screen stayed at:\n{self.text}")
            self.raw += data
            self._stream.feed(data)

    def prompt(self, after="", typed=""):
        """Waits until `after` is on the screen and the cursor stands at a prompt that holds `typed`."""
        line = f"(cce) {typed}".rstrip()
        self.wait(lambda: after in self.text and self.screen.display[self.screen.cursor.y].rstrip() == line)

    def enter(self, keys, expected):
        self.child.send(f"{keys}\r")
        self.prompt(expected)

    def finish(self, keys=CTRL_D):
        self.child.send(keys)
        self.child.expect(pexpect.EOF, timeout=60)
        self.raw += self.child.before
        self.child.close()
        assert b"Traceback" not in self.raw
        return self.child.exitstatus


@pytest.fixture
def terminal(tmp_path):
    opened = []

    def start(*words, folder=PROGRAMS, columns=100, module=("cceinterp", "debug"), **environment):
        opened.append(Terminal(["-m", *module, *words], folder, tmp_path / "state", columns, environment))
        opened[-1].prompt()
        return opened[-1]

    yield start
    for each in opened:
        each.child.close(force=True)


def test_completion_history_and_the_keys(terminal, tmp_path):
    first = terminal("add.py")
    first.wait(lambda: "block 0, vector core | #1" in first.screen.display[-1])
    assert any(char.fg != "default" for char in first.screen.buffer[0].values())
    for keys, completed in (("reverse-c", "reverse-continue"), ("break vaddr", "break vaddrelu"), ("p y_u", "p y_ub")):
        first.child.send(keys + TAB)
        first.prompt(typed=completed)
        first.child.send(CTRL_C)
        first.prompt()
    first.enter("step", "#2, block 0")
    first.enter("", "#3, block 0")
    first.enter("p 6 * 7", "$1 = 42")
    assert first.finish() == 0
    assert "p 6 * 7" in (tmp_path / "state" / "cceinterp" / "history").read_text()

    second = terminal("queued.py")
    second.child.send(UP)
    second.prompt(typed="p 6 * 7")
    second.enter("", "$1 = 42")
    second.enter("step", "#2, block 0")
    second.wait(lambda: "blocked: PIPE_V" in second.screen.display[-1])
    assert second.finish("quit\r") == 0


@pytest.mark.parametrize("body", ["pipe_barrier(PIPE_V)", "pass"])
def test_ctrl_c_returns_to_the_prompt_and_the_kernel_can_go_on(terminal, tmp_path, body):
    (tmp_path / "spin.py").write_text(SPINNING.format(body=body))
    session = terminal("spin.py", folder=tmp_path)
    session.child.send("continue\r")
    session.wait(lambda: "spinning" in session.text)
    session.child.sendintr()
    session.prompt("Interrupted.")
    session.child.send("p print('eval' + 'uating') or sum(1 for _ in iter(int, 1))\r")
    session.wait(lambda: "evaluating" in session.text)
    session.child.sendintr()
    session.wait(lambda: session.text.count("Interrupted.") == 2)
    session.prompt()
    session.enter("set going = False", "set going")
    session.enter("continue", "The program has ended.")
    assert "released" in session.text
    assert session.finish() == 0


def test_a_narrow_window_without_colour_or_utf8_or_a_writable_history(terminal, tmp_path):
    (tmp_path / "state").write_text("a file, where a folder should be")
    session = terminal("fractals.py", columns=30, NO_COLOR="1", PYTHONIOENCODING="ascii", LC_ALL="C", PYTHONUTF8="0")
    session.enter("step", "#2")
    session.enter("matrix l0a 2 32", "32.0")
    assert "\n1 | 32.0 33.0 ... 62.0 63.0\n" in session.text
    session.enter("x/8 l0a", "L0A 0x0008: 4.0 5.0 6.0 7.0")
    session.enter("p chr(0x4E2D)", r"'\u4e2d'")
    assert all(char.fg == "default" for row in session.screen.buffer.values() for char in row.values())
    assert session.raw.isascii()
    assert session.finish() == 0


def test_pytest_enters_the_same_prompt(terminal, tmp_path):
    source = (PROGRAMS / "add.py").read_text().replace("def main", "def test_add").replace("\nmain()", "")
    (tmp_path / "test_kernel.py").write_text(source)
    session = terminal("-q", "-p", "no:cacheprovider", "--cce-debug", folder=tmp_path, module=("pytest",))
    session.enter("step 4", "vadd")
    session.enter("backtrace", "test_add at test_kernel.py:29 (host)")
    assert session.finish("continue\r") == 0
    assert b"1 passed" in session.raw
