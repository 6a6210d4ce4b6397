"""cceinterp debug"""

from __future__ import annotations

import argparse
import sys
from collections.abc import Callable
from contextlib import suppress

from cceinterp._cli.program import add_program_arguments, chosen_options, chosen_program
from cceinterp._debugger.commands.loop import CommandLoop
from cceinterp._debugger.engine.debugger import Debugger
from cceinterp._debugger.engine.errors import Quit, Restart
from cceinterp._debugger.terminal.console import StandardConsole
from cceinterp._diagnostics.finding import Diagnostic
from cceinterp._diagnostics.render import styled_lines
from cceinterp._diagnostics.styled import write_styled
from cceinterp._machine.settings import configured


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_program_arguments(parser)
    parser.add_argument(
        "-x", dest="script", action="append", default=[], metavar="COMMAND", help="run a command first; may be repeated"
    )
    parser.add_argument("--batch", action="store_true", help="quit after the commands instead of prompting")


def _run_once(program: Callable[[], None], debugger: Debugger) -> None:
    """Runs the program and stays at its end, until a command leaves."""
    failure: BaseException | None = None
    try:
        program()
    except BaseException as error:
        failure = error
    if isinstance(failure, BrokenPipeError):
        raise failure
    if debugger.leaving is not None:
        return
    with suppress(Quit, Restart):
        debugger.program_ended(failure)


def debug(arguments: argparse.Namespace, debugger: Debugger, has_input: bool) -> int:
    """Runs the program, and again whenever the debugger restarts it."""

    def show(diagnostic: Diagnostic) -> None:
        """An error that ends the program is the debugger's to show."""
        debugger.failed |= diagnostic.severity == "error"
        if diagnostic.severity != "error" or options["keep_going"]:
            write_styled([*styled_lines(diagnostic), []], sys.stdout)

    options, program = chosen_options(arguments), chosen_program(arguments, show, has_input)
    with configured(debugger, whole_process=True, **options):
        _run_once(program, debugger)
        while isinstance(debugger.leaving, Restart):
            debugger.rewind(debugger.leaving.stop_first)
            if arguments.files != ["-"]:  # with the user's edits
                program = chosen_program(arguments, show, has_input)
            _run_once(program, debugger)
    return int(debugger.failed)


def main(arguments: argparse.Namespace) -> int:
    has_input = bool(sys.stdin and sys.stdin.isatty())  # otherwise the debugger reads its commands there
    loop = CommandLoop(StandardConsole(arguments.script, arguments.batch), owns_program=True)
    return debug(arguments, loop.debugger, has_input)
