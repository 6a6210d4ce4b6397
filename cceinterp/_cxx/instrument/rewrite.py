"""Rewrites the device code of a unit so that it reports to the child's runtime, in run/native.

Accesses that may reach device memory become calls, each function records where it is, and loops count their steps.
The IR is unoptimised, so it has every access that the source has.
"""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import partial
from typing import NamedTuple

from cceinterp._cxx import wire
from cceinterp._cxx.instrument import ascendc, divisions, instructions, ir, marks, syntax, vector_functions
from cceinterp._cxx.instrument.accesses import REPLACED, Lines, Translator, is_foreign
from cceinterp._cxx.instrument.debug_info import DebugInfo, Position
from cceinterp._cxx.instrument.instructions import IrInstruction
from cceinterp._cxx.instrument.ir import IrFunction, IrVariable
from cceinterp._cxx.instrument.line_counts import LineCounters
from cceinterp._cxx.instrument.mark_plan import is_followed

_RUNTIME = f"""
@__cce_top = external dso_local global ptr
@__cce_scratch = external dso_local global [{wire.LARGEST_ACCESS} x i8]
declare dso_local ptr @__cce_enter()
declare dso_local void @__cce_step()
declare dso_local void @__cce_open_function()
declare dso_local void @__cce_close_function()
declare dso_local void @__cce_loop(i32)
declare dso_local void @__cce_declare(i32, ptr)
declare dso_local ptr @__cce_load(ptr, i64, i32)
declare dso_local void @__cce_store(ptr, i64, i32)
declare dso_local void @__cce_store_pointer(ptr, i64, i32)
declare dso_local void @__cce_move(ptr, i32, ptr, i32, i64)
declare dso_local void @__cce_fill(ptr, i32, i8, i64)
declare dso_local i64 @__cce_special(i32, i64)
"""
_BRANCHES = frozenset(("br", "switch", "indirectbr"))
# What may call the runtime or crash.
_LOCATED = frozenset(("call", "load", "store", "sdiv", "udiv", "srem", "urem", "atomicrmw", "cmpxchg", marks.CHECK))
_ADDRESSING = frozenset(("load", "store", "getelementptr"))


class LocalVariable(NamedTuple):
    name: str
    line: int
    type: str  # the number of its node
    space: int  # the address space, if it is a pointer
    is_argument: bool = False  # of a template: it has no address, but a `value`, or is a type
    value: int | None = None


