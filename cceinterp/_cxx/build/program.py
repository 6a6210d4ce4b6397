"""From the IR of a unit to a program for one kind of core."""

from __future__ import annotations

import json
import os
import sys
from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import Any, cast

from cceinterp._cxx import wire
from cceinterp._cxx.build import cache as builds
from cceinterp._cxx.build.compiler import Compiler
from cceinterp._cxx.errors import compile_error, error_at, location, remember_source
from cceinterp._cxx.instrument import entries, ir, threads, variables
from cceinterp._cxx.instrument.accesses import REPLACED, is_foreign
from cceinterp._cxx.instrument.ascendc import QueueNote
from cceinterp._cxx.instrument.debug_info import DebugInfo, Parameter, Position
from cceinterp._cxx.instrument.ir import IrFunction
from cceinterp._cxx.instrument.optimising import for_the_optimiser
from cceinterp._cxx.instrument.rewrite import Instrumenter, LocalVariable
from cceinterp._cxx.program import Entry, Program

FILES = _PROGRAM, _MANIFEST = "kernel", "manifest.json"
_NATIVE = Path(__file__).parent.parent / "run" / "native"
_TO_PROGRAM = ("-O0", "-g0", "-w", "-Xclang", "-disable-llvm-passes")
_OPTIMISING = ("-O2", "-g0", "-w", "-mllvm", "-inline-threshold=400", "-Xclang", "-mlink-bitcode-file", "-Xclang")
# Functions of the C library that keep nothing from one block to the next, without any `f` at their end.
_STATELESS = (
    *("abort", "abs", "labs", "memcmp", "memcpy", "memmove", "memset", "strcmp", "strlen", "ceil", "cos", "exp"),
    *("exp2", "fabs", "floor", "fmod", "log", "log2", "pow", "round", "sin", "sqrt", "tanh", "trunc"),
)
_FIRST_USE_OF_ZIG = "cceinterp: Zig is building its C library, which takes a minute or two the first time"


def _compile(compiler: Compiler, core: str, directory: Path, *options: str | Path) -> None:
    if (result := compiler.run(*options, cxx=False, directory=directory)).returncode:
        raise compile_error(result.stderr.decode(errors="replace"), core)


@cache
def runtime_key() -> str:
    return builds.digest(str(wire.child_macros()), *(path.read_bytes() for path in sorted(_NATIVE.glob("*.c"))))


def _runtime(compiler: Compiler, core: str, optimised: bool) -> Path:
    """For an optimised program it is bitcode, so that it can be inlined."""
    name = "child.bc" if optimised else "child.o"

    def make(into: Path) -> None:
        if compiler.is_zig:
            print(_FIRST_USE_OF_ZIG, file=sys.stderr)
        macros = [f"-D{name}={value}" for name, value in wire.child_macros().items()]
        options = "-O2", "-g0", *macros, f"-D__CCE_OPTIMISED={optimised:d}", *["-emit-llvm"] * optimised
        with builds.scratch() as directory:
            _compile(compiler, core, directory, *options, "-c", _NATIVE / "child.c", "-o", into / name)

    return builds.entry(builds.digest(compiler.banner, runtime_key(), name), (name,), make) / name


def _describe(unit: ir.Unit, debug: DebugInfo, symbol: str, kernel: IrFunction) -> dict[str, Any]:
    name, where = debug.full_name(kernel.debug), debug.position(kernel.debug)
    if any(parameter.space > wire.SPACES.index("gm") for parameter in kernel.parameters):
        message = f"a parameter of the kernel {name} points into an on-chip buffer"
        raise error_at(where.file, where.line, 0, message, "a launch can pass only __gm__ pointers")
    return {
        "name": name,
        "symbol": symbol,
        "where": where,
        "parameters": debug.parameters(kernel),
        "requested": "@__cce_requested" in unit.texts and symbol in unit["@__cce_requested"].symbols,
        "marks": entries.marks(unit, debug, symbol, kernel),
    }


def _is_reusable(unit: ir.Unit, symbols: Sequence[str]) -> bool:
    called = (symbol for symbol in symbols if unit.texts[symbol].startswith("declare "))
    outside = {name for name in called if not (is_foreign(name) or name.startswith(("@llvm.", "@__cce_")))}
    return not any(variable.thread_local for variable in unit.mutable(symbols).values()) and all(
        name in REPLACED or name[1:].removesuffix("f") in _STATELESS for name in outside
    )


