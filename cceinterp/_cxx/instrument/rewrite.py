"""Rewrites the device code of a unit so that it reports to runtime.c.

Accesses that may reach device memory become calls, each function records where it is, and loops count their steps.
The IR is unoptimised, so it has every access that the source has.
"""

from __future__ import annotations

import re
from collections.abc import Iterator

from cceinterp._cxx import wire
from cceinterp._cxx.instrument import ir
from cceinterp._cxx.instrument.debug_info import DebugInfo, Position

_SCRATCH = "ptr @__cce_scratch"
_SCRATCH_BYTES = 4096
_RUNTIME = f"""
@__cce_top = external global ptr
@__cce_scratch = internal global [{_SCRATCH_BYTES} x i8] zeroinitializer, align 256
declare ptr @__cce_enter()
declare void @__cce_step()
declare void @__cce_move(i32, ptr, i32, ptr, i64, i32)
declare void @__cce_store_pointer(i32, ptr, i64)
declare void @__cce_fill(i32, ptr, i8, i64)
declare i64 @__cce_special(i32, i64)
"""
_REPLACED = {f"@{name}": f"@__cce_{name.lstrip('_')}" for name in ("printf", "puts", "putchar", "exit")} | {
    "@__assert_fail": "@__cce_assert_fail",
    "@__assert_rtn": "@__cce_assert_rtn",
}
_ELEMENTS = {"half": "half", "float": "float32", "bfloat": "uint16", "double": "uint64", "ptr": "uint64"} | {
    f"i{bits}": f"uint{bits}" for bits in (8, 16, 32, 64)
}
_LOCATED = {"call", "load", "store", "br", "switch", "sdiv", "udiv", "srem", "urem", "atomicrmw", "cmpxchg"}
_MEMORY = re.compile(r"void @llvm\.mem(cpy|move|set)\.[\w.]+\((.*)")
_ASSEMBLY = re.compile(r'(.*?) asm (?:\w+ )*"([^"]*)", "[^"]*"\((.*)')
_EXPORTED = re.compile(
    r"^(define |@\S+ = )(?!linkonce|weak|internal|private|extern|available|common)"
    r"(?:dso_local )?(?:hidden |protected )?"
)
_GM = wire.SPACES.index("gm")
_GM_POINTER = f"ptr addrspace({_GM})"


