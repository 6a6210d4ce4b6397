"""The key under which the plan of a call is cached."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from math import copysign
from typing import Any

from cceinterp._memory.pointer import Pointer
from cceinterp._spec.model import VALUE_TYPES, Operand

KeyFunction = Callable[[tuple[Any, ...], Mapping[str, Any]], object]


def key_function(forms: Sequence[Sequence[Operand]], registers: Sequence[str]) -> KeyFunction:
    """For overloads of one length. It is generated, since it runs on every call and a loop would triple its cost.

    Types are part of a key, and so is the sign of a zero, since 1 == 1.0 == PIPE_V and 0.0 == -0.0. On arguments that
    no plan takes, the function or its key may raise anything.
    """
    names, parts = [], [repr(" ".join(registers)), *(f"registers[{name!r}]" for name in registers)]
    for n, operands in enumerate(zip(*forms, strict=True)):
        names.append(arg := f"a{n}")
        types = {operand.type for operand in operands}
        if types == {"pointer"} and not any(operand.integer for operand in operands):
            parts.append(f"{arg}._key")
        else:
            parts += [f"{arg}._key if type({arg}) is Pointer else {arg}" if "pointer" in types else arg, f"type({arg})"]
            parts += [f"{arg} == 0 and copysign(1, {arg})"] if types & set(VALUE_TYPES) else []
    scope: dict[str, Any] = {"Pointer": Pointer, "copysign": copysign}
    exec(f"def key(args, registers):\n [{', '.join(names)}] = args\n return {', '.join(parts)}", scope)
    return scope["key"]