def instrument(
    text: str, core: str, library: Sequence[str] = (), optimised: bool = False
) -> tuple[str, dict[str, Any]]:
    """The IR of the kernels and all that they need, and the manifest."""
    unit = ir.Unit(text)
    debug = DebugInfo(unit.metadata)
    kernels = {symbol: cast(IrFunction, unit[symbol]) for symbol in unit.marked("cce.kernel")}
    prologues = unit.marked("cce.prologue")
    first = [*unit.initializers([*kernels, *prologues]), *prologues]
    reached = [unit.reachable([symbol, *first]) for symbol in kernels]
    symbols = list(dict.fromkeys(symbol for needed in reached for symbol in needed))
    described = [_describe(unit, debug, symbol, kernel) for symbol, kernel in kernels.items()]
    placement = variables.Placement(unit, debug, reached, core)
    for entry, needed, placed in zip(described, reached, placement.placed, strict=True):
        entry |= {"intrinsics": entries.intrinsics(unit, needed), "placed": placed}
    folders = [os.path.join(folder, "") for folder in library]
    instrumenter = Instrumenter(unit, debug, placement.addresses, folders, marking=not optimised)
    code = instrumenter.module(symbol for symbol in symbols if symbol != threads.HAS_THREADS)
    code += placement.tables(symbols) + entries.entry_table(kernels, debug, first)
    code += threads.tables(unit, kernels, symbols)
    return code + instrumenter.counters.table(), {
        "counted_lines": instrumenter.counters.lines,
        "entries": described,
        "sites": list(instrumenter.sites),
        "specials": list(instrumenter.specials),
        "in_gm": placement.in_gm,
        "reusable": _is_reusable(unit, symbols),
        "library": folders,
        "notes": instrumenter.hooks.notes,
        "variables": instrumenter.variables,
        "constants": debug.constants(tuple(folders)),
        "types": debug.excerpt(variable.type for variable in instrumenter.variables),
    }


def make_program(
    compiler: Compiler, text: str, core: str, into: Path, library: Sequence[str] = (), optimised: bool = False
) -> None:
    """Writes FILES. `text` is clang's IR, and `library` has the folders of the toolkit's headers."""
    code, manifest = instrument(text, core, library, optimised)
    # The fast instruction selector corrupts bfloat16 arguments.
    selector = ("-mllvm", "-fast-isel=false") if "bfloat " in code else ()
    with builds.scratch() as directory:
        directory.joinpath("device.ll").write_text(for_the_optimiser(code) if optimised else code, encoding="utf-8")
        files = (_runtime(compiler, core, optimised), "device.ll", "-lm", "-o", into / _PROGRAM)
        _compile(compiler, core, directory, *selector, *(_OPTIMISING if optimised else _TO_PROGRAM), *files)
    manifest["in_gm"] = list(variables.with_initial_values(manifest["in_gm"], into / _PROGRAM))
    into.joinpath(_MANIFEST).write_text(json.dumps(manifest))


def _entry(fields: dict[str, Any]) -> Entry:
    return Entry(**fields)._replace(
        where=location(*fields["where"]),
        parameters=tuple(Parameter(*parameter) for parameter in fields["parameters"]),
        marks=tuple(fields["marks"]),
        intrinsics=frozenset(fields["intrinsics"]),
    )


def counted_lines(folder: Path) -> list[tuple[str, int, str]]:
    return json.loads(folder.joinpath(_MANIFEST).read_text())["counted_lines"]


def load_program(folder: Path) -> Program:
    manifest = json.loads(folder.joinpath(_MANIFEST).read_text())
    sites, library = list(map(Position._make, manifest["sites"])), tuple(manifest["library"])
    for file in {site.file for site in sites} | {entry["where"][0] for entry in manifest["entries"]}:
        if not file.startswith(library):
            remember_source(file)
    return Program(
        path=folder / _PROGRAM,
        entries=tuple(map(_entry, manifest["entries"])),
        sites=sites,
        specials=tuple(map(tuple, manifest["specials"])),
        in_gm=tuple(map(variables.Variable._make, manifest["in_gm"])),
        reusable=manifest["reusable"],
        library=library,
        notes=tuple(map(QueueNote._make, manifest["notes"])),
        variables=list(map(LocalVariable._make, manifest["variables"])),
        types=manifest["types"],
        constants=manifest["constants"],
    )
