"""cceinterp encode"""

from __future__ import annotations

import argparse

from cceinterp._cli.packed import add_target_argument, number
from cceinterp._cli.terminal import UsageError
from cceinterp._diagnostics.finding import brief
from cceinterp._spec.configs import pack


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("name", metavar="NAME", help="the intrinsic that takes it; NAME.xm or NAME.xt for one of two")
    parser.add_argument("fields", nargs="*", metavar="FIELD=VALUE", help="a field that is left out is zero")
    add_target_argument(parser)


def main(arguments: argparse.Namespace) -> int:
    fields: dict[str, int] = {}
    for assignment in arguments.fields:
        field, equals, value = (part.strip() for part in assignment.partition("="))
        if not equals or field in fields:
            raise UsageError(f"write each field once, as FIELD=VALUE, not as {brief(assignment)}")
        fields[field] = number(value)
    try:
        word = pack(arguments.name, arguments.target, fields)
    except ValueError as error:
        raise UsageError(str(error)) from None
    print(f"{word}  {word:#x}")
    return 0
