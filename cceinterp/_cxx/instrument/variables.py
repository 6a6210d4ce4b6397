"""Variables with static storage. A __gm__ one is a GM array at a fixed address, which lasts as long as its module."""

from __future__ import annotations

import subprocess
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple, cast

import numpy as np

from cceinterp._cxx import wire
from cceinterp._cxx.errors import error_at, refusal
from cceinterp._cxx.instrument import ir, syntax, threads
from cceinterp._cxx.instrument.debug_info import DebugInfo, Position
from cceinterp._cxx.instrument.ir import IrVariable
from cceinterp._machine.device import GlobalMemory
from cceinterp._memory.dtypes import Array, uint8
from cceinterp._memory.gm import GlobalArray
from cceinterp._memory.host_arrays import HostArray

_GM, _UB = wire.SPACES.index("gm"), wire.SPACES.index("ubuf")
_ALIGNMENTS = {"ca": 512, "cb": 512, "cc": 1024, "bt": 64, "fbuf": 128}  # enough for any instruction; else 32
_SPACING = 1 << 28


class Variable(NamedTuple):
    symbol: str
    name: str
    address: int
    writeable: bool
    initial: str = ""  # its bytes, in hexadecimal


class Placement:
    """Gives an address to each variable in device memory. `reached` has the symbols that each kernel needs."""

    def __init__(self, unit: ir.Unit, debug: DebugInfo, reached: Sequence[Sequence[str]], core: str) -> None:
        self._unit = unit
        self.in_gm: list[Variable] = []
        self.addresses: dict[str, str] = {}  # the constant that replaces each symbol
        self.placed: list[dict[str, int]] = [{} for _ in reached]  # the bytes of each buffer that a kernel's take
        needs = list(map(set, reached))
        first = (14 if core == "cube" else 15) << 40  # the two builds of a mix kernel may have different ones
        needed, is_simt = set().union(*needs), unit.marked(threads.KERNEL_MARK)
        for symbol in sorted(filter(needed.__contains__, unit.texts), key=lambda symbol: _has_no_length(unit[symbol])):
            if not isinstance(variable := unit[symbol], IrVariable):
                continue
            space, window = variable.space, 0
            if "cce.ubuf" in unit.annotations.get(symbol, ()) or (is_simt and _has_no_length(variable)):
                variable, window = replace(variable, space=_UB), wire.UB_WINDOW
            if not variable.space:
                continue
            where = debug.variable(variable.debug)
            if variable.space != _UB or not _has_no_length(variable):
                _check(symbol, variable, where)
            if variable.space == _GM:
                address = first + len(self.in_gm) * _SPACING
                name = where.function if where else symbol[1:]
                self.in_gm += [Variable(symbol, name, address, variable.kind == "global")]
            else:
                buffer = wire.SPACES[variable.space]
                users = [placed for placed, need in zip(self.placed, needs, strict=True) if symbol in need]
                address = max(placed.get(buffer, 0) for placed in users)
                address += -address % max(_ALIGNMENTS.get(buffer, 32), variable.alignment)
                for placed in users:
                    placed[buffer] = address + unit.size_of(variable.type)
            self.addresses[symbol] = f"inttoptr (i64 {window + address} to ptr addrspace({space}))"

    def tables(self, symbols: Sequence[str]) -> str:
        """The IR that lists the first values of those in GM, and the other variables, which each block gets afresh."""
        lines, in_gm = [], []
        for n, variable in enumerate(cast(IrVariable, self._unit[variable.symbol]) for variable in self.in_gm):
            value = syntax.substitute(variable.value, self.addresses)
            lines += [f"@cce.first{n} = private constant {variable.type} {value}"]
            in_gm += [(f"@cce.first{n}", variable.type)]
        mutable = self._unit.mutable(symbols).items()
        state = [(symbol, v.type) for symbol, v in mutable if symbol not in self.addresses and not v.thread_local]
        return "\n".join([*lines, _table("@__cce_variables", in_gm), _table("@__cce_state", state), ""])


def _has_no_length(variable: object) -> bool:
    """`extern __ubuf__ T name[]` is the UB that the other variables leave."""
    if not isinstance(variable, IrVariable) or variable.value:
        return False
    return variable.type.lstrip("[ ").startswith("0 x")


def _check(symbol: str, variable: IrVariable, where: Position | None) -> None:
    name = where.function if where else symbol[1:]
    if not variable.value:
        message, hint = f"{name} is in device memory, but is defined in another file", "define it in this source"
    elif variable.space != _GM and variable.value not in ("zeroinitializer", "undef", "0", "0.000000e+00", "null"):
        message, hint = f"{name} is in an on-chip buffer, so it cannot have a first value", "store it in the kernel"
    else:
        return
    raise error_at(where.file, where.line, 0, message, hint) if where else refusal(message, hint)


def _table(name: str, variables: Sequence[tuple[str, str]]) -> str:
    size = "ptrtoint (ptr getelementptr ({}, ptr null, i32 1) to i64)"
    rows = [*(f"ptr {symbol}, i64 {size.format(kind)}" for symbol, kind in variables), "ptr null, i64 0"]
    return f"{name} = constant [{len(rows)} x {{ ptr, i64 }}] [{', '.join(f'{{ ptr, i64 }} {{ {r} }}' for r in rows)}]"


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
