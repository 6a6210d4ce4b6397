"""Turns a call into a Plan, doing only the work that is new in it.

A call seen before has its plan at once. One of a known shape at other on-chip addresses gets that shape's plan, moved.
One with other counts is decoded by what differs, and its semantics run again. Wherever a short cut meets anything
wrong, the call is planned from scratch, so that every refusal comes from one place.
"""

from __future__ import annotations

from collections.abc import Callable, Mapping
from functools import cache
from importlib import import_module
from inspect import CO_VARKEYWORDS
from typing import Any, NamedTuple

from cceinterp._decode.op import Op
from cceinterp._decode.operands import Decoder
from cceinterp._decode.overloads import overloads_of
from cceinterp._decode.plan_keys import KeyFunctions
from cceinterp._diagnostics.finding import Fault
from cceinterp._machine.effect import Effect
from cceinterp._machine.scalar_access import scalar_plan
from cceinterp._machine.state import Action, Core, Plan
from cceinterp._memory.region import PINNED
from cceinterp._spec.model import Intrinsic, Target
from cceinterp._spec.pipes import PIPES

_PLAN_BYTES = 2000  # roughly, without its arrays
_TABLE_BYTES = 16 << 20
_LAYOUTS_KEPT = 4  # plans of one shape, which differ in how their operands overlap
_NOTHING = Action()


class Movable(NamedTuple):
    """A plan, with the position, address and alignment of each on-chip pointer that it was made for."""

    plan: Plan
    effect: Effect
    pointers: list[tuple[int, int, int]]

    def at(self, args: tuple[Any, ...]) -> Plan | None:
        distances = {}
        for slot, address, align in self.pointers:
            distances[slot] = distance = args[slot].address - address
            if distance if align == PINNED else distance % align:
                return None
        if (effect := self.effect.moved(distances, args)) is None:
            return None
        old = self.plan
        return Plan(old.name, old.pipe, effect, old.intrinsic, old.form, old.operands, old.registers, old.aligned)


class PlanTable:
    """The plans of one intrinsic on one kind of core, for the length of a launch."""

    def __init__(self, target: Target, kind: str, name: str) -> None:
        self._overloads = overloads_of(target, kind, name)
        self.intrinsic = target.intrinsics.get(name)
        self.refused = 0 if self.intrinsic and self.intrinsic.returns else None  # what a refused call returns
        self.keys = self._overloads.keys
        self.plans: dict[object, Plan] = {}
        self._shapes: dict[object, list[Movable]] = {}
        self._bytes = 0

    def plan(
        self, args: tuple[Any, ...], named: Mapping[str, Any], registers: Mapping[str, Any]
    ) -> tuple[Plan, tuple[Any, ...]]:
        """The plan for a call that `plans` may not hold, and its arguments in C order."""
        overloads = self._overloads
        if not named and (plan := self._short_cut(args, registers)):
            return plan, args
        args, forms, reusable = overloads.in_c_order(args, named)
        if named and reusable and (plan := self._short_cut(args, registers, look_up=True)):
            return plan, args
        decoded, by_types = overloads.decode(forms, args)
        template = decoded.again(args) if reusable and by_types and decoded.reusable else None
        plan = self._build(template or decoded, registers)
        if reusable:
            keys = self._keep(plan, template or decoded, args, registers)
            if template:
                overloads.decoders[keys.types(args, registers)] = decoded
        return plan, args

    def _short_cut(self, args: tuple[Any, ...], registers: Mapping[str, Any], look_up: bool = False) -> Plan | None:
        try:
            keys = self.keys[len(args)]
            if look_up and (plan := self.plans.get(keys.exact(args, registers))):
                return plan
            decoder = self._overloads.decoders.get(keys.types(args, registers))
            shapes = self._shapes and self._shapes.get(keys.shape(args, registers))
        except Exception:  # arguments that cannot be a key
            return None
        for movable in shapes or ():
            if (plan := movable.at(args)) is not None:
                self._make_room(_PLAN_BYTES)
                self.plans[keys.exact(args, registers)] = plan
                return plan
        if decoder is None:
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
            action = action if action.writes or intrinsic.returns else _NOTHING
        pipe = pipe if action.pipe is None else action.pipe
        aligned = () if action is _NOTHING else decoded.aligned
        return Plan(intrinsic.name, pipe, action, intrinsic, decoded.form, operands, op.captured, aligned, faults)

    def _keep(self, plan: Plan, decoded: Decoder, args: tuple[Any, ...], registers: Mapping[str, Any]) -> KeyFunctions:
        keys, action = self.keys.get(len(args)), plan.action
        if keys is None or not plan.registers.keys() <= {*keys.registers}:
            keys = self._overloads.keys_for(len(args), plan.registers)
        self._make_room(_PLAN_BYTES + action.weight)
        self.plans[keys.exact(args, registers)] = plan
        if decoded.needs and isinstance(action, Effect) and action.gate is None and not plan.warnings:
            if all(hasattr(args[slot], "address") for slot in decoded.needs):
                pointers = [(slot, args[slot].address, align) for slot, align in decoded.needs.items()]
                shapes = self._shapes.setdefault(keys.shape(args, registers), [])
                shapes[_LAYOUTS_KEPT - 1 :] = [Movable(plan, action, pointers)]
        return keys

    def _make_room(self, size: int) -> None:
        self._bytes += size
        if self._bytes > _TABLE_BYTES:
            self.plans.clear()
            self._shapes.clear()
            self._bytes = size


def _pointer_type(args: tuple[Any, ...], registers: Mapping[str, Any]) -> object:
    return args[0].space, args[0].dtype


class _ScalarTable(PlanTable):
    """The plans of `pointer[i]` ("load") or `pointer[i] = value` ("store"), which bind every address at issue."""

    def __init__(self, target: Target, kind: str, name: str) -> None:
        super().__init__(target, kind, name)
        self.refused = 0
        self.keys = dict.fromkeys((1, 2), KeyFunctions(_pointer_type, _pointer_type, _pointer_type, ()))

    def plan(
        self, args: tuple[Any, ...], named: Mapping[str, Any], registers: Mapping[str, Any]
    ) -> tuple[Plan, tuple[Any, ...]]:
        known, key = self._overloads, (args[0].space, args[0].dtype)
        self.plans[key] = scalar_plan(known.target, known.kind, *key, known.name)
        return self.plans[key], args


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
