"""cceinterp flags"""

from __future__ import annotations

import argparse
import os

from cceinterp._cli.cxx import add_build_arguments, build_options, compiler_options
from cceinterp._cli.terminal import UsageError
from cceinterp._cxx.build.cache import digest
from cceinterp._cxx.build.editor import editor_flags, included
from cceinterp._cxx.build.toolkit import find_toolkit
from cceinterp._diagnostics.finding import KernelError
from cceinterp._operators.operator import operator
from cceinterp._spec.index import TARGETS


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.epilog = "Save the output as compile_flags.txt, in or above the folder of the kernels."
    parser.add_argument("folder", nargs="?", metavar="FOLDER", help="an operator project, for its tiling and types")
    parser.add_argument("--core", choices=("vector", "cube"), default="vector", help="whose #if holds; default vector")
    add_build_arguments(parser)


def main(arguments: argparse.Namespace) -> int:
    target, own = arguments.target or "dav-c220", compiler_options(arguments)
    if arguments.folder is not None and os.path.isfile(arguments.folder):
        raise UsageError("the flags serve every source in a folder: leave the file out, or name an operator project")
    try:
        flags = editor_flags(target, "coupled" if TARGETS[target] else arguments.core, find_toolkit(arguments.toolkit))
        if arguments.folder is not None:
            own, prelude = operator(arguments.folder, **build_options(arguments))._for_editor()  # type: ignore[arg-type]
            flags += ["-U__NPU_DEVICE__", *included(digest(os.path.abspath(arguments.folder)), prelude)]
    except KernelError as error:
        raise UsageError(f"{error.diagnostics[0].message}; {error.diagnostics[0].hint}") from None
    except OSError as error:
        raise UsageError(f"cannot write the editor's header ({error}); move it with CCEINTERP_CACHE") from None
    print(*own, *flags, sep="\n")
    return 0
