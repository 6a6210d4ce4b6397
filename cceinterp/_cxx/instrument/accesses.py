"""What becomes of each instruction that may reach device memory, or show the bits of a GM pointer.

Whatever is not known to be harmless is refused when it runs.
"""

from __future__ import annotations

from collections.abc import Callable

from cceinterp._cxx import wire
from cceinterp._cxx.instrument import ir, syntax
from cceinterp._cxx.instrument.instructions import UNKNOWN, IrInstruction
from cceinterp._cxx.instrument.syntax import IrOperand

# The C library's functions for which the child has its own.
REPLACED = {f"@{name}": f"@__cce_{name}" for name in ("printf", "puts", "putchar", "exit", "clock")} | {
    "@__assert_fail": "@__cce_assert_fail",
    "@__assert_rtn": "@__cce_assert_rtn",
}
_SCRATCH = "ptr @__cce_scratch"
_ELEMENTS = {"half": "half", "float": "float32", "bfloat": "uint16", "double": "uint64", "ptr": "uint64"} | {
    f"i{bits}": f"uint{bits}" for bits in (8, 16, 32, 64)
}
_GM = wire.SPACES.index("gm")
_GM_POINTER = f"ptr addrspace({_GM})"
# LLVM's intrinsics that take a pointer, by the start of their names.
_COPYING = ("@llvm.memcpy.p", "@llvm.memcpy.inline.p", "@llvm.memmove.p")
_FILLING = ("@llvm.memset.p", "@llvm.memset.inline.p")
_DROPPED = ("@llvm.var.annotation", "@llvm.lifetime.", "@llvm.prefetch")
_ON_THE_STACK = ("@llvm.va_start", "@llvm.va_end", "@llvm.va_copy", "@llvm.stackrestore", "@llvm.threadlocal.address")
_NOT_ACCESSING = ("@llvm.ptr.annotation", "@llvm.invariant.", "@llvm.objectsize", "@llvm.is.constant", "@llvm.ptrmask")

Lines = list[str] | None  # None leaves an instruction as it is


def is_foreign(symbol: str) -> bool:
    """Whether a function that is only declared is C++ from another file or from its library, and so is refused."""
    return symbol.startswith(("@_Z", "@__cxa_", "@__cce_launch"))


