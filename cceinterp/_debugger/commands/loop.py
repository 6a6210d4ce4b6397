"""Reads and runs commands wherever the debugger stops."""

from __future__ import annotations

from functools import partial

from cceinterp._debugger.commands import browsing, info, lanes, looking, moving, setting  # noqa: F401  (they add commands)
from cceinterp._debugger.commands.completion import completions
from cceinterp._debugger.commands.shell import Shell
from cceinterp._debugger.commands.table import COMMANDS, command_name, split_line
from cceinterp._debugger.engine.debugger import Debugger
from cceinterp._debugger.engine.errors import Quit, Restart
from cceinterp._debugger.engine.session import Session, StopReason
from cceinterp._debugger.terminal.console import Console
from cceinterp._debugger.terminal.stops import outcome, status
from cceinterp._debugger.terminal.values import one_line
from cceinterp._diagnostics.finding import Diagnostic
from cceinterp._diagnostics.render import styled_lines
from cceinterp._machine.report import Report


class CommandLoop:
    """The client of its `debugger`. With `owns_program` it can restart the program, and ends it with the commands."""

    def __init__(self, console: Console, *, owns_program: bool) -> None:
        self.shell = Shell(Session(restartable=owns_program), console)
        self.debugger = Debugger(self.shell.session, self)

    def stopped(self, stop: StopReason) -> bool:
        shell, session = self.shell, self.shell.session
        shell.announce(stop)
        while not session.resuming:
            if (line := shell.console.read(partial(completions, session), partial(status, session))) is None:
                return False
            run_line(shell, line)
        return True

    def launch_passed(self, report: Report) -> None:
        self.shell.say(outcome(self.shell.session, report))

    def refused(self, diagnostic: Diagnostic) -> None:
        self.shell.say(*styled_lines(diagnostic))


def run_line(shell: Shell, line: str) -> None:
    """Whatever goes wrong becomes one line of output."""
    line = line.strip() or shell.repeated
    if not line or line.startswith("#"):
        return
    session = shell.session
    shell.repeated, session.interrupted, session.abortable = "", False, True
    try:
        word, text = split_line(line)
        known = COMMANDS[command_name(word)]
        known.handler(shell, text)
        if known.repeats:
            shell.repeated = line
    except (Quit, Restart, BrokenPipeError):
        raise
    except KeyboardInterrupt:
        shell.say("Interrupted.")
    except BaseException as error:  # an expression can raise anything
        shell.say([("error", "bold red"), (f": {one_line(error)}", "")])
    finally:
        session.abortable = False
