"""Variables defined as __gm__. Each is a GM array at a fixed address, which lasts as long as its module."""

from __future__ import annotations

import re
import subprocess
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np

from cceinterp._cxx import wire
from cceinterp._cxx.errors import error_at, refusal
from cceinterp._cxx.instrument import ir
from cceinterp._cxx.instrument.debug_info import DebugInfo
from cceinterp._machine.device import GlobalMemory
from cceinterp._memory.dtypes import Array, uint8
from cceinterp._memory.gm import GlobalArray
from cceinterp._memory.host_arrays import HostArray

_GM = wire.SPACES.index("gm")
_DEFINITION = re.compile(r"@\S+ = ((?:[\w()]+ )*?)addrspace\((\d+)\) (global|constant) (.*)")
_SPACING = 1 << 28


class Variable(NamedTuple):
    symbol: str
    name: str
    address: int
    writeable: bool
    initial: str = ""  # its bytes, in hexadecimal


def extract(unit: ir.Unit, debug: DebugInfo, symbols: list[str], core: str) -> tuple[list[Variable], str]:
    """Turns their uses in `unit` into addresses. Also gives the IR of the table of their first values."""
    first = (14 if core == "cube" else 15) << 40  # the two builds of a mix kernel may have different ones
    variables: list[Variable] = []
    definitions = []
    for symbol in symbols:
        if match := _DEFINITION.match(entity := unit.symbols[symbol]):
            where = debug.variable(ir.debug_id(entity) or "")
            if int(match[2]) != _GM or "extern" in match[1]:
                message = f"{where.function if where else symbol[1:]} is in an on-chip buffer or in another file"
                hint = "define a global variable as __gm__ in this source, and make on-chip pointers from addresses"
                raise error_at(where.file, where.line, 0, message, hint) if where else refusal(message, hint)
            address = first + len(variables) * _SPACING
            variables += [Variable(symbol, where.function if where else symbol[1:], address, match[3] == "global")]
            definitions += [ir.split_list(match[4])[0][0]]
    addresses = {v.symbol: f"inttoptr (i64 {v.address} to ptr addrspace({_GM}))" for v in variables}
    symbols[:] = [symbol for symbol in symbols if symbol not in addresses]
    for symbol in symbols if addresses else ():
        unit.symbols[symbol] = ir.substitute(unit.symbols[symbol], addresses)
    lines = [f"@cce.first{n} = private constant {ir.substitute(text, addresses)}" for n, text in enumerate(definitions)]
    rows = [f"ptr @cce.first{n}, {ir.size_of(ir.leading_type(text))}" for n, text in enumerate(definitions)]
    table = ", ".join(f"{{ ptr, i64 }} {{ {row} }}" for row in (*rows, "ptr null, i64 0"))
    return variables, "\n".join([*lines, f"@__cce_variables = constant [{len(rows) + 1} x {{ ptr, i64 }}] [{table}]\n"])


def with_initial_values(variables: list[Variable], program: Path) -> Iterator[Variable]:
    """The program knows how the values are laid out, and prints each after its size."""
    try:
        data = subprocess.check_output([program, "variables"], stdin=subprocess.DEVNULL) if variables else b""
    except (OSError, subprocess.CalledProcessError) as error:
        raise refusal(f"the build cannot be run: {error}", "move the cache with CCEINTERP_CACHE") from None
    for variable in variables:
        end = wire.WORD.size + wire.WORD.unpack_from(data)[0]
        yield variable._replace(initial=data[wire.WORD.size : end].hex())
        data = data[end:]


def attach(variable: Variable, values: dict[str, Array], memory: GlobalMemory) -> None:
    """Lets a launch reach `variable`. `values` is its module's."""
    if variable.symbol not in values:
        values[variable.symbol] = np.frombuffer(bytearray.fromhex(variable.initial), np.uint8)
        values[variable.symbol].flags.writeable = variable.writeable
    array = HostArray(values[variable.symbol], uint8, values)
    memory.arrays[variable.address] = GlobalArray(variable.name, array, variable.address)