class Instrumenter:
    """`addresses` replaces the variables that lie in device memory. `library` has the folders of the toolkit."""

    def __init__(
        self,
        unit: ir.Unit,
        debug: DebugInfo,
        addresses: Mapping[str, str],
        library: Sequence[str],
        marking: bool = True,
    ) -> None:
        self._marking = marking
        self._unit, self._debug, self._addresses, self._library = unit, debug, addresses, tuple(library)
        self._translator = Translator(unit)
        self.hooks = ascendc.LibraryHooks(debug, self._translator.temporary)
        self.specials = self._translator.specials
        self.sites: dict[Position, int] = {}  # numbered from 1
        self.variables: list[LocalVariable] = []  # of the user's functions
        self.counters = LineCounters(debug)
        self._site_of: dict[str, int] = {}

    def module(self, symbols: Iterable[str]) -> str:
        """Every definition is internal: a kernel named `read` must not stand in for the C library's."""
        lines = [*self._unit.preamble, _RUNTIME, marks.RUNTIME, ascendc.RUNTIME]
        counted = "@__cce_address" in self._unit.texts  # whether an address register follows the counters of loops
        for symbol in symbols:
            if isinstance(entity := self._unit[symbol], IrVariable):
                lines += [] if symbol in self._addresses else [self._variable(symbol, entity)]
            elif entity.body:
                lines += vector_functions.marked(
                    self._function(entity), self._unit.annotations.get(symbol, ()), counted
                )
            elif is_foreign(symbol):
                lines += [self._missing(symbol)]
            elif f"{symbol}(" not in _RUNTIME:
                lines += [f"declare {entity.heading.replace(symbol, REPLACED.get(symbol, symbol))}"]
        return "\n".join(lines) + "\n"

    def _variable(self, symbol: str, variable: IrVariable) -> str:
        if variable.kind == "alias":
            return f"{symbol} = internal alias {variable.type}, {variable.value}"
        linkage = "internal" if variable.value else "extern_weak" if symbol.startswith("@_Z") else "external"
        value = syntax.substitute(variable.value, self._addresses) if variable.symbols else variable.value
        storage = f"{'thread_local ' * variable.thread_local}{variable.kind}"
        return f"{symbol} = {linkage} {storage} {variable.type} {value}, align {variable.alignment}"

    def _missing(self, symbol: str) -> str:
        if symbol == "@__cxa_atexit":
            return f"define internal i32 {symbol}() {{\n  ret i32 0\n}}"
        refusal = self._translator.special("missing", symbol[1:])
        return f"define internal void {symbol}() {{\n  call i64 {refusal}\n  unreachable\n}}"

    def _function(self, function: IrFunction) -> list[str]:
        lines = [f"define internal {function.heading} {{", *self._body(function), "}"]
        if function.debug:  # our own header's functions have no frame
            at, declared = 1 + (function.body[0][0].opcode == "label"), self._template_arguments(function)
            lines[at:at] = ["  %cce.frame = call ptr @__cce_enter()", *(() if self._in_library(function) else declared)]
        return lines

    def _body(self, function: IrFunction) -> Iterator[str]:
        rules, addresses, framed = self._translator.rules, self._addresses, function.debug
        users = framed and not self._in_library(function)
        references: dict[str, IrInstruction] = {}  # the calls of a tensor's operator(), by their results
        local: set[str] = set()  # the addresses of its variables, and those within them
        labels: set[str] = set()
        spaces: dict[str, int] = {}  # of the pointers that its variables hold
        recorded = 0
        body = divisions.guarded(function.body, self._translator.special)
        if self._marking and is_followed(function):
            body = list(marks.Marker(self._unit, function, body, bool(users)).marked())
        for instruction, node in body:
            if addresses and not addresses.keys().isdisjoint(instruction.symbols):
                instruction = instructions.parse("  " + syntax.substitute(instruction.text, addresses))
            opcode = instruction.opcode
            if users:
                yield from self.counters.before(opcode, node, framed)
            if opcode == "alloca":
                local.add(instruction.result)
                if held := re.search(r"alloca ptr addrspace\((\d+)\)", instruction.text):
                    spaces[instruction.result] = int(held[1])
            elif opcode in _ADDRESSING and ((at := instruction.operands[0].value) in local or at[0] == "@"):
                if opcode == "getelementptr":
                    local.add(instruction.result)
            elif opcode == "label":
                labels.add(instruction.result)
                recorded = 0
            elif opcode == "declare":
                if users and "name" in (variable := self._debug.node(node)):
                    yield f"  call void @__cce_declare(i32 {len(self.variables)}, {instruction.operands[0]})"
                    space = spaces.get(instruction.operands[0].value, 0)
                    self.variables += [
                        LocalVariable(variable["name"], int(variable.get("line", 0)), variable["type"], space)
                    ]
                continue
            elif opcode == "ret":
                if framed:
                    yield "  store ptr %cce.frame, ptr @__cce_top"
            else:
                loops = opcode in _BRANCHES and not labels.isdisjoint(instruction.words)
                lines = rules[opcode](instruction) if opcode in rules else None
                if framed and (loops or lines or opcode in _LOCATED):
                    if (site := self._site_of.get(node) or self._site(node, framed)) != recorded:
                        yield f"  store volatile i32 {(recorded := site)}, ptr %cce.frame"
                if loops:
                    yield "  call void @__cce_step()"
                if users and self._library and opcode in ("call", "load", "store"):
                    lines = self._at_boundary(instruction, lines, references)
                if lines is not None:
                    yield from lines
                    continue
            yield instruction.text

    def _template_arguments(self, function: IrFunction) -> Iterator[str]:
        line = self._debug.position(function.debug).line
        for name, (kind, value) in self._debug.template_arguments(function.debug).items():
            yield f"  call void @__cce_declare(i32 {len(self.variables)}, ptr null)"
            self.variables += [LocalVariable(name, line, kind, 0, True, value)]

    def _in_library(self, function: IrFunction) -> bool:
        return bool(function.debug) and self._debug.position(function.debug).file.startswith(self._library)

    def _at_boundary(self, instruction: IrInstruction, lines: Lines, references: dict[str, IrInstruction]) -> Lines:
        """Adds what the checks need where the user's code calls the library, or uses an element that it has lent."""
        call = instruction if instruction.opcode == "call" else references.get(instruction.operands[0].value)
        if call is None or (callee := self._unit.function(call.callee)) is None or not self._in_library(callee):
            return lines
        inside = partial(self._as_if_inside, callee)
        if call is not instruction:
            return self.hooks.around(call, callee, inside(lines or [instruction.text]), inside)
        if call.type.startswith("ptr a") and self._debug.position(callee.debug).function == "operator()":
            references[call.result] = call
            return lines
        return self.hooks.around(call, callee, lines or [instruction.text], inside)

    def _as_if_inside(self, function: IrFunction, lines: list[str]) -> list[str]:
        frame, site = self._translator.temporary(), self._site(function.debug, function.debug)
        entering = f"  {frame} = call ptr @__cce_enter()", f"  store volatile i32 {site}, ptr {frame}"
        return [*entering, *lines, f"  store ptr {frame}, ptr @__cce_top"]

    def _site(self, node: str, function: str) -> int:
        if not node or not (position := self._debug.position(node)).line:
            return self.sites.setdefault(self._debug.position(function), len(self.sites) + 1)
        site = self._site_of[node] = self.sites.setdefault(position, len(self.sites) + 1)
        return site
