"""Checks the arguments of a launch against a kernel's C++ parameters, and packs them."""

from __future__ import annotations

import inspect
import keyword
import struct
from collections.abc import Sequence
from typing import Any

import numpy as np

from cceinterp._cxx import wire
from cceinterp._cxx.instrument.debug_info import Parameter
from cceinterp._cxx.instrument.entries import slot_size
from cceinterp._diagnostics.finding import Fault, brief, plural
from cceinterp._memory.dtypes import DTYPES, as_integer, as_number
from cceinterp._memory.pointer import Pointer

_UNTYPED = ("void", "uint8", "int8")  # a pointer to one of these takes any array
_AS_BITS = {"bfloat16": ("uint16",), **dict.fromkeys(wire.NARROW_TYPES.values(), _UNTYPED)}


def python_signature(parameters: Sequence[Parameter]) -> inspect.Signature:
    names: list[str] = []
    for parameter in parameters:
        name = parameter.name if parameter.name.isidentifier() else "argument"
        while keyword.iskeyword(name) or name in names:
            name += "_"
        names.append(name)
    return inspect.Signature([inspect.Parameter(name, inspect.Parameter.POSITIONAL_OR_KEYWORD) for name in names])


def pack(kernel: str, parameters: Sequence[Parameter], values: Sequence[Any]) -> bytes:
    slots = []
    for position, (parameter, value) in enumerate(zip(parameters, values, strict=True)):
        try:
            slots += [_bytes(parameter, value, position).ljust(slot_size(parameter), b"\0")]
        except Fault as fault:
            message = f"{parameter.name} of {kernel} {fault.message}"
            raise Fault(fault.code, message, fault.hint, operand=parameter.name) from None
    return b"".join(slots)


def as_declared(parameters: Sequence[Parameter], values: Sequence[Any]) -> dict[str, Any]:
    """The arguments by name, with each pointer in its parameter's type."""
    named = {}
    for parameter, value in zip(parameters, values, strict=True):
        typed = parameter.kind == "pointer" and isinstance(value, Pointer) and parameter.type in DTYPES
        named[parameter.name] = value.cast(DTYPES[parameter.type]) if typed and parameter.type != "void" else value
    return named


def _shown(value: Any) -> str:
    return f"an array of {value.dtype}" if isinstance(value, Pointer) else brief(value)


def _bytes(parameter: Parameter, value: Any, position: int) -> bytes:
    if parameter.kind == "pointer":
        return struct.pack("=Q", _pointer(parameter, value, position))
    if parameter.kind in ("struct", "empty"):
        return _struct(parameter, value)
    if parameter.kind == "other":
        hint = "a kernel can take pointers to GM, numbers and structs"
        raise Fault("unsupported", f"is a {parameter.type}, which a launch cannot pass", hint)
    if "int" in parameter.type:
        return _integer(parameter, value)
    try:
        number = as_number(value)
    except Fault as fault:
        raise Fault("operand", f"is a {parameter.type}, but is given {_shown(value)}", fault.hint) from None
    if parameter.type == "float64":
        return struct.pack("=d", number if abs(number) < 1e308 or isinstance(number, float) else np.inf)
    return DTYPES[parameter.type].to_storage(value).tobytes()


def _pointer(parameter: Parameter, value: Any, position: int) -> int:
    if value is None:
        return 0
    if not isinstance(value, Pointer):
        raise Fault("operand", f"is a pointer, but is given {brief(value)}", "pass a NumPy array, or None for null")
    given, wanted = value.dtype.name, parameter.type
    if wanted not in (*_UNTYPED, given) and given not in _AS_BITS.get(wanted, ()):
        hint = "convert the array with .astype(...), or use .view(...) if its bytes are right"
        raise Fault("dtype", f"points to {wanted}, but is given {_shown(value)}", hint)
    return value.address | (position + 1) << wire.ADDRESS_BITS


def _integer(parameter: Parameter, value: Any) -> bytes:
    kind = "bool" if parameter.kind == "bool" else parameter.type
    if (number := as_integer(value)) is None:
        hint = "pass ci.address(array) for an array's address" if isinstance(value, Pointer) else "pass an int"
        raise Fault("operand", f"has the type {kind}, but is given {_shown(value)}", hint)
    low, high = (0, 1) if kind == "bool" else (np.iinfo(kind).min, np.iinfo(kind).max)
    if not low <= number <= high:
        raise Fault("operand", f"is {brief(number)}, which does not fit its type {kind}", f"pass {low} to {high}")
    return np.array(number, parameter.type).tobytes()


def _struct(parameter: Parameter, value: Any) -> bytes:
    hint = "pass a NumPy record of the same layout (make its dtype with align=True), or bytes"
    if isinstance(value, Pointer) and value._array is not None:
        value = value._array.data.tobytes()
    if not isinstance(value, np.void | bytes | bytearray):
        raise Fault("operand", f"is a {parameter.type}, but is given {brief(value)}", hint)
    data = value.tobytes() if isinstance(value, np.void) else bytes(value)
    if len(data) != parameter.size and parameter.kind != "empty":
        problem = f"is a {parameter.type} of {plural(parameter.size, 'byte')}, but is given {len(data):,}"
        raise Fault("operand", problem, hint)
    return data[: parameter.size]
