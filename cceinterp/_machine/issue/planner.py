"""Turns a call into a Plan bound to a core's buffers, doing only the work that is new in it.

The scalar unit keeps the calls that it has seen. One of a known shape, at other on-chip addresses or with another count
in the mask, is only bound again (shapes.py). One with other counts or strides is decoded by what differs, and its
semantics run again. Wherever a short cut meets anything wrong, the call is planned from scratch, so that every refusal
comes from one place.
"""

from __future__ import annotations

from collections.abc import Callable, Mapping
from functools import cache
from importlib import import_module
from inspect import CO_VARKEYWORDS
from typing import Any

from cceinterp._decode.op import Op
from cceinterp._decode.operands import Decoder
from cceinterp._decode.overloads import overloads_of
from cceinterp._decode.plan_keys import KeyFunctions
from cceinterp._diagnostics.finding import Fault
from cceinterp._machine.effect import Effect, LateValue
from cceinterp._machine.issue.shapes import Bound, Shape, count_of
from cceinterp._machine.scalar_access import scalar_plan
from cceinterp._machine.state import Action, Core, Instruction, Plan
from cceinterp._memory.pointer import Pointer
from cceinterp._spec.model import Intrinsic, Target
from cceinterp._spec.pipes import PIPES

_PLAN_BYTES = 2000  # roughly, without its arrays
_TABLE_BYTES = 16 << 20
_CALLS_KEPT = 2048  # the most calls that one core's buffers remember
_LAYOUTS_KEPT = 4  # plans of one shape, which differ in how their operands overlap
_NOTHING = Action()


class _Idle(Action):
    """Touches no element, but still has to be given a scalar that it can use."""

    def __init__(self, scalar: LateValue) -> None:
        self._scalar = scalar

    def issue(self, instruction: Instruction) -> None:
        self._scalar.of(instruction.args)


class PlanTable:
    """The plans of one intrinsic on one kind of core, for the length of a launch."""

    def __init__(self, target: Target, kind: str, name: str) -> None:
        self._overloads = overloads_of(target, kind, name)
        self.intrinsic = target.intrinsics.get(name)
        self.refused = 0 if self.intrinsic and self.intrinsic.returns else None  # what a refused call returns
        self.keys = self._overloads.keys
        self._plans: dict[object, Plan] = {}
        self._shapes: dict[object, dict[int | None, list[Shape]]] = {}  # then by count, unless they take any
        self._bytes = 0

    def bind(self, args: tuple[Any, ...], key: object, core: Core) -> Bound:
        """For a call with its arguments in C order. `key` is its exact one, or None if it could not be made."""
        registers, bank, bound = core.registers, core.bank, None
        plan = self._plans.get(key)
        if plan is None and key is not None and self._shapes:
            by_count, count = self._shapes.get(self.keys[len(args)].shape(args, registers), {}), count_of(registers)
            for shape in (*by_count.get(None, ()), *by_count.get(count, ())) if count else by_count.get(count, ()):
                if bound := shape.bind(args, bank, count):
                    break
        if bound is None:
            if plan is None:
                plan = (key is not None and self._decoded_again(args, registers)) or self.plan(args, {}, registers)[0]
            bound = plan, plan.action.bind(bank)
            if key not in self._plans:  # it may not be kept, or it has read a register that this key lacks
                return bound
        if len(bank.calls) > _CALLS_KEPT:
            bank.calls.clear()
        bank.calls[key] = bound
        return bound

    def in_c_order(self, args: tuple[Any, ...], named: Mapping[str, Any]) -> tuple[Any, ...] | None:
        """The arguments of a call that names some, unless the names choose another overload than their number does."""
        args, _, reusable = self._overloads.in_c_order(args, named)
        return args if reusable else None

    def plan(
        self, args: tuple[Any, ...], named: Mapping[str, Any], registers: Mapping[str, Any]
    ) -> tuple[Plan, tuple[Any, ...]]:
        """The plan for a call, from scratch, and its arguments in C order."""
        overloads = self._overloads
        args, forms, reusable = overloads.in_c_order(args, named)
        decoded, by_types = overloads.decode(forms, args)
        template = decoded.again(args) if reusable and by_types and decoded.reusable else None
        plan = self._build(template or decoded, registers)
        if reusable:
            keys = self._keep(plan, template or decoded, args, registers)
            if template:
                overloads.decoders[keys.types(args, registers)] = decoded
        return plan, args

    def _decoded_again(self, args: tuple[Any, ...], registers: Mapping[str, Any]) -> Plan | None:
        if (decoder := self._overloads.decoders.get(self.keys[len(args)].types(args, registers))) is None:
            return None
        try:
            decoded = decoder.again(args)
            plan = self._build(decoded, registers)
        except Fault:
            return None
        self._keep(plan, decoded, args, registers)
        return plan

    def _build(self, decoded: Decoder, registers: Mapping[str, Any]) -> Plan:
        intrinsic, overloads = self.intrinsic, self._overloads
        assert intrinsic is not None
        op = Op(overloads.target, overloads.kind, intrinsic.name, registers)
        function, wanted, constants, pipe = _semantics(intrinsic)
        operands = decoded.operands
        given = operands if wanted is None else {key: operands[key] for key in wanted if key in operands}
        action = function(op, **given, **constants) or _NOTHING
        faults = decoded.warnings + op.warnings
        if isinstance(action, Effect):
            faults += action.faults
            if not (action.writes or intrinsic.returns):
                action = _NOTHING if action.scalar is None else _Idle(action.scalar)
        pipe = pipe if action.pipe is None else action.pipe
        aligned = () if action is _NOTHING else decoded.aligned
        return Plan(intrinsic.name, pipe, action, intrinsic, decoded.form, operands, op.captured, aligned, faults)

    def _keep(self, plan: Plan, decoded: Decoder, args: tuple[Any, ...], registers: Mapping[str, Any]) -> KeyFunctions:
        keys, action = self.keys.get(len(args)), plan.action
        if keys is None or not plan.registers.keys() <= {*keys.registers}:
            keys = self._overloads.keys_for(len(args), plan.registers)
        self._bytes += _PLAN_BYTES + action.weight
        if self._bytes > _TABLE_BYTES:
            self._plans, self._shapes, self._bytes = {}, {}, 0
        self._plans[keys.exact(args, registers)] = plan
        if decoded.needs and isinstance(action, Effect) and action.movable and not plan.warnings:
            if all(type(args[slot]) is Pointer for slot in decoded.needs):
                shape = Shape(
                    plan, action, args, decoded.needs, count_of(registers) if "mask0" in plan.registers else None
                )
                by_count = self._shapes.setdefault(keys.shape(args, registers), {})
                by_count.setdefault(None if shape.resizable else shape.count, [])[_LAYOUTS_KEPT - 1 :] = [shape]
        return keys


