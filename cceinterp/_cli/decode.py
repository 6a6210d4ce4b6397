"""cceinterp decode"""

from __future__ import annotations

import argparse
import re

from cceinterp._cli.packed import add_target_argument, field_lines, number
from cceinterp._cli.terminal import UsageError
from cceinterp._spec.configs import decode, find_layout


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser._negative_number_matcher = re.compile(r"-[0-9]")  # so that -0x1 is a value and not a flag
    parser.add_argument("name", metavar="NAME", help="the intrinsic that takes it; NAME.xm or NAME.xt for one of two")
    parser.add_argument("value", nargs="+", metavar="VALUE", help="decimal, 0x... or 0b..., as written in C")
    add_target_argument(parser)


def main(arguments: argparse.Namespace) -> int:
    first, *rest = arguments.value
    if rest and not (first.lower().startswith(("0x", "0b")) and all(len(group) <= 11 for group in rest)):
        raise UsageError("decode takes one value; digits in groups need a leading 0x or 0b")
    value = number("".join(arguments.value))
    try:
        decode(arguments.name, value, target=arguments.target)
    except ValueError as error:
        raise UsageError(str(error)) from None
    word = value % 2**64
    print(
        f"{arguments.name}  {word}  {word:#x}",
        *field_lines(find_layout(arguments.name, arguments.target), word),
        sep="\n",
    )
    return 0
