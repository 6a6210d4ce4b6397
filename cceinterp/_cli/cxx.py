"""The arguments of `run` and `debug` for a C++ program."""

from __future__ import annotations

import argparse
import os
import re
import sys
from collections.abc import Callable, Iterator
from pathlib import Path

from cceinterp._cli.terminal import UsageError, not_a_product
from cceinterp._diagnostics.finding import Diagnostic, brief, listing
from cceinterp._spec.index import TARGETS

SUFFIXES = (".asc", ".cce", ".cpp", ".cc", ".cxx")
_LISTS = {
    "I": ("DIR", "search this folder for headers"),
    "D": ("NAME[=VALUE]", "define a macro"),
    "L": ("DIR", "search this folder for libraries"),
    "l": ("NAME", "link this library"),
}
_MOST_IN_A_FOLDER = 2000


def add_build_arguments(group: argparse._ActionsContainer, letters: str = "ID") -> None:
    group.add_argument("--target", type=not_a_product, choices=list(TARGETS), help="default dav-c220")
    for letter in letters:
        value, text = _LISTS[letter]
        group.add_argument(f"-{letter}", action="append", default=[], metavar=value, help=text)
    group.add_argument("--toolkit", metavar="DIR", help="a checkout of asc-devkit or an installed CANN, for Ascend C")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("C++", "A folder among the sources is a library, linked as needed.")
    add_build_arguments(group, "IDLl")
    group.add_argument(
        "--core", choices=("cube", "vector", "mix"), help="the kind of every kernel; by default each has its own"
    )
    group.add_argument(
        "--auto-sync", choices=("on", "off"), help="the compiler's synchronisation; by default as the vendor's has it"
    )


def is_cxx(file: str) -> bool:
    return file.lower().endswith(SUFFIXES) or os.path.isdir(file)


def refuse_arguments(arguments: argparse.Namespace) -> None:
    for flag in ("--target", "--toolkit", "--core", "--auto-sync", *(f"-{letter}" for letter in _LISTS)):
        if getattr(arguments, flag.lstrip("-").replace("-", "_")):
            raise UsageError(f"{flag} is for C++ sources; a Python program says that in ci.kernel or ci.compile")


def _in_folder(folder: Path) -> Iterator[Path]:
    """Without hidden folders, and without CMake's, whose probes have a `main`."""
    count = 0
    for parent, folders, names in os.walk(folder):
        folders[:] = sorted(name for name in folders if not name.startswith(".") and name != "CMakeFiles")
        for name in sorted(name for name in names if name.lower().endswith(SUFFIXES) and not name.startswith(".")):
            if (count := count + 1) > _MOST_IN_A_FOLDER:
                raise UsageError(f"{folder} has more than {_MOST_IN_A_FOLDER:,} sources; name a folder within it")
            yield Path(parent, name)
    if not count:
        raise UsageError(f"{folder} is a folder with no {listing(SUFFIXES, 'or')} file")


def _is_operator_project(folder: Path) -> bool:
    return os.path.isdir(folder / "op_host") and os.path.isdir(folder / "op_kernel")


def _has_own_main(source: Path) -> bool:
    """A guess. A test that calls the operator through aclnn does not count."""
    try:
        text = source.read_bytes()
    except OSError:
        return False
    return bool(re.search(rb"\bmain\s*\(", text)) and b"aclnn" not in text


def _source(file: str) -> Path:
    if not file.lower().endswith(SUFFIXES):
        advice = "a header is included, not listed" if file.endswith((".h", ".hpp")) else "its arguments go after --"
        raise UsageError(f"{brief(file)} is not a source or a folder of the C++ program; {advice}")
    try:
        with open(file, "rb"):
            return Path(os.path.abspath(file))
    except OSError as error:
        raise UsageError(f"cannot read {file}: {error.strerror}") from None


def _folder(flag: str, folder: str) -> Path:
    if not os.path.isdir(folder):
        raise UsageError(f"{flag} names {folder}, which is not a folder")
    return Path(folder).absolute()


def _macros(arguments: argparse.Namespace) -> list[str]:
    for macro in arguments.D:
        if not re.fullmatch(r"[A-Za-z_]\w*(\([\w, .]*\))?(=[^\r\n]*)?", macro, re.ASCII):
            raise UsageError(f"-D takes NAME or NAME=VALUE on one line, not {brief(macro)}")
        if macro.partition("=")[0] == "ASCENDC_CPU_DEBUG":
            raise UsageError(
                "drop -DASCENDC_CPU_DEBUG: it selects the vendor's CPU simulator, and the build for the NPU runs here"
            )
    return arguments.D


def compiler_options(arguments: argparse.Namespace) -> tuple[str, ...]:
    return *(f"-I{_folder('-I', folder)}" for folder in arguments.I), *(f"-D{macro}" for macro in _macros(arguments))


def build_options(arguments: argparse.Namespace) -> dict[str, object]:
    """What add_build_arguments has read, as the keywords of `ci.compile` and `ci.operator`."""
    parts = (macro.partition("=") for macro in _macros(arguments))
    return {
        "target": arguments.target or "dav-c220",
        "toolkit": None if arguments.toolkit is None else _folder("--toolkit", arguments.toolkit),
        "include": [_folder("-I", folder) for folder in arguments.I],
        "define": {name: value if equals else None for name, equals, value in parts},
    }


def program(arguments: argparse.Namespace, show: Callable[[Diagnostic], None], has_input: bool) -> Callable[[], None]:
    from cceinterp._cxx.hostpass.build import Linking
    from cceinterp._cxx.whole_program import HOW_TO_RUN_OPERATOR, WholeProgram

    sources = dict.fromkeys(_source(file) for file in arguments.files if not os.path.isdir(file))
    folders = [Path(os.path.abspath(file)) for file in arguments.files if os.path.isdir(file)]
    library = dict.fromkeys(path for folder in folders for path in _in_folder(folder) if path not in sources)
    if not sources and all(map(_is_operator_project, folders)) and not any(map(_has_own_main, library)):
        raise UsageError(f"{arguments.files[0]} is an operator project, not a program; {HOW_TO_RUN_OPERATOR}")
    whole = WholeProgram(
        list(sources),
        list(library),
        arguments.target or "dav-c220",
        compiler_options(arguments),
        Linking([_folder("-L", folder) for folder in arguments.L], arguments.l),
        arguments.toolkit,
        arguments.auto_sync and arguments.auto_sync == "on",
        arguments.core,
    )

    def run() -> None:
        if status := whole.run([arguments.files[0], *arguments.program_arguments], show, has_input):
            print(f"cceinterp: main ended with exit status {status}", file=sys.stderr)
            raise SystemExit(status)

    return run
