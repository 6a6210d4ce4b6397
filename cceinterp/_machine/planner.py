"""Turns a call into a Plan, and remembers the plans by their operands and the registers that they read."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from contextlib import suppress
from fnmatch import fnmatchcase
from functools import cache
from importlib import import_module
from inspect import CO_VARKEYWORDS
from threading import Lock
from typing import Any

import numpy as np

from cceinterp._decode.operands import Decoder, Form, forms_taking, positional
from cceinterp._decode.plan_keys import KeyFunction, key_function
from cceinterp._diagnostics.finding import Fault, listing
from cceinterp._machine.effect import Effect
from cceinterp._machine.instruction import Action, Plan
from cceinterp._machine.scalar_access import scalar_plan
from cceinterp._memory.dtypes import DType, uint8
from cceinterp._memory.pointer import Pointer
from cceinterp._memory.region import Place
from cceinterp._spec.loader import load_target, target_names
from cceinterp._spec.model import Intrinsic, Target
from cceinterp._spec.pipes import PIPES

_PLAN_BYTES = 3000  # roughly, without its arrays
_CACHE_BYTES = 128 << 20
_IMMUTABLE = (int, float, Pointer, np.number, np.bool_)
_NOTHING = Action()


class Op:
    """What semantics know besides their operands."""

    def __init__(self, target: Target, kind: str, name: str, registers: Mapping[str, Any]) -> None:
        self.target, self.kind, self.name = target, kind, name
        self._registers = registers
        self.captured: dict[str, Any] = {}
        self.warnings: list[Fault] = []

    def register_or_none(self, name: str) -> Any:
        value = self.captured[name] = self._registers[name]
        return value

    def register(self, name: str) -> Any:
        """A special register as it is at issue; `unset-register` if it has no value."""
        if (value := self.register_or_none(name)) is None:
            setter = self.target.registers[name].setter
            message = f"{self.name} depends on the {name} register, which this kernel has not set"
            raise Fault("unset-register", message, f"call {setter}(...) before it; see `cceinterp isa {setter}`")
        return value

    def fields(self, name: str) -> dict[str, int]:
        """A special register, decoded by its layout."""
        layout = self.target.registers[name].layout
        assert layout is not None
        return layout.decode(self.register(name))

    def place(self, space: str, address: int = 0, name: str = "", dtype: DType = uint8) -> Place:
        """An on-chip place that no pointer operand names: a `[state]` register, or an address from an integer."""
        buffer = self.target.buffers[space]
        return Place(name or buffer.label, dtype, buffer, address)

    def warn(self, code: str, message: str, hint: str) -> None:
        self.warnings.append(Fault(code, message, hint, severity="warning"))


class PlanTable:
    """The plans of one intrinsic on one kind of core."""

    def __init__(self, planner: Planner, name: str) -> None:
        self._planner, self._name = planner, name
        self.intrinsic = planner.target.intrinsics.get(name)
        self.refused = 0 if self.intrinsic and self.intrinsic.returns else None  # what a refused call returns
        self.plans: dict[object, Plan] = {}
        self.keys: dict[int, KeyFunction] = {}  # by argument count
        self._registers: list[str] = []  # all that its plans have read so far

    def plan(
        self, args: tuple[Any, ...], named: Mapping[str, Any], registers: Mapping[str, Any]
    ) -> tuple[Plan, tuple[Any, ...]]:
        """The plan for a call, and its arguments in C order."""
        intrinsic = self._planner.available(self._name)
        if named:
            args, form = positional(intrinsic, args, named)
            forms = [form]
        else:
            forms = forms_taking(intrinsic, len(args))
        count = len(args)
        cacheable = forms == forms_taking(intrinsic, count) and all(isinstance(arg, _IMMUTABLE) for arg in args)
        if named and cacheable:
            with suppress(KeyError, AttributeError):
                return self.plans[self.keys[count](args, registers)], args
        plan = self._build(intrinsic, forms, args, registers)
        if cacheable:
            with self._planner.lock:
                if not plan.registers.keys() <= set(self._registers):
                    self._registers = sorted({*self._registers, *plan.registers})
                    self.keys.clear()
                if count not in self.keys:
                    self.keys[count] = key_function(forms, self._registers)
                self._planner.make_room(_PLAN_BYTES + plan.action.weight)
                self.plans[self.keys[count](args, registers)] = plan
        return plan, args

    def _build(
        self, intrinsic: Intrinsic, forms: list[Form], args: tuple[Any, ...], registers: Mapping[str, Any]
    ) -> Plan:
        target = self._planner.target
        form, decoded = _first_that_fits(target, intrinsic, forms, args)
        op = Op(target, self._planner.kind, intrinsic.name, registers)
        function, wanted = _semantics(intrinsic.semantics)
        arguments = {**decoded.operands, **intrinsic.constants}
        action = function(op, **{key: arguments[key] for key in arguments if wanted is None or key in wanted})
        action = action or _NOTHING
        faults = [*decoded.warnings, *op.warnings]
        if isinstance(action, Effect):
            faults += action.faults
            action = action if action.writes else _NOTHING
        pipe = PIPES.index(intrinsic.pipe) if action.pipe is None else action.pipe
        aligned = () if action is _NOTHING else decoded.aligned
        return Plan(intrinsic.name, pipe, action, intrinsic, form, decoded.operands, op.captured, aligned, faults)


class _ScalarTable(PlanTable):
    """The plans of `pointer[i]` ("load") or `pointer[i] = value` ("store"), which bind every address at issue."""

    def __init__(self, planner: Planner, name: str) -> None:
        super().__init__(planner, name)
        self.refused = 0
        self.keys = dict.fromkeys((1, 2), lambda args, registers: (args[0].space, args[0].dtype))

    def plan(
        self, args: tuple[Any, ...], named: Mapping[str, Any], registers: Mapping[str, Any]
    ) -> tuple[Plan, tuple[Any, ...]]:
        key = args[0].space, args[0].dtype
        self.plans[key] = scalar_plan(self._planner.target, self._planner.kind, *key, self._name)
        return self.plans[key], args


def _first_that_fits(
    target: Target, intrinsic: Intrinsic, forms: list[Form], args: tuple[Any, ...]
) -> tuple[Form, Decoder]:
    faults = []
    for form in forms:
        try:
            return form, Decoder(target, intrinsic, form, args)
        except Fault as fault:
            faults.append(fault)
    raise faults[0]


@cache
def _semantics(path: str) -> tuple[Callable[..., Action | None], frozenset[str] | None]:
    """The function, and the names of its parameters unless it takes any."""
    module, _, name = path.partition(":")
    function = getattr(import_module(f"cceinterp._semantics.{module}"), name)
    code = function.__code__
    names = frozenset(code.co_varnames[1 : code.co_argcount + code.co_kwonlyargcount])
    return function, None if code.co_flags & CO_VARKEYWORDS else names


class Planner(dict[str, PlanTable]):
    """The PlanTables of one kind of core, by intrinsic name."""

    def __init__(self, target: Target, kind: str) -> None:
        super().__init__()
        self.target, self.kind = target, kind
        self.lock = Lock()
        self._bytes = 0

    def __missing__(self, name: str) -> PlanTable:
        table = self[name] = (_ScalarTable if name in ("load", "store") else PlanTable)(self, name)
        return table

    def make_room(self, size: int) -> None:
        self._bytes += size
        if self._bytes > _CACHE_BYTES:
            for table in list(self.values()):
                table.plans.clear()
            self._bytes = size

    def available(self, name: str) -> Intrinsic:
        target = self.target
        if (intrinsic := target.intrinsics.get(name)) is None:
            raise self._missing(name)
        if intrinsic.core not in ("both", self.kind) and not target.coupled:
            hint = (
                f'launch it as @ci.kernel(core="{intrinsic.core}"); '
                f"in a mix kernel, put it under `if is_{intrinsic.core}():`"
            )
            raise Fault("wrong-core", f"{name} runs on the {intrinsic.core} core, not on the {self.kind} core", hint)
        if intrinsic.unsupported:
            hint = "this is a limit of cceinterp, not a fault in the kernel; leave the call out when you check it here"
            raise Fault("unsupported", f"{name} is not modelled: {intrinsic.unsupported}", hint)
        return intrinsic

    def _missing(self, name: str) -> Fault:
        target = self.target
        having = [other for other in target_names() if name in load_target(other).intrinsics]
        if not having:
            return Fault("unsupported", f"{name} is no intrinsic that cceinterp knows", "`cceinterp isa` lists them")
        advice = next((text for pattern, text in target.instead.items() if fnmatchcase(name, pattern)), "")
        hint = f'launch the kernel with target="{having[0]}"'
        hint = f"on {target.name}, {advice}; or {hint}" if advice else hint
        return Fault("wrong-core", f"{target.name} has no {name}; it exists on {listing(having)}", hint)


@cache
def planner_for(target: Target, kind: str) -> Planner:
    return Planner(target, kind)
