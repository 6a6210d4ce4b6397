"""One place in a vector function's source, decoded by the overloads of isa/.

A front end sends a function as Steps: a call, and a word for each of its operands but the tags. For a register that is
the number of its value, and above bit 32 that of its variable; a written operand has the value that it replaces. Value
0 is unset, and step i makes the values 2 i + 1 and 2 i + 2. An address register has its offset in bytes, and above bit
32 its innermost stride. A pointer is its address, and a number its bits.
"""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from cceinterp._decode.forms import Form, signature
from cceinterp._decode.operands import takes_dtype
from cceinterp._decode.overloads import available
from cceinterp._decode.values import operand_fault, range_hint
from cceinterp._diagnostics.finding import Fault, listing
from cceinterp._diagnostics.sources import Stack
from cceinterp._machine.functions.variables import ArgumentKind
from cceinterp._memory.dtypes import DTYPES, DType
from cceinterp._spec.enums import enumerator_name
from cceinterp._spec.model import REGISTER_TYPES, Intrinsic, Operand, Target

VALUE = 0xFFFFFFFF  # the part of a register's word that numbers its value
MOST_STEPS = 1 << 19
RESULT = Operand("result", "dst", "predicate", role="out")  # leads the operands of a call that returns a predicate
_NOUNS = {
    **{"vector": "a data register", "predicate": "a predicate", "align": "an alignment register"},
    **{"address": "an address register", "pointer": "a pointer", "number": "a number"},
}


@dataclass(frozen=True, eq=False)
class RegisterCall:
    name: str
    stack: Stack
    intrinsic: Intrinsic | None  # None for a scalar "load" or "store"
    operands: tuple[Operand, ...]  # one for each word
    dtypes: Mapping[str, DType]  # by key: of a data register, of a pointer's elements, and of a number's bits
    tags: Mapping[str, int]

    def position(self, key: str) -> int:
        return next(n for n, operand in enumerate(self.operands) if operand.key == key)

    def number_type(self, operand: Operand) -> DType:
        return _number_type(operand, self.dtypes)


Step = tuple[RegisterCall, Sequence[int]]


def _number_type(operand: Operand, dtypes: Mapping[str, DType]) -> DType:
    if operand.like:
        return dtypes[operand.like]
    integer = {"i": "int", "u": "uint"}.get(operand.type[0], "") + operand.type[1:]
    return DTYPES.get(operand.type) or DTYPES.get(integer) or DTYPES["uint8"]


def _kind(operand: Operand) -> str:
    return operand.enum or (operand.type if operand.type in (*REGISTER_TYPES, "pointer") else "number")


def _matched(form: Form, given: Sequence[ArgumentKind]) -> list[Operand]:
    """The operands that take the arguments, for as long as some do. Optional tags may come in any order."""
    left, found = list(form), []
    for argument in given:
        required = next((n for n, operand in enumerate(left) if not operand.optional), len(left))
        taker = next((n for n, operand in enumerate(left[: required + 1]) if _kind(operand) == argument.kind), None)
        if taker is None:
            break
        found.append(left.pop(taker))
    return found


def _overload(intrinsic: Intrinsic, given: Sequence[ArgumentKind]) -> list[Operand]:
    matches = [(_matched(form, given), form) for form in intrinsic.forms]
    for found, form in matches:
        if len(found) == len(given) and all(operand.optional or operand in found for operand in form):
            return found
    found, form = max(matches, key=lambda match: len(match[0]))
    hint = f"call it as {signature(intrinsic, form)}"
    wanted = next((operand for operand in form if operand not in found), None)
    if wanted is None or len(found) == len(given):
        problem = f"lacks {wanted.name}" if wanted else f"takes {len(form)} arguments, not {len(given)}"
        raise Fault("operand", f"{intrinsic.name} {problem}", hint)
    kinds = given[len(found)].kind, _kind(wanted)
    is_, wants = (_NOUNS.get(kind) or (f"a {kind} tag" if kind.isidentifier() else kind) for kind in kinds)
    raise operand_fault(intrinsic, "operand", wanted, f"is {is_}, not {wants}", hint)


def decode(target: Target, kind: str, name: str, given: Sequence[ArgumentKind], stack: Stack) -> RegisterCall:
    intrinsic = available(target, kind, name, in_function=True)
    pairs = list(zip(_overload(intrinsic, given), given, strict=True))
    dtypes = {operand.key: argument.dtype for operand, argument in pairs if argument.dtype}
    for operand, argument in pairs:
        if operand.enum and argument.value not in (operand.values or ()):
            problem = f"is {enumerator_name(operand.enum, argument.value)}, which it does not take"
            raise operand_fault(intrinsic, "operand", operand, problem, range_hint(operand, argument.value))
        if operand.type == "pointer" and argument.value != "ubuf":
            hint = "registers reach only UB: copy the data there first"
            raise operand_fault(intrinsic, "address-space", operand, "does not point into UB", hint)
        if operand.dtype and argument.dtype and not takes_dtype(operand.dtype, argument.dtype):
            problem = f"holds {argument.dtype}, not {listing(operand.dtype.split('|'), 'or')}"
            raise operand_fault(intrinsic, "dtype", operand, problem, "cast it, if only its type is wrong")
        if argument.kind == "number" and argument.dtype is None:
            dtypes[operand.key] = _number_type(operand, dtypes)
    _check_dtypes(intrinsic, dtypes)
    operands = [RESULT] * (intrinsic.returns == "predicate") + [operand for operand, _ in pairs if not operand.enum]
    tags = {operand.key: int(argument.value) for operand, argument in pairs if operand.enum}
    return RegisterCall(name, stack, intrinsic, tuple(operands), dtypes, tags)


def _check_dtypes(intrinsic: Intrinsic, dtypes: Mapping[str, DType]) -> None:
    def fits(row: tuple[str, ...]) -> bool:
        typed = zip(row, intrinsic.typed, strict=True)
        return all(takes_dtype(token, dtypes[key]) for token, key in typed if key in dtypes)

    if intrinsic.dtypes and not any(map(fits, intrinsic.dtypes)):
        given = ", ".join(f"{intrinsic.operands[key].name}: {dtypes[key]}" for key in intrinsic.typed if key in dtypes)
        hint = f"`cceinterp isa {intrinsic.name}` lists its types; convert with vcvt, or cast if only a type is wrong"
        raise Fault("dtype", f"{intrinsic.name} has no overload for {given}", hint)


def scalar_call(name: str, dtype: DType, stack: Stack) -> RegisterCall:
    """A "load" or a "store" through a UB pointer by the function's own scalar unit."""
    operands = [Operand("the pointer", "base", "pointer"), Operand("value", "value", "scalar", like="base")]
    return RegisterCall(
        name, stack, None, tuple(operands[: 1 + (name == "store")]), {"base": dtype, "value": dtype}, {}
    )


def too_long() -> Fault:
    message = f"this vector function has run {MOST_STEPS:,} instructions, which is the limit"
    return Fault("limit", message, "check the bounds of its loops, or split it into several functions")
