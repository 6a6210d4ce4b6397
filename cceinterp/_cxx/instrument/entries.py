"""How the runtime calls a kernel: through a function that unpacks one block of bytes into its parameters."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence

from cceinterp._cxx import wire
from cceinterp._cxx.instrument import ir
from cceinterp._cxx.instrument.debug_info import DebugInfo, Parameter
from cceinterp._cxx.instrument.ir import IrFunction
from cceinterp._cxx.instrument.syntax import IrOperand

_CALLS = ("@_ZN5__cce4callI", "@_ZN5__cce15call_with_listsI")  # the templates of cce_language.h


def slot_size(parameter: Parameter) -> int:
    """The parameters lie in order, each in a slot of this size."""
    return (parameter.size + 15) // 16 * 16


def entry_table(kernels: Mapping[str, IrFunction], debug: DebugInfo, first: Sequence[str]) -> str:
    """The functions in `first` run before each kernel."""
    entries = ", ".join(f"ptr @__cce_entry{n}" for n in range(len(kernels)))
    lines = [f"@__cce_kernels = constant [{len(kernels)} x ptr] [{entries}]"]
    for number, (symbol, kernel) in enumerate(kernels.items()):
        lines += [f"define internal void @__cce_entry{number}(ptr %block) {{"]
        lines += [f"  call void {function}()" for function in first]
        arguments = []
        for n, (declared, offset, by_address) in enumerate(_pieces(kernel.parameters, debug.parameters(kernel))):
            lines += [f"  %at{n} = getelementptr i8, ptr %block, i64 {offset}"]
            if declared.type == "ptr" and not by_address:  # only __gm__ ones name their array
                lines += [f"  %bits{n} = load i{wire.ADDRESS_BITS}, ptr %at{n}, align 1"]
                lines += [f"  %value{n} = inttoptr i{wire.ADDRESS_BITS} %bits{n} to ptr"]
            elif not by_address:
                lines += [f"  %value{n} = load {declared.type}, ptr %at{n}, align 1"]
            arguments += [" ".join((declared.type, *declared.attributes, f"{'%at' if by_address else '%value'}{n}"))]
        lines += [f"  call void {symbol}({', '.join(arguments)})", "  ret void", "}"]
    return "\n".join(lines) + "\n"


def _pieces(declared: Sequence[IrOperand], parameters: Sequence[Parameter]) -> Iterator[tuple[IrOperand, int, bool]]:
    """The host's ABI passes a struct by its address or in one or two registers.

    It drops an empty one on x86-64 and on Apple's AArch64, but gives it a register on AArch64 Linux.
    """
    pending, offset = list(declared), 0
    first_pieces = sum(".coerce1" not in piece.value for piece in declared)
    for parameter in parameters:
        if pending and (parameter.kind != "empty" or first_pieces == len(parameters)):
            piece = pending.pop(0)
            _, coerced, part = piece.value.rstrip('"').rpartition(".coerce")
            yield piece, offset, parameter.kind == "struct" and piece.type == "ptr" and not coerced
            if coerced and pending and part.startswith("0"):
                yield pending.pop(0), offset + 8, False
        offset += slot_size(parameter)


def marks(unit: ir.Unit, debug: DebugInfo, symbol: str, kernel: IrFunction) -> list[str]:
    """The `annotate` texts of a kernel and of its variables; for a parameter, after its index and a colon."""
    found = list(unit.annotations[symbol])
    declared = {i.operands[0].value: debug.node(node) for i, node in kernel.body if i.opcode == "declare"}
    for instruction, _ in kernel.body:
        if instruction.callee.startswith("@llvm.var.annotation"):
            variable, text = instruction.operands[:2]
            position = declared.get(variable.value, {}).get("arg")
            found += [(f"{int(position) - 1}:" if position else "") + unit.string(text.value)]
    return found


def intrinsics(unit: ir.Unit, symbols: Sequence[str]) -> list[str]:
    """Those that the functions among `symbols` call."""
    numbers = {
        instruction.operands[0].value
        for function in map(unit.function, symbols)
        if function and not function.debug
        for instruction, _ in function.body
        if instruction.callee.startswith(_CALLS)
    }
    return sorted(wire.CALLED[int(number)] for number in numbers if number.isdigit())
