"""From a source file to a program for one kind of core."""

from __future__ import annotations

import json
import re
import subprocess
import sys
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

from cceinterp._cxx import wire
from cceinterp._cxx.build import cache as builds
from cceinterp._cxx.build import dialect
from cceinterp._cxx.build.compiler import Compiler
from cceinterp._cxx.build.header import INCLUDE, core_macros, header
from cceinterp._cxx.errors import compile_error, error_at, location, remember_source
from cceinterp._cxx.instrument import ir, variables
from cceinterp._cxx.instrument.debug_info import DebugInfo, Parameter, Position
from cceinterp._cxx.instrument.entries import entry_table
from cceinterp._cxx.instrument.polling import PollFinder
from cceinterp._cxx.instrument.rewrite import Instrumenter
from cceinterp._diagnostics.finding import Location
from cceinterp._spec.loader import load_target

_HERE = Path(__file__).parent.parent
_PROGRAM, _MANIFEST = "kernel", "manifest.json"
_LANGUAGE = (
    *("-x", "c++", "-std=c++17", "-O0", "-w", "-fsigned-char", "-fwrapv", "-ffp-contract=off", "-U_FORTIFY_SOURCE"),
    *("-fno-caret-diagnostics", "-fno-color-diagnostics", "-ferror-limit=3", "-ftemplate-backtrace-limit=0"),
    *("-Wno-missing-template-arg-list-after-template-kw", "-fbracket-depth=1024"),
)
_TO_IR = (
    *("-S", "-emit-llvm", "-g", "-fstandalone-debug", "-fno-discard-value-names", "-Xclang", "-disable-llvm-passes"),
    *("-fignore-exceptions", "-fno-threadsafe-statics", "-fno-stack-protector", "-ftrivial-auto-var-init=pattern"),
)
# The fast instruction selector corrupts bfloat16 arguments.
_TO_PROGRAM = ("-O0", "-g0", "-w", "-mllvm", "-fast-isel=false", "-Xclang", "-disable-llvm-passes")


class Source(NamedTuple):
    """All that a build depends on, besides the contents of files and the kind of core."""

    compiler: Compiler
    path: Path
    target: str
    options: tuple[str, ...]  # -I and -D
    appended: str = ""  # code that instantiates a kernel template


class Entry(NamedTuple):
    """One kernel of a program."""

    name: str  # with its namespaces and template arguments
    symbol: str
    where: Location
    parameters: tuple[Parameter, ...]
    requested: bool  # by Source.appended


@dataclass(frozen=True, eq=False)
class Program:
    path: Path
    entries: tuple[Entry, ...]
    sites: tuple[Location, ...]  # site n is at n - 1
    polls: dict[int, bool]  # the sites at which it waits for GM to change, and whether it flushes meanwhile
    specials: tuple[tuple[str, str], ...]
    in_gm: tuple[variables.Variable, ...]
    stateless: bool  # it has no other global variables, so one process can run block after block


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


def to_ir(source: Source, core: str, gathered: bytes, directory: Path) -> ir.Unit:
    directory.joinpath("unit.cpp").write_bytes(dialect.translate(gathered).encode(errors="surrogateescape"))
    options = (*_TO_IR, "-fdebug-compilation-dir=/", "unit.cpp", "-o", "unit.ll")
    _checked(source.compiler.run(*_flags(source, core), *options, cxx=True, directory=directory), core)
    return ir.Unit(directory.joinpath("unit.ll").read_text(encoding="utf-8", errors="replace"))


def _describe(unit: ir.Unit, debug: DebugInfo, symbol: str) -> tuple[str, str, Position, list[Parameter], bool]:
    """An Entry, as the manifest holds it."""
    number = ir.debug_id(unit.symbols[symbol].partition("\n")[0]) or ""
    name, where = debug.full_name(number), debug.position(number)
    if any(ir.address_space(parameter) > wire.SPACES.index("gm") for parameter in ir.parameters(unit.symbols[symbol])):
        message = f"a parameter of the kernel {name} points into an on-chip buffer"
        raise error_at(where.file, where.line, 0, message, "a launch can pass only __gm__ pointers")
    requested = symbol in ir.symbols_in(unit.symbols.get("@__cce_requested", ""))
    return name, symbol, where, debug.parameters(number), requested


def _polls(unit: ir.Unit, debug: DebugInfo, symbols: list[str], sites: dict[Position, int]) -> list[tuple[int, bool]]:
    finder = PollFinder(unit)
    found = {(debug.position(number), flushes) for symbol in symbols for number, flushes in finder.polls(symbol)}
    return sorted((sites[position], flushes) for position, flushes in found if position in sites)


def _make(source: Source, core: str, gathered: bytes, into: Path) -> None:
    with builds.scratch() as directory:
        unit = to_ir(source, core, gathered, directory)
        debug, kernels = DebugInfo(unit.metadata), unit.kernels()
        entries = [_describe(unit, debug, symbol) for symbol in kernels]
        initializers = unit.initializers(kernels)
        symbols = unit.reachable([*kernels, *initializers])
        in_gm, code = variables.extract(unit, debug, symbols, core)
        instrumenter = Instrumenter(unit, debug)
        code = instrumenter.module(symbols) + code
        code += entry_table(unit, [(symbol, parameters) for _, symbol, _, parameters, _ in entries], initializers)
        directory.joinpath("device.ll").write_text(code, encoding="utf-8")
        _announce(source.compiler)
        options = (
            *_macros(wire.macros()),
            "device.ll",
            str(_HERE / "run" / "child.c"),
            "-lm",
            "-o",
            str(into / _PROGRAM),
        )
        _checked(source.compiler.run(*_TO_PROGRAM, *options, cxx=False, directory=directory), core)
    manifest = {
        "entries": entries,
        "sites": list(instrumenter.sites),
        "polls": _polls(unit, debug, symbols, instrumenter.sites),
        "specials": list(instrumenter.specials),
        "variables": list(variables.with_initial_values(in_gm, into / _PROGRAM)),
        "stateless": not any(ir.is_mutable(unit.symbols[symbol]) for symbol in symbols),
    }
    into.joinpath(_MANIFEST).write_text(json.dumps(manifest))


def _announce(compiler: Compiler) -> None:
    def tell(into: Path) -> None:
        print("cceinterp: Zig is building its C library, which takes a minute or two the first time", file=sys.stderr)
        into.joinpath("announced").write_text(compiler.banner)

    if compiler.is_zig:
        builds.entry(builds.digest(compiler.banner), ("announced",), tell)


def build(source: Source, core: str) -> Program:
    gathered = gather(source, core)
    key = builds.digest(_recipe(), source.compiler.banner, *_flags(source, core), gathered)
    folder = builds.entry(key, (_PROGRAM, _MANIFEST), lambda into: _make(source, core, gathered, into))
    return _program(folder / _PROGRAM, json.loads(folder.joinpath(_MANIFEST).read_text()))


def _program(path: Path, manifest: dict[str, Any]) -> Program:
    positions = [*manifest["sites"], *(entry[2] for entry in manifest["entries"])]
    for file in {Position(*position).file for position in positions}:
        remember_source(file)
    entries = tuple(
        Entry(name, symbol, location(*where), tuple(Parameter(*p) for p in parameters), requested)
        for name, symbol, where, parameters, requested in manifest["entries"]
    )
    sites = tuple(location(*position) for position in manifest["sites"])
    specials = tuple(map(tuple, manifest["specials"]))
    in_gm = tuple(variables.Variable(*fields) for fields in manifest["variables"])
    return Program(path, entries, sites, dict(manifest["polls"]), specials, in_gm, manifest["stateless"])
