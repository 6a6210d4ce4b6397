"""The value of an attribute, as the bytes that gert::RuntimeAttrs points to."""

from __future__ import annotations

import struct
from itertools import accumulate
from numbers import Integral, Real
from typing import Any

import numpy as np

from cceinterp._diagnostics.finding import Fault, brief
from cceinterp._operators.definition import AttributeDefinition

_EMPTY = {"bool": False, "int": 0, "float": 0.0, "string": ""}


def packed(attribute: AttributeDefinition, value: Any, operator: str) -> bytes:
    """None stands for its default."""
    value = attribute.default if value is None else value
    if value is None and attribute.required:
        message = f"{operator} needs its attribute {attribute.name}"
        raise Fault("operand", message, f"pass it by name, as {attribute.name}=...", operand=attribute.name)
    try:
        return _packed(attribute.type, _EMPTY.get(attribute.type, ()) if value is None else value)
    except (TypeError, ValueError, OverflowError, struct.error):
        wanted = attribute.type.replace("list_", "list of ")
        message = f"the attribute {attribute.name} of {operator} has the type {wanted}, but is given {brief(value)}"
        raise Fault("operand", message, "pass a value of that type that fits", operand=attribute.name) from None


def _packed(kind: str, value: Any) -> bytes:
    value = value.tolist() if hasattr(value, "tolist") else value
    if kind.startswith("list_") and isinstance(value, list | tuple | range):
        items = [_packed(kind.removeprefix("list_"), item) for item in value]
        starts = accumulate(map(len, items[:-1]), initial=8 + 8 * len(items)) if "list_list" in kind else ()
        return struct.pack("=Q", len(items)) + b"".join([struct.pack("=Q", start) for start in starts] + items)
    if kind == "string" and isinstance(value, str):
        return value.encode() + b"\0"
    if kind == "float" and isinstance(value, Real):
        with np.errstate(over="ignore"):
            return np.float32(float(value)).tobytes()
    if isinstance(value, Integral) and (kind == "int" or (kind == "bool" and value in (0, 1))):
        return struct.pack("=q" if kind == "int" else "=?", value)
    raise TypeError
