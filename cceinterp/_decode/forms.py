"""Which overloads of an intrinsic a call can mean, by the number and the names of its arguments."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from cceinterp._diagnostics.finding import Fault, listing, plural, suggestion
from cceinterp._spec.model import Intrinsic, Operand

Form = tuple[Operand, ...]


def signature(intrinsic: Intrinsic, form: Form) -> str:
    return f"{intrinsic.name}({', '.join(operand.spelt for operand in form)})"


def positional(intrinsic: Intrinsic, args: tuple[Any, ...], named: Mapping[str, Any]) -> tuple[tuple[Any, ...], Form]:
    """The arguments in C order, and the overload that their names chose."""
    for form in intrinsic.forms:
        rest = [operand.name if operand.name in named else operand.key for operand in form[len(args) :]]
        rest = [
            name for name, operand in zip(rest, form[len(args) :], strict=True) if name in named or not operand.optional
        ]
        if len(form) > len(args) and set(rest) == set(named):
            return (*args, *(named[name] for name in rest)), form
    known = {name for form in intrinsic.forms for operand in form for name in (operand.name, operand.key)}
    if unknown := sorted(named.keys() - known):
        message = f"{intrinsic.name} has no parameter {unknown[0]}.{suggestion(unknown[0], sorted(known))}"
    else:
        message = f"no overload of {intrinsic.name} takes {plural(len(args), 'argument')} and then {listing(named)}"
    raise Fault("operand", message, _overloads(intrinsic, len(args) + len(named)))


def _overloads(intrinsic: Intrinsic, count: int) -> str:
    nearest = min(intrinsic.forms, key=lambda form: abs(len(form) - count))
    others = f"; `cceinterp isa {intrinsic.name}` lists all overloads" if len(intrinsic.forms) > 1 else ""
    return f"call it as {signature(intrinsic, nearest)}{others}"


def forms_taking(intrinsic: Intrinsic, count: int) -> list[Form]:
    if forms := [form for form in intrinsic.forms if len(form) == count]:
        return forms
    counts = listing(sorted({len(form) for form in intrinsic.forms}), "or")
    raise Fault("operand", f"{intrinsic.name} takes {counts} arguments, not {count}", _overloads(intrinsic, count))