class Translator:
    def __init__(self, unit: ir.Unit) -> None:
        self._unit = unit
        self.specials: dict[tuple[str, str], int] = {}  # what the interpreter does or refuses itself: (kind, text)
        self._temporaries = 0
        self.rules: dict[str, Callable[[IrInstruction], Lines]] = {
            "load": self._load,
            "store": self._store,
            "call": self._call,
            "icmp": self._comparison,
            **dict.fromkeys(("ptrtoint", "ptrtoaddr", "addrspacecast"), self._cast),
            **dict.fromkeys(("atomicrmw", "cmpxchg"), self._atomic),
            "va_arg": lambda instruction: self._refused(instruction) if instruction.operands[0].space else None,
            UNKNOWN: self._refused,
        }

    def special(self, kind: str, text: str, operand: str = "i64 0") -> str:
        return f"@__cce_special(i32 {self.specials.setdefault((kind, text), len(self.specials))}, {operand})"

    def temporary(self) -> str:
        self._temporaries += 1
        return f"%cce.{self._temporaries}"

    def _refused(self, instruction: IrInstruction, kind: str = "unknown", text: str = "") -> list[str]:
        refusal = self.special(kind, text or instruction.text.strip()[:160])
        return [f"  {self.temporary()} = call i64 {refusal}", instruction.text]

    def _access(self, instruction: IrInstruction) -> str | None:
        """The arguments of the child's load and store. The element type is void where it is more than one access."""
        pointer, (*flags, alignment) = instruction.operands[0], instruction.words
        element = _ELEMENTS.get(instruction.type.partition(" addrspace")[0], "void")
        if instruction.type[0] == "i":
            size = (int(instruction.type[1:]) + 7) // 8
        elif (size := self._unit.size_of(instruction.type)) > wire.LARGEST_ACCESS:
            return None
        if instruction.type[0] == "<" and (lanes := instruction.type.split())[1].isdigit():
            size = min(size, int(lanes[1]) * self._unit.size_of(" ".join(lanes[3:-1])))  # without its padding
        how = wire.access(pointer.space, "void" if int(alignment) < size else element, volatile=bool(flags))
        return f"{pointer}, i64 {size}, i32 {how}"

    def _load(self, instruction: IrInstruction) -> Lines:
        if (access := self._access(instruction)) is None:
            return self._refused(instruction)
        source = self.temporary()
        return [
            f"  {source} = call ptr @__cce_load({access})",
            f"  {instruction.result} = load {instruction.type}, ptr {source}, align 1",
        ]

    def _store(self, instruction: IrInstruction) -> Lines:
        if (access := self._access(instruction)) is None:
            return self._refused(instruction)
        function = "__cce_store_pointer" if instruction.type == _GM_POINTER else "__cce_store"
        return [f"  store {instruction.operands[1]}, {_SCRATCH}, align 1", f"  call void @{function}({access})"]

    def _atomic(self, instruction: IrInstruction) -> Lines:
        return self._refused(instruction, "atomic") if instruction.operands[0].space else None

    def _address(self, pointer: IrOperand, lines: list[str]) -> str:
        """A GM pointer's address, without the bits that name its array."""
        whole, shifted, address = self.temporary(), self.temporary(), self.temporary()
        spare = 64 - wire.ADDRESS_BITS
        lines += [f"  {whole} = ptrtoint {pointer} to i64", f"  {shifted} = shl i64 {whole}, {spare}"]
        lines += [f"  {address} = ashr i64 {shifted}, {spare}"]
        return address

    def _cast(self, instruction: IrInstruction) -> Lines:
        (pointer,), kind = instruction.operands, instruction.type
        if pointer.space != _GM:
            return self._refused(instruction) if f"addrspace({_GM})" in pointer.type else None
        if kind[0] == "i" and int(kind[1:]) <= wire.ADDRESS_BITS:
            return None
        lines: list[str] = []
        address = self._address(pointer, lines)
        opcode = "bitcast" if kind == "i64" else "inttoptr" if kind[0] != "i" else "zext"
        return [*lines, f"  {instruction.result} = {opcode} i64 {address} to {kind}"]

    def _comparison(self, instruction: IrInstruction) -> Lines:
        if (first := instruction.operands[0]).space != _GM:
            return self._refused(instruction) if f"addrspace({_GM})" in first.type else None
        lines: list[str] = []
        left, right = (self._address(pointer, lines) for pointer in instruction.operands)
        return [*lines, f"  {instruction.result} = icmp {instruction.words[-1]} i64 {left}, {right}"]

    def _call(self, instruction: IrInstruction) -> Lines:
        callee, arguments = instruction.callee, instruction.operands
        if callee.startswith("@llvm."):
            return self._builtin(instruction)
        if callee.startswith("asm "):
            return self._assembly(instruction)
        if callee in REPLACED and not self._unit.function(callee):
            return self._replaced(instruction)
        for argument in arguments:
            if "addrspace(" in argument.type:
                if "byval" in argument.attributes:  # a copy that no instruction shows
                    return self._refused(instruction)
                if callee[0] == "@" and self._unit.texts[callee].startswith("declare ") and not is_foreign(callee):
                    return self._refused(instruction, "library", callee[1:])
        return None

    def _builtin(self, instruction: IrInstruction) -> Lines:
        callee, arguments = instruction.callee, instruction.operands
        if callee.startswith(_COPYING + _FILLING):
            to, source, size, volatile = arguments
            first, second = (wire.access(p.space, "void", volatile=volatile.value == "true") for p in (to, source))
            if size.type != "i64":
                return self._refused(instruction)
            if callee.startswith(_FILLING):
                return [f"  call void @__cce_fill({to}, i32 {first}, i8 zeroext {source.value}, {size})"]
            return [f"  call void @__cce_move({to}, i32 {first}, {source}, i32 {second}, {size})"]
        if callee.startswith(_DROPPED):
            return []
        if callee.startswith(_ON_THE_STACK):
            return self._refused(instruction) if any(argument.space for argument in arguments) else None
        if callee.startswith(_NOT_ACCESSING) or not any("ptr" in argument.type.split() for argument in arguments):
            return None
        return self._refused(instruction)

    def _assembly(self, instruction: IrInstruction) -> Lines:
        text = " ".join(syntax.string(instruction.callee).split())
        if not instruction.result and text.lower().partition(" ")[0] in ("", "nop"):
            return []
        first = instruction.operands[:1]
        special = self.special("asm", text, str(first[0]) if first and first[0].type == "i64" else "i64 0")
        return [f"  {instruction.result}{' = ' * bool(instruction.result)}call {instruction.type} {special}"]

    def _replaced(self, instruction: IrInstruction) -> Lines:
        lines: list[str] = []
        arguments = []
        for argument in instruction.operands:
            if argument.type in ("half", "bfloat"):  # C promotes neither, but %f should take them
                arguments += [f"double {(wide := self.temporary())}"]
                lines += [f"  {wide} = fpext {argument} to double"]
            elif argument.space == _GM:
                arguments += [f"i64 {self._address(argument, lines)}"]
            else:
                arguments += [" ".join((argument.type, *argument.attributes, argument.value))]
        call = f"call {instruction.words[0]} {REPLACED[instruction.callee]}({', '.join(arguments)})"
        return [*lines, f"  {instruction.result}{' = ' * bool(instruction.result)}{call}"]
