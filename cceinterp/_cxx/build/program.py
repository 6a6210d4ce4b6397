"""From the IR of a unit to a program for one kind of core."""

from __future__ import annotations

import json
import subprocess
import sys
from collections.abc import Sequence
from pathlib import Path

from cceinterp._cxx import wire
from cceinterp._cxx.build import cache as builds
from cceinterp._cxx.build.compiler import Compiler
from cceinterp._cxx.errors import compile_error, error_at, location, remember_source
from cceinterp._cxx.instrument import ir, variables
from cceinterp._cxx.instrument.debug_info import DebugInfo, Parameter, Position
from cceinterp._cxx.instrument.entries import entry_table
from cceinterp._cxx.instrument.polling import PollFinder
from cceinterp._cxx.instrument.rewrite import Instrumenter
from cceinterp._cxx.program import Entry, Program

_HERE = Path(__file__).parent.parent
FILES = _PROGRAM, _MANIFEST = "kernel", "manifest.json"
# The fast instruction selector corrupts bfloat16 arguments.
_TO_PROGRAM = ("-O0", "-g0", "-w", "-mllvm", "-fast-isel=false", "-Xclang", "-disable-llvm-passes")


def _checked(result: subprocess.CompletedProcess[bytes], core: str) -> None:
    if result.returncode:
        raise compile_error(result.stderr.decode(errors="replace"), core)


def _macros(values: dict[str, int]) -> list[str]:
    return [f"-D{name}={value}" for name, value in values.items()]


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


def make_program(compiler: Compiler, text: str, core: str, into: Path, library: Sequence[str] = ()) -> None:
    with builds.scratch() as directory:
        unit = ir.Unit(text)
        debug, kernels = DebugInfo(unit.metadata), unit.kernels()
        entries = [_describe(unit, debug, symbol) for symbol in kernels]
        initializers = unit.initializers(kernels)
        symbols = unit.reachable([*kernels, *initializers])
        in_gm, code = variables.extract(unit, debug, symbols, core)
        instrumenter = Instrumenter(unit, debug)
        code = instrumenter.module(symbols) + code
        code += entry_table(unit, [(symbol, parameters) for _, symbol, _, parameters, _ in entries], initializers)
        directory.joinpath("device.ll").write_text(code, encoding="utf-8")
        _announce(compiler)
        options = (
            *_macros(wire.macros()),
            "device.ll",
            str(_HERE / "run" / "child.c"),
            "-lm",
            "-o",
            str(into / _PROGRAM),
        )
        _checked(compiler.run(*_TO_PROGRAM, *options, cxx=False, directory=directory), core)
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


def load_program(folder: Path) -> Program:
    path, manifest = folder / _PROGRAM, json.loads(folder.joinpath(_MANIFEST).read_text())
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
