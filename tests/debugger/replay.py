"""Runs the debugger on a script of commands, in this process."""

import contextlib
import io
import re
import shlex
from pathlib import Path
from unittest import mock

from cceinterp._cli.main import main
from cceinterp._debugger.commands.loop import CommandLoop, run_line
from cceinterp._machine.settings import configured

PROGRAMS = Path(__file__).with_name("programs")


def debug(words, commands, folder=PROGRAMS):
    """The exit status and the output of `cceinterp debug WORDS`, with `commands` on standard input."""
    out = io.StringIO()
    with (
        contextlib.chdir(folder),
        contextlib.redirect_stdout(out),
        contextlib.redirect_stderr(out),
        mock.patch("sys.stdin", io.StringIO("".join(f"{line}\n" for line in commands))),
    ):
        return main(["debug", *words]), out.getvalue()


def commands_of(transcript):
    return [line.removeprefix("(cce)").strip() for line in transcript.splitlines() if line.startswith("(cce)")]


def replay(transcript, folder=PROGRAMS):
    """What the call on the transcript's first line prints now, given the same commands."""
    call = transcript.split("\n")[0]
    status, out = debug(shlex.split(call)[3:], commands_of(transcript), folder)
    return status, f"{call}\n" + re.sub(r"cceinterp: .*\bfirst time\b.*\n", "", out)


class Driver:
    """A console whose commands come from a generator function, which gets the shell and can look at it."""

    width = 120

    def __init__(self, script):
        self._script, self._commands, self.lines, self.shell = script, None, [], None

    def read(self, complete, status):
        self._commands = self._commands or self._script(self.shell)
        return next(self._commands, None)

    def write(self, lines):
        self.lines += [line if isinstance(line, str) else "".join(text for text, _ in line) for line in lines]


def ask(shell, line):
    """The output of a command that does not let the program run."""
    before = len(shell.console.lines)
    run_line(shell, line)
    return "\n".join(shell.console.lines[before:])


def drive(launch, script, **options):
    """Calls `launch()` under the debugger, which lets it run to its end once the script has. Returns the output."""
    finished = []

    def whole(shell):
        yield from script(shell)
        finished.append(True)

    driver = Driver(whole)
    loop = CommandLoop(driver, owns_program=False)
    driver.shell = loop.shell
    with configured(loop.debugger, **options):
        launch()
    assert finished, "the launch ended before the script did"
    return "\n".join(driver.lines)
