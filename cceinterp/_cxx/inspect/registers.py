"""The register variables of a vector function. Each holds a word that native/functions.c describes."""

from __future__ import annotations

import re
from collections.abc import Callable
from typing import Any

from cceinterp._cxx import wire
from cceinterp._cxx.inspect.values import Opaque, StructValue
from cceinterp._history.register_lanes import FunctionRecord, RegisterLanes
from cceinterp._machine.functions.calls import VALUE
from cceinterp._memory.dtypes import DTYPES


def as_register(
    record: FunctionRecord | None, number: int, otherwise: Callable[[StructValue], Any], struct: StructValue
) -> Any:
    """`record` and `number` are those of the function that is being traced. The libraries' RegTensor is unwrapped."""
    if struct._class == "RegTensor" and "reg" in struct._layout:
        return held[0] if isinstance(held := struct.reg, list) and len(held) == 1 else held
    data = re.match(r"Register<(\d+)U?, \d+>$", struct._kind.get("name", ""))
    if not data and struct._class != "vector_bool":
        return otherwise(struct)
    if record is None:
        return Opaque("a register, outside its vector function")
    word = struct._reader.image.integer(struct._address)
    element = DTYPES[wire.TYPES[int(data[1])]] if data else None
    return RegisterLanes(record, word & VALUE if word >> 48 == number else 0, element)
