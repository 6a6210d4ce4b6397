"""The `cceinterp` command."""

from __future__ import annotations

import argparse
import os
import sys
from collections.abc import Sequence
from importlib import import_module

from cceinterp import __version__
from cceinterp._cli.terminal import UsageError, flush_output, prepare_streams
from cceinterp._diagnostics.finding import brief, suggestion
from cceinterp._diagnostics.render import printable

# Each is a module of this package with add_arguments(parser) and main(arguments) -> exit status.
_COMMANDS = {
    "run": "run a program with every check on",
    "debug": "step through a program's kernels, forwards and backwards",
    "fix": "mend a program's synchronisation, and prove it by rerunning",
    "judge": "give each operator project a verdict against a reference",
    "dap": "the debugger for editors, over the Debug Adapter Protocol",
    "flags": "print the compiler flags that clangd needs for a kernel",
    "decode": "show the fields of a packed config",
    "encode": "build a packed config from its fields",
    "isa": "list the intrinsics, or describe one",
    "explain": "explain a finding",
}


def parser_for(command: str | None = None) -> argparse.ArgumentParser:
    """Only `command` gets its arguments, so that one command does not pay for importing the others."""
    parser = argparse.ArgumentParser(
        prog="cceinterp", description="Run, check and debug CCE kernels for Ascend NPUs without a device."
    )
    parser.add_argument("--version", action="version", version=f"cceinterp {__version__}")
    commands = parser.add_subparsers(dest="command", required=True, metavar="COMMAND")
    for name, text in _COMMANDS.items():
        sub = commands.add_parser(name, help=text, description=f"{text[0].upper()}{text[1:]}.", allow_abbrev=False)
        if name == command:
            import_module(f"cceinterp._cli.{name}").add_arguments(sub)
    return parser


def _dispatch(words: list[str]) -> int:
    words = [*words[1:2], "--help"] if words[:1] == ["help"] else words
    command = words[0] if words else None
    if command and not command.startswith("-") and command not in _COMMANDS:
        advice = suggestion(command, _COMMANDS) or f" To run a program: cceinterp run {command}"
        raise UsageError(f"there is no command {command!r}.{advice}")
    runs_program = command in ("run", "debug", "fix")
    split = words.index("--") if "--" in words and runs_program else len(words)
    own = words[:split]
    if "--blocks" in own[:-1]:  # argparse would take a list such as -1,0 for a flag
        at = own.index("--blocks")
        own[at : at + 2] = ["=".join(own[at : at + 2])]
    arguments, unknown = parser_for(command).parse_known_args(own)
    if runs_program:  # as for a compiler, sources may follow flags
        arguments.files += [word for word in unknown if not word.startswith("-")]
        unknown = [word for word in unknown if word.startswith("-")]
    if unknown:
        advice = "the program's own arguments go after --" if runs_program else "--help lists what it takes"
        raise UsageError(f"{arguments.command} does not take {brief(' '.join(unknown))}; {advice}")
    arguments.program_arguments = words[split + 1 :]
    return int(import_module(f"cceinterp._cli.{arguments.command}").main(arguments))


def main(argv: Sequence[str] | None = None) -> int:
    prepare_streams()
    try:
        status = _dispatch(list(sys.argv[1:] if argv is None else argv))
        flush_output()
    except UsageError as error:
        print(printable(f"cceinterp: {error}"), file=sys.stderr)
        return 2
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())  # or Python complains when it flushes at exit
        return 1
    except KeyboardInterrupt:
        return 130
    return status
