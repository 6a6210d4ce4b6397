"""cceinterp debug"""

from __future__ import annotations

import argparse
from contextlib import suppress

from cceinterp._cli.program import Program, add_program_arguments, chosen_options
from cceinterp._debugger.commands.loop import CommandLoop
from cceinterp._debugger.engine.debugger import Debugger
from cceinterp._debugger.engine.errors import Quit, Restart
from cceinterp._debugger.terminal.console import StandardConsole
from cceinterp._machine.options import configured


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_program_arguments(parser)
    parser.add_argument(
        "-x", dest="script", action="append", default=[], metavar="COMMAND", help="run a command first; may be repeated"
    )
    parser.add_argument("--batch", action="store_true", help="quit after the commands instead of prompting")


def _run_once(program: Program, debugger: Debugger) -> None:
    """Runs the program and stays at its end, until a command leaves."""
    failure: BaseException | None = None
    try:
        program.run()
    except BaseException as error:
        failure = error
    if isinstance(failure, BrokenPipeError):
        raise failure
    if debugger.leaving is not None:
        return
    with suppress(Quit, Restart):
        debugger.program_ended(failure)


def main(arguments: argparse.Namespace) -> int:
    options, program = chosen_options(arguments), Program(arguments.file, arguments.program_arguments)
    debugger = CommandLoop(StandardConsole(arguments.script, arguments.batch), owns_program=True).debugger
    with configured(debugger, whole_process=True, **options):
        _run_once(program, debugger)
        while isinstance(debugger.leaving, Restart):
            debugger.rewind(debugger.leaving.stop_first)
            if arguments.file != "-":  # with the user's edits
                program = Program(arguments.file, arguments.program_arguments)
            _run_once(program, debugger)
    return int(debugger.failed)
