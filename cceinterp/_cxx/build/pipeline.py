"""From a source file to a program for one kind of core."""

from __future__ import annotations

import re
import subprocess
from functools import cache
from pathlib import Path
from typing import NamedTuple

from cceinterp._cxx.build import cache as builds
from cceinterp._cxx.build import dialect
from cceinterp._cxx.build.compiler import Compiler
from cceinterp._cxx.build.header import INCLUDE, core_macros, header
from cceinterp._cxx.build.program import FILES, load_program, make_program
from cceinterp._cxx.errors import compile_error
from cceinterp._cxx.program import Program
from cceinterp._spec.loader import load_target

_HERE = Path(__file__).parent.parent
_LANGUAGE = (
    *("-x", "c++", "-std=c++17", "-O0", "-w", "-fsigned-char", "-fwrapv", "-ffp-contract=off", "-U_FORTIFY_SOURCE"),
    *("-fno-caret-diagnostics", "-fno-color-diagnostics", "-ferror-limit=3", "-ftemplate-backtrace-limit=0"),
    *("-Wno-missing-template-arg-list-after-template-kw", "-fbracket-depth=1024"),
)
_TO_IR = (
    *("-S", "-emit-llvm", "-g", "-fstandalone-debug", "-fno-discard-value-names", "-Xclang", "-disable-llvm-passes"),
    *("-fignore-exceptions", "-fno-threadsafe-statics", "-fno-stack-protector", "-ftrivial-auto-var-init=pattern"),
)


class Source(NamedTuple):
    """All that a build depends on, besides the contents of files and the kind of core."""

    compiler: Compiler
    path: Path
    target: str
    options: tuple[str, ...]  # -I and -D
    appended: str = ""  # code that instantiates a kernel template


@cache
def _recipe() -> str:
    """Changes whenever this package would build something else."""
    return builds.digest(*(path.read_bytes() for path in sorted([*_HERE.rglob("*.py"), _HERE / "run" / "child.c"])))


def _checked(result: subprocess.CompletedProcess[bytes], core: str) -> None:
    if result.returncode:
        raise compile_error(result.stderr.decode(errors="replace"), core)


def _macros(values: dict[str, int]) -> list[str]:
    return [f"-D{name}={value}" for name, value in values.items()]


def _flags(source: Source, core: str) -> list[str]:
    return [*_LANGUAGE, *_macros(core_macros(source.target, core)), *source.options, "-idirafter", str(INCLUDE)]


def gather(source: Source, core: str) -> bytes:
    """The source with its headers and ours pasted in. Macros stay unexpanded, so columns stay true."""
    text = header(load_target(source.target))
    folder = builds.entry(builds.digest(text), ("cce.h",), lambda into: into.joinpath("cce.h").write_text(text))
    with builds.scratch() as directory:
        options = ("-E", "-frewrite-includes", "-include", folder / "cce.h", source.path)
        result = source.compiler.run(*_flags(source, core), *options, cxx=True, directory=directory)
    # A GBK character can end in the byte of a backslash, and so hide a line from this step, though not from the next.
    if b"fatal error: " in result.stderr or not re.search(rb"[\x81-\xfe]\\\r?\n", result.stdout):
        _checked(result, core)
    return result.stdout + source.appended.encode()


def to_ir(source: Source, core: str, gathered: bytes, directory: Path) -> str:
    directory.joinpath("unit.cpp").write_bytes(dialect.translate(gathered).encode(errors="surrogateescape"))
    options = (*_TO_IR, "-fdebug-compilation-dir=/", "unit.cpp", "-o", "unit.ll")
    _checked(source.compiler.run(*_flags(source, core), *options, cxx=True, directory=directory), core)
    return directory.joinpath("unit.ll").read_text(encoding="utf-8", errors="replace")


def _make(source: Source, core: str, gathered: bytes, into: Path) -> None:
    with builds.scratch() as directory:
        make_program(source.compiler, to_ir(source, core, gathered, directory), core, into)


def build(source: Source, core: str) -> Program:
    gathered = gather(source, core)
    key = builds.digest(_recipe(), source.compiler.banner, *_flags(source, core), gathered)
    folder = builds.entry(key, FILES, lambda into: _make(source, core, gathered, into))
    return load_program(folder)
