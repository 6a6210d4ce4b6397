"""What `run` and `debug` share: the program, and the options of its launches."""

from __future__ import annotations

import argparse
import re
from collections.abc import Callable
from typing import Any

from cceinterp._cli import cxx
from cceinterp._cli.script import Script
from cceinterp._cli.terminal import UsageError
from cceinterp._diagnostics.finding import Diagnostic, brief
from cceinterp._machine.options import Options, changed

_LIMITS = [name for name in Options._fields if name.startswith("max_")]


def add_program_arguments(parser: argparse.ArgumentParser) -> None:
    """The arguments that `run` and `debug` share."""
    parser.add_argument(
        "files",
        nargs="+",
        metavar="FILE",
        help="a Python program, or C++ sources (.asc, .cce, .cpp) and folders of them; its own arguments go after --",
    )
    parser.add_argument("--keep-going", action="store_true", help="go on after an error and list every finding")
    parser.add_argument("--strict", action="store_true", help="make warnings errors")
    parser.add_argument(
        "--ignore", action="append", default=[], metavar="CODE", help="silence a code, or race:same-pipe"
    )
    parser.add_argument("--schedule", default="eager", metavar="ORDER", help="eager (default), lazy or random:SEED")
    parser.add_argument("--record", action="store_true", help="keep the history that ci.why and assert_close tell")
    parser.add_argument("--cores", type=int, metavar="N", help="the chip's number of cube cores")
    parser.add_argument("--blocks", metavar="LIST", help="run only these blocks of each launch, such as 0,7,-1")
    for name in _LIMITS:
        default = Options._field_defaults[name]
        parser.add_argument(
            f"--{name.replace('_', '-')}", type=int, default=default, metavar="N", help=f"default {default:,}"
        )
    cxx.add_arguments(parser)


def chosen_options(arguments: argparse.Namespace) -> dict[str, Any]:
    chosen = {name: getattr(arguments, name) for name in ("keep_going", "strict", "schedule", "cores", *_LIMITS)}
    chosen["record"] = arguments.record
    chosen["ignore"] = [code for codes in arguments.ignore for code in codes.split(",")]
    if arguments.blocks is not None:
        if not re.fullmatch(r"\s*-?[0-9]{1,9}\s*(,\s*-?[0-9]{1,9}\s*)*", arguments.blocks):
            raise UsageError(f"--blocks takes block indices, such as 0,7,-1, not {brief(arguments.blocks)}")
        chosen["blocks"] = [int(block) for block in arguments.blocks.split(",")]
    try:
        changed(Options(), chosen)
    except ValueError as error:
        raise UsageError(str(error)) from None
    return chosen


def chosen_program(
    arguments: argparse.Namespace, show: Callable[[Diagnostic], None], has_input: bool = True
) -> Callable[[], None]:
    """Calling the result runs it. `show` is for findings outside any launch, which only a C++ `main` has."""
    if any(map(cxx.is_cxx, arguments.files)):
        return cxx.program(arguments, show, has_input)
    first, *more = arguments.files
    if more:
        raise UsageError(
            f"{arguments.command} does not take {' '.join(more)!r}; the program's own arguments go after --"
        )
    cxx.refuse_arguments(arguments)
    return Script(first, arguments.program_arguments).run
