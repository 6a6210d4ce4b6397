"""C's conversions of an intrinsic's arguments to the types of its parameters."""

from __future__ import annotations

import math
from collections.abc import Sequence
from functools import cache
from typing import Any, NamedTuple

import numpy as np

from cceinterp._cxx.wire import LOCAL
from cceinterp._diagnostics.finding import Fault
from cceinterp._machine.deferred import Deferred
from cceinterp._machine.effect import Effect
from cceinterp._machine.issue.planner import planner_for
from cceinterp._machine.state import Core, Plan
from cceinterp._memory.current import report
from cceinterp._memory.dtypes import void
from cceinterp._memory.pointer import Pointer
from cceinterp._spec.model import INTEGER_TYPES, Intrinsic, Operand, Target

Form = tuple[Operand, ...]
# A tensor that nothing has assigned has clang's pattern for an uninitialised local as its address. On the device that
# tends to be 0, and kernels in use depend on that.
_UNSET_ADDRESSES = range(0xAAAAAAAA, 0xAAAAAAAA + (1 << 20))
# Likewise an event id, of 8 or 32 bits. Any will do on the device, if no other flag has it.
_UNSET_EVENTS, _SPARE_EVENT = (0xAAAAAAAA, 0xFFFFFFAA), 7


class Narrowed(NamedTuple):
    """A count, a stride or an unset address or event id, whose value the conversion has changed."""

    position: int
    operand: Operand
    before: Any


@cache
def _forms(intrinsic: Intrinsic, count: int) -> list[Form]:
    return [form for form in intrinsic.forms if len(form) == count]


def _fits(operand: Operand, value: Any) -> bool:
    if operand.type == "pointer":
        return value.space in operand.spaces if type(value) is Pointer else operand.integer or value is None
    return type(value) is not Pointer and isinstance(value, list) == (operand.type in ("pointers", "integers"))


def _is_unset_event(operand: Operand, value: Any) -> bool:
    return operand.enum == "event_t" and isinstance(value, int) and value % 2**32 in _UNSET_EVENTS


def _converted(operand: Operand, value: Any) -> Any:
    if value is None and operand.type == "pointer":
        return Pointer(operand.spaces[0], void, 0)
    if operand.integer and "gm" in operand.spaces and type(value) is Pointer and value.space == LOCAL:
        return 0  # a hint to a cache about the stack or the code
    if type(value) is Pointer and value.space != "gm" and value.address in _UNSET_ADDRESSES:
        return Pointer(value.space, value.dtype, value.address - _UNSET_ADDRESSES.start)
    if _is_unset_event(operand, value):
        return _SPARE_EVENT
    limits = INTEGER_TYPES.get(operand.type)
    if limits is None or not isinstance(value, int | float | np.generic):
        return value
    low, high = limits
    if operand.type == "bool":
        return int(value != 0)
    if not isinstance(value, int):
        if not math.isfinite(number := float(value)):
            return value
        value = int(number)
    return value if low <= value <= high else (value - low) % (high - low + 1) + low


def _is_notable(operand: Operand, before: Any, after: Any) -> bool:
    return (
        type(before) is type(after) is Pointer
        or bool(operand.unit and after != before)
        or _is_unset_event(operand, before)
    )


def form_of(target: Target, name: str, given: Sequence[Any]) -> Form | None:
    """The overload that fits best."""
    intrinsic = target.intrinsics.get(name)
    if intrinsic is None or not (forms := _forms(intrinsic, len(given))):
        return None
    return forms[0] if len(forms) == 1 else max(forms, key=lambda form: sum(map(_fits, form, given)))


def convert(target: Target, name: str, given: Sequence[Any]) -> tuple[list[Any], list[Narrowed]]:
    """The arguments as the intrinsic receives them. What no overload takes is left for the machine to refuse."""
    if (form := form_of(target, name, given)) is None:
        return list(given), []
    values = list(map(_converted, form, given))
    changed = [n for n, value in enumerate(values) if value is not given[n] and _is_notable(form[n], given[n], value)]
    return values, [Narrowed(position, form[position], given[position]) for position in changed]


def warn(core: Core, name: str, values: Sequence[Any], narrowed: Sequence[Narrowed]) -> None:
    for position, operand, before in narrowed:
        if type(before) is Pointer:
            message = f"{operand.name} of {name} has an address that nothing has set, and is taken to start at 0"
            hint = "assign the tensor before this call; on the device its address is whatever the stack held"
            report(Fault("uninitialized", message, hint, operand=operand.name, severity="warning"), name)
        elif _is_unset_event(operand, before):
            message = f"{operand.name} of {name} is a variable that nothing has set, and is taken to be {_SPARE_EVENT}"
            hint = "give it an event id first; on the device it is whatever the stack held"
            report(Fault("uninitialized", message, hint, operand=operand.name, severity="warning"), name)
        elif decides_bytes(core, name, values, position):
            message = f"{operand.name} of {name} is {before}, which C converts to {values[position]}"
            low, high = operand.range or INTEGER_TYPES[operand.type]
            hint = f"keep {operand.name} a whole number from {low} to {high}, and split larger work over several calls"
            report(Fault("narrowing", message, hint, operand=operand.name, severity="warning"), name)


def touches_memory(core: Core, name: str, values: Sequence[Any]) -> bool:
    """Whether a call reads or writes anything, or is refused."""
    try:
        return isinstance(planner_for(core)[name].plan(tuple(values), {}, core.registers)[0].action, Effect | Deferred)
    except Fault:
        return True


def decides_bytes(core: Core, name: str, values: Sequence[Any], position: int) -> bool:
    """Whether the instruction would touch other bytes if this count or stride were one more or less."""
    table = planner_for(core)[name]

    def footprints(value: int) -> object:
        try:
            plan, _ = table.plan((*values[:position], value, *values[position + 1 :]), {}, core.registers)
        except Fault:
            return object()
        return _footprints(plan)

    return footprints(values[position]) != footprints(values[position] ^ 1)


def _footprints(plan: Plan) -> object:
    if isinstance(action := plan.action, Effect):
        return [(region.start, region.footprint) for region in (*action.reads, *action.writes)]
    return action  # one shared object where there is nothing to do
