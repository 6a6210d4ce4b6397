"""cceinterp explain"""

from __future__ import annotations

import argparse
import sys

from cceinterp._cli.terminal import UsageError
from cceinterp._diagnostics.finding import CODES, brief, suggestion
from cceinterp._diagnostics.styled import wants_colour
from cceinterp._spec.data import finding_page, finding_summary
from cceinterp._spec.reference import aligned


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("code", nargs="?", metavar="CODE", help="as in error[CODE]; without it, all codes are listed")


def main(arguments: argparse.Namespace) -> int:
    if arguments.code is None:
        print(*aligned([(code, finding_summary(code)) for code in CODES]), sep="\n")
        return 0
    code = arguments.code.rpartition("[")[2].strip("]: ").partition(":")[0].lower().replace("_", "-")
    if code not in CODES:
        advice = suggestion(code, CODES) or " `cceinterp explain` lists them."
        raise UsageError(f"there is no finding {brief(arguments.code)}.{advice}")
    if wants_colour(sys.stdout):
        from rich.console import Console
        from rich.markdown import Markdown

        Console().print(Markdown(finding_page(code)))
    else:
        print(finding_page(code), end="")
    return 0
