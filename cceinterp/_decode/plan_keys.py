"""The keys under which the work done for a call is kept. No key holds a GM address or the value of a scalar."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from math import copysign
from typing import Any, NamedTuple

from cceinterp._memory.pointer import Pointer
from cceinterp._spec.model import VALUE_TYPES, Operand

KeyFunction = Callable[[tuple[Any, ...], Mapping[str, Any]], object]
_UNLESS_COUNTING = "None if registers['mask_count_mode'] else registers['mask0']"


class KeyFunctions(NamedTuple):
    """Each takes the arguments and the core's registers, and may raise anything on arguments that no plan takes."""

    exact: KeyFunction  # all that a plan depends on
    shape: KeyFunction  # the same without on-chip addresses, and without the count of count mode
    types: KeyFunction  # only what chooses an overload
    registers: tuple[str, ...]


def key_functions(name: str, forms: Sequence[Sequence[Operand]], registers: tuple[str, ...]) -> KeyFunctions:
    """For overloads of one length. They are generated, since one runs on every call and a loop would triple its cost.

    Types are part of a key, and so is the sign of a zero, since 1 == 1.0 == PIPE_V and 0.0 == -0.0.
    """
    exact = [repr(" ".join((name, *registers))), *(f"registers[{register!r}]" for register in registers)]
    shape = [_UNLESS_COUNTING if part == "registers['mask0']" else part for part in exact]
    names, types = [], ["None"]
    for n, operands in enumerate(zip(*forms, strict=True)):
        names.append(arg := f"a{n}")
        kinds = {operand.type for operand in operands}
        if kinds == {"pointer"} and not any(operand.integer for operand in operands):
            exact.append(f"{arg}._key")
            shape += [f"{arg}.space", f"{arg}.dtype"]
            types += shape[-2:]
        elif not all(operand.late for operand in operands):
            parts = [f"{arg}._key if type({arg}) is Pointer else {arg}" if "pointer" in kinds else arg, f"type({arg})"]
            parts += [f"{arg} == 0 and copysign(1, {arg})"] if kinds & set(VALUE_TYPES) else []
            exact += parts
            shape += parts
            types.append(
                f"({arg}.space, {arg}.dtype) if type({arg}) is Pointer else " * ("pointer" in kinds) + parts[1]
            )

    def function(parts: list[str]) -> KeyFunction:
        scope: dict[str, Any] = {"Pointer": Pointer, "copysign": copysign}
        exec(f"def key(args, registers):\n [{', '.join(names)}] = args\n return {', '.join(parts)},", scope)
        return scope.pop("key")

    return KeyFunctions(function(exact), function(shape), function(types), registers)