class Instrumenter:
    def __init__(self, unit: ir.Unit, debug: DebugInfo) -> None:
        self._unit, self._debug = unit, debug
        self.sites: dict[Position, int] = {}  # numbered from 1
        self.specials: dict[tuple[str, str], int] = {}  # what the interpreter does itself: (kind, text)
        self._temporaries = 0

    def module(self, symbols: list[str]) -> str:
        lines = [*self._unit.preamble, _RUNTIME]
        for name in symbols:
            entity = self._unit.symbols[name]
            if not name.startswith("@_Z"):  # a kernel named `read` must not stand in for the C library's
                entity = _EXPORTED.sub(r"\1internal ", entity, 1)
            if entity.startswith("define "):
                lines += self._function(entity)
            elif entity.startswith("@"):
                lines += [self._variable(name, ir.without_metadata(entity))]
            elif name.startswith(("@_Z", "@__cxa_", "@__cce_launch")):  # C++ from another file or from its library
                lines += [self._missing(name)]
            elif not name.startswith("@llvm.dbg."):
                lines += [ir.without_metadata(entity).replace(name, _REPLACED.get(name, name))]
        return "\n".join(lines) + "\n"

    @staticmethod
    def _variable(name: str, entity: str) -> str:
        return entity.replace(" = external ", " = extern_weak ", 1) if name.startswith("@_Z") else entity

    def _special(self, kind: str, text: str, operand: str = "i64 0") -> str:
        return f"@__cce_special(i32 {self.specials.setdefault((kind, text), len(self.specials))}, {operand})"

    def _missing(self, name: str) -> str:
        if name == "@__cxa_atexit":
            return f"define internal i32 {name}() {{\n  ret i32 0\n}}"
        return f"define internal void {name}() {{\n  call i64 {self._special('missing', name[1:])}\n  unreachable\n}}"

    def _temporary(self) -> str:
        self._temporaries += 1
        return f"%cce.{self._temporaries}"

    def _function(self, function: str) -> Iterator[str]:
        heading, *body = function.split("\n")
        framed = ir.debug_id(heading) is not None  # our own header's functions are not
        yield ir.without_metadata(heading)
        if body[0].endswith(":"):
            yield body.pop(0)
        if framed:
            yield "  %cce.frame = call ptr @__cce_enter()"
        local: set[str] = set()  # the addresses of its variables, and those within them
        labels, recorded = set(), 0
        for line in body:
            if not (match := ir.INSTRUCTION.match(ir.without_metadata(line))):
                if label := ir.LABEL.match(line):
                    labels.add(label[1])
                    recorded = 0
                if not line.lstrip().startswith("#dbg_"):
                    yield ir.without_metadata(line)
                continue
            result, opcode, rest = match.groups()
            if opcode == "call" and "@llvm.dbg." in rest:
                continue
            pointer = ir.split_list(rest)[0][1] if opcode in ("load", "store", "getelementptr") else ""
            if opcode == "alloca" or pointer in local or pointer.startswith("ptr @"):
                local.update([] if opcode == "load" else [f"ptr {result}"])
                yield match[0]
                continue
            loops = opcode == "br" and not labels.isdisjoint(ir.TARGET.findall(rest))
            if framed and opcode in _LOCATED and (loops or opcode != "br"):
                site = self._site(ir.debug_id(line) or ir.debug_id(heading), heading)
                if site != recorded:
                    yield f"  store volatile i32 {(recorded := site)}, ptr %cce.frame"
            if loops:
                yield "  call void @__cce_step()"
            if framed and opcode == "ret":
                yield "  store ptr %cce.frame, ptr @__cce_top"
            rewrite = getattr(self, f"_rewrite_{opcode}", None)
            yield from (rewrite and rewrite(result, rest)) or (match[0],)

    def _site(self, number: str | None, heading: str) -> int:
        position = self._debug.position(number or "")
        if not position.line:
            position = self._debug.position(ir.debug_id(heading) or "")
        return self.sites.setdefault(position, len(self.sites) + 1)

    # Each of these gives the lines that replace an instruction, or None.

    def _rewrite_load(self, result: str, rest: str) -> list[str]:
        (kind, pointer, *notes), _ = ir.split_list(_unqualified(rest))
        return [_move(_SCRATCH, _unordered(pointer), *_extent(kind, notes)), f"  {result} = load {kind}, {_SCRATCH}"]

    def _rewrite_store(self, result: None, rest: str) -> list[str]:
        (value, pointer, *notes), _ = ir.split_list(_unqualified(rest))
        kind, pointer = ir.leading_type(value), _unordered(pointer)
        if kind == _GM_POINTER:
            return [f"  call void @__cce_store_pointer(i32 {ir.address_space(pointer)}, {pointer}, {value})"]
        return [f"  store {value}, {_SCRATCH}", _move(pointer, _SCRATCH, *_extent(kind, notes))]

    def _rewrite_atomicrmw(self, result: str, rest: str) -> list[str] | None:
        if "addrspace(" not in rest:
            return None
        return [f"  {self._temporary()} = call i64 {self._special('atomic', '')}", f"  {result} = atomicrmw {rest}"]

    def _rewrite_cmpxchg(self, result: str, rest: str) -> list[str] | None:
        lines = self._rewrite_atomicrmw(result, rest)
        return lines and [lines[0], f"  {result} = cmpxchg {rest}"]

    def _address(self, pointer: str, lines: list[str]) -> str:
        """A GM pointer's address, without the bits that name its array."""
        whole, shifted, address = self._temporary(), self._temporary(), self._temporary()
        spare = 64 - wire.ADDRESS_BITS
        lines += [f"  {whole} = ptrtoint {pointer} to i64", f"  {shifted} = shl i64 {whole}, {spare}"]
        lines += [f"  {address} = ashr i64 {shifted}, {spare}"]
        return address

    def _rewrite_ptrtoint(self, result: str, rest: str) -> list[str] | None:
        pointer, _, kind = rest.rpartition(" to ")
        if ir.address_space(pointer) != _GM or kind != "i64":
            return None
        lines: list[str] = []
        address = self._address(pointer, lines)
        return [*lines, f"  {result} = add i64 {address}, 0"]

    def _rewrite_addrspacecast(self, result: str, rest: str) -> list[str] | None:
        pointer, _, kind = rest.rpartition(" to ")
        if ir.address_space(pointer) != _GM:
            return None
        lines: list[str] = []
        address = self._address(pointer, lines)
        return [*lines, f"  {result} = inttoptr i64 {address} to {kind}"]

    def _rewrite_icmp(self, result: str, rest: str) -> list[str] | None:
        predicate, _, operands = rest.partition(" ")
        if ir.address_space(operands) != _GM:
            return None
        lines: list[str] = []
        left, right = ir.split_list(operands)[0]
        left, right = self._address(left, lines), self._address(f"{_GM_POINTER} {right}", lines)
        return [*lines, f"  {result} = icmp {predicate} i64 {left}, {right}"]

    def _rewrite_call(self, result: str | None, rest: str) -> list[str] | None:
        assigned = f"  {result} = " if result else "  "
        if match := _MEMORY.match(rest):
            to, source, size, _ = ir.split_list(match[2])[0]
            if match[1] == "set":
                return [f"  call void @__cce_fill(i32 {ir.address_space(to)}, {to}, {source}, {size})"]
            return [_move(to, source, size, "void")]
        if match := _ASSEMBLY.match(rest):
            operands = ir.split_list(match[3])[0]
            operand = operands[0] if operands and operands[0].startswith("i64 ") else "i64 0"
            text = re.sub(r"(\\[0-9A-F]{2}|\s)+", " ", match[2]).strip()
            if not result and text.lower() in ("", "nop"):
                return [""]
            return [f"{assigned}call {match[1]} {self._special('asm', text, operand)}"]
        callee = ir.SYMBOL.search(rest)
        if callee is None or callee[0] not in _REPLACED:
            return None
        lines = []
        arguments, after = ir.split_list(rest[callee.end() + 1 :])
        for n, argument in enumerate(arguments):
            if (kind := ir.leading_type(argument)) in ("half", "bfloat"):  # C promotes neither, but %f should take them
                arguments[n] = f"double {(wide := self._temporary())}"
                lines += [f"  {wide} = fpext {kind} {argument.rpartition(' ')[2]} to double"]
            elif kind == _GM_POINTER:
                arguments[n] = f"i64 {self._address(argument.replace(' noundef', '', 1), lines)}"
        return [*lines, f"{assigned}call {rest[: callee.start()]}{_REPLACED[callee[0]]}({', '.join(arguments)}){after}"]


def _unqualified(operands: str) -> str:
    return operands.removeprefix("atomic ").removeprefix("volatile ")


def _unordered(pointer: str) -> str:
    return re.sub(r" (?:unordered|monotonic|acquire|release|seq_cst)$", "", pointer)


def _extent(kind: str, notes: list[str]) -> tuple[str, str]:
    """The size of an access as an operand, and its element type; "void" where it is more than one access."""
    element = _ELEMENTS.get(kind.partition(" addrspace")[0], "void")
    if element != "void":
        size = 2 if element == "half" else int(re.sub(r"\D", "", element)) // 8
        packed = any(note.startswith("align ") and int(note[6:]) < size for note in notes)
        return f"i64 {size}", "void" if packed else element
    if re.fullmatch(r"i\d+", kind):
        return f"i64 {(int(kind[1:]) + 7) // 8}", element
    return ir.size_of(kind), element


def _move(to: str, source: str, size: str, element: str) -> str:
    operands = f"i32 {ir.address_space(to)}, {to}, i32 {ir.address_space(source)}, {source}"
    return f"  call void @__cce_move({operands}, {size}, i32 {wire.TYPES.index(element)})"
