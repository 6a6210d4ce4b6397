"""How the runtime calls a kernel: through a function that unpacks one block of bytes into its parameters."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence

from cceinterp._cxx import wire
from cceinterp._cxx.instrument import ir
from cceinterp._cxx.instrument.debug_info import Parameter


def slot_size(parameter: Parameter) -> int:
    """The parameters lie in order, each in a slot of this size."""
    return (parameter.size + 15) // 16 * 16


def entry_table(unit: ir.Unit, kernels: Sequence[tuple[str, Sequence[Parameter]]], initializers: Sequence[str]) -> str:
    entries = ", ".join(f"ptr @__cce_entry{n}" for n in range(len(kernels)))
    lines = [f"@__cce_kernels = constant [{len(kernels)} x ptr] [{entries}]"]
    for number, (symbol, parameters) in enumerate(kernels):
        lines += [f"define internal void @__cce_entry{number}(ptr %block) {{"]
        lines += [f"  call void {initializer}()" for initializer in initializers]
        arguments = []
        for n, (declared, offset, by_address) in enumerate(_pieces(ir.parameters(unit.symbols[symbol]), parameters)):
            lines += [f"  %at{n} = getelementptr i8, ptr %block, i64 {offset}"]
            if (kind := ir.leading_type(declared)) == "ptr" and not by_address:  # only __gm__ ones name their array
                lines += [f"  %bits{n} = load i{wire.ADDRESS_BITS}, ptr %at{n}, align 1"]
                lines += [f"  %value{n} = inttoptr i{wire.ADDRESS_BITS} %bits{n} to ptr"]
            elif not by_address:
                lines += [f"  %value{n} = load {kind}, ptr %at{n}, align 1"]
            arguments += [f"{declared.rpartition(' %')[0]} {'%at' if by_address else '%value'}{n}"]
        lines += [f"  call void {symbol}({', '.join(arguments)})", "  ret void", "}"]
    return "\n".join(lines) + "\n"


def _pieces(declared: Sequence[str], parameters: Sequence[Parameter]) -> Iterator[tuple[str, int, bool]]:
    """The host's ABI drops an empty struct, and passes any other by its address or in one or two registers."""
    pending, offset = list(declared), 0
    for parameter in parameters:
        if parameter.kind != "empty" and pending:
            piece = pending.pop(0)
            coerced = re.search(r"\.coerce\d*\"?$", piece)
            yield piece, offset, parameter.kind == "struct" and piece.startswith("ptr ") and not coerced
            if coerced and pending and coerced[0].startswith(".coerce0"):
                yield pending.pop(0), offset + 8, False
        offset += slot_size(parameter)
