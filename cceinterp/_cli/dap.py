"""cceinterp dap"""

from __future__ import annotations

import argparse
import os
from contextlib import redirect_stderr
from io import StringIO

from cceinterp._cli.debug import debug
from cceinterp._cli.program import add_program_arguments, chosen_options, chosen_program
from cceinterp._cli.terminal import UsageError, flush_output
from cceinterp._debugger.dap.adapter import Adapter
from cceinterp._debugger.dap.channel import Channel, Json
from cceinterp._debugger.engine.errors import CommandError


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.epilog = "An editor starts this, and talks to it on standard input and output. See docs/editors.md."


def _words(launch: Json, name: str) -> list[str]:
    words = launch.get(name) or []
    if not isinstance(words, list) or not all(isinstance(word, str) for word in words):
        raise UsageError(f'`{name}` is a list of words, as in ["--first", "second"]')
    return words


def _program_arguments(launch: Json) -> argparse.Namespace:
    """What `cceinterp debug` would have been given."""
    if not isinstance(program := launch.get("program"), str) or not program:
        raise UsageError("the launch configuration needs `program`: the path of a Python program or of a C++ source")
    parser = argparse.ArgumentParser(prog="`options`", usage=argparse.SUPPRESS, add_help=False, allow_abbrev=False)
    add_program_arguments(parser)
    try:
        with redirect_stderr(complaint := StringIO()):
            arguments = parser.parse_intermixed_args([os.path.abspath(program), *_words(launch, "options")])
    except SystemExit:
        raise UsageError(complaint.getvalue()) from None
    arguments.command, arguments.program_arguments = "debug", _words(launch, "args")
    return arguments


def main(arguments: argparse.Namespace) -> int:
    adapter = Adapter(Channel())

    def prepare(launch: Json) -> None:
        nonlocal arguments
        try:
            os.chdir(launch.get("cwd") or ".")
            os.environ.update({name: str(value) for name, value in (launch.get("env") or {}).items()})
            arguments = _program_arguments(launch)
            chosen_options(arguments)
            chosen_program(arguments, adapter.refused)
        except UsageError as error:
            raise CommandError(str(error)) from None

    adapter.configure(prepare)
    status = debug(arguments, adapter.debugger, has_input=False)
    flush_output()
    adapter.finish(status)
    return 0
