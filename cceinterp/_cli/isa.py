"""cceinterp isa"""

from __future__ import annotations

import argparse
from fnmatch import fnmatchcase
from itertools import groupby

from cceinterp._cli.packed import add_target_argument
from cceinterp._cli.terminal import UsageError
from cceinterp._diagnostics.finding import brief, listing, suggestion
from cceinterp._spec.loader import DEFAULT_TARGET, load_target, target_names
from cceinterp._spec.model import Intrinsic
from cceinterp._spec.reference import aligned, describe


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "name", nargs="?", default="*", metavar="NAME", help="an intrinsic, or a pattern such as 'vconv_*'"
    )
    add_target_argument(parser)


def _list(intrinsics: list[Intrinsic]) -> None:
    for section, members in groupby(sorted(intrinsics, key=lambda i: i.section), lambda i: i.section):
        rows = [(i.name, i.pipe, "(not modelled) " * bool(i.unsupported) + i.doc) for i in members]
        print(section, *aligned(rows, "  "), sep="\n")


def main(arguments: argparse.Namespace) -> int:
    name = arguments.name
    for target in map(load_target, [arguments.target] if arguments.target else target_names()):
        if name in target.intrinsics:
            print(*describe(target.intrinsics[name], target), sep="\n")
            return 0
        if matching := [i for i in target.intrinsics.values() if fnmatchcase(i.name, name)]:
            _list(matching)
            return 0
    target = load_target(arguments.target or DEFAULT_TARGET)
    having = [other for other in target_names() if name in load_target(other).intrinsics]
    advice = f" It exists on {listing(having)}." if having else suggestion(name, target.intrinsics)
    raise UsageError(f"{target.name} has no intrinsic {brief(name)}.{advice}")