class _ScalarTable(PlanTable):
    """The plans of `pointer[i]` ("load") or `pointer[i] = value` ("store"), which bind every address at issue."""

    def __init__(self, target: Target, kind: str, name: str) -> None:
        super().__init__(target, kind, name)
        self.refused = 0

        def key(args: tuple[Any, ...], registers: Mapping[str, Any]) -> object:
            return name, args[0].space, args[0].dtype

        self.keys = dict.fromkeys((1, 2), KeyFunctions(key, key, key, ()))

    def bind(self, args: tuple[Any, ...], key: object, core: Core) -> Bound:
        if (plan := self._plans.get(key)) is None:
            known = self._overloads
            plan = self._plans[key] = scalar_plan(known.target, known.kind, args[0].space, args[0].dtype, known.name)
        core.bank.calls[key] = plan, ()
        return plan, ()


@cache
def _semantics(intrinsic: Intrinsic) -> tuple[Callable[..., Action | None], list[str] | None, dict[str, Any], int]:
    """Its function, the operands that this takes unless it takes all, its other arguments, and its pipe."""
    module, _, name = intrinsic.semantics.partition(":")
    function = getattr(import_module(f"cceinterp._semantics.{module}"), name)
    code, constants = function.__code__, intrinsic.constants
    names = code.co_varnames[1 : code.co_argcount + code.co_kwonlyargcount]
    takes_all = bool(code.co_flags & CO_VARKEYWORDS)
    known = {*intrinsic.operands, *_packed_fields(intrinsic)}
    wanted = [key for key in known if (takes_all or key in names) and key not in constants]
    return (
        function,
        None if takes_all and len(wanted) == len(known) else wanted,
        {key: value for key, value in constants.items() if takes_all or key in names},
        PIPES.index(intrinsic.pipe),
    )


def _packed_fields(intrinsic: Intrinsic) -> list[str]:
    layouts = (operand.layout for form in intrinsic.forms for operand in form if operand.layout)
    return [field.name for layout in layouts for field in layout.fields]


class Planner(dict[str, PlanTable]):
    """The PlanTables of one kind of core, by intrinsic name."""

    def __init__(self, target: Target, kind: str) -> None:
        super().__init__()
        self._target, self._kind = target, kind

    def __missing__(self, name: str) -> PlanTable:
        table = self[name] = (_ScalarTable if name in ("load", "store") else PlanTable)(self._target, self._kind, name)
        return table


def planner_for(core: Core) -> Planner:
    planners = core.launch.planners
    if core.kind not in planners:
        planners[core.kind] = Planner(core.launch.target, core.kind)
    return planners[core.kind]
