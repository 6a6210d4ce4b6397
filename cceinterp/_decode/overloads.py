"""What is known of one intrinsic on one kind of core, and lasts from launch to launch."""

from __future__ import annotations

from collections.abc import Collection, Mapping
from fnmatch import fnmatchcase
from functools import cache
from typing import Any

import numpy as np

from cceinterp._decode.forms import Form, forms_taking, positional
from cceinterp._decode.operands import Decoder
from cceinterp._decode.plan_keys import KeyFunctions, key_functions
from cceinterp._diagnostics.finding import Fault, listing
from cceinterp._memory.pointer import Pointer
from cceinterp._spec.loader import load_target, target_names
from cceinterp._spec.model import Intrinsic, Target

_IMMUTABLE = (int, float, Pointer, np.number, np.bool_)


class Overloads:
    def __init__(self, target: Target, kind: str, name: str) -> None:
        self.target, self.kind, self.name = target, kind, name
        self.keys: dict[int, KeyFunctions] = {}  # by argument count
        self.decoders: dict[object, Decoder] = {}  # by the types of the arguments: one that has taken such a call
        self._registers: tuple[str, ...] = ()  # all that its plans have read so far

    def in_c_order(self, args: tuple[Any, ...], named: Mapping[str, Any]) -> tuple[tuple[Any, ...], list[Form], bool]:
        """The arguments, the overloads that may take them, and whether their plan may be used again."""
        intrinsic = available(self.target, self.kind, self.name)
        if named:
            args, form = positional(intrinsic, args, named)
            forms = [form]
        else:
            forms = forms_taking(intrinsic, len(args))
        reusable = forms == forms_taking(intrinsic, len(args)) and all(isinstance(arg, _IMMUTABLE) for arg in args)
        return args, forms, reusable

    def decode(self, forms: list[Form], args: tuple[Any, ...]) -> tuple[Decoder, bool]:
        """By the first overload that fits; and whether the types of the arguments alone have chosen it."""
        faults: list[Fault] = []
        try:
            for form in forms:
                try:
                    decoder = Decoder(self.target, self.target.intrinsics[self.name], form, args)
                except Fault as fault:
                    faults.append(fault)
                else:
                    return decoder, all(fault.code in ("dtype", "address-space") for fault in faults)
            raise faults[0]
        finally:
            faults.clear()  # their tracebacks hold this frame

    def keys_for(self, count: int, registers: Collection[str]) -> KeyFunctions:
        """The keys for calls with `count` arguments, now that a plan has read these registers."""
        known = self._registers
        if any(name not in known for name in registers):
            self._registers = known = tuple(sorted({*known, *registers}))
        if (keys := self.keys.get(count)) is None or keys.registers != known:
            keys = self.keys[count] = key_functions(
                self.name, forms_taking(self.target.intrinsics[self.name], count), known
            )
        return keys


overloads_of = cache(Overloads)


def available(target: Target, kind: str, name: str, in_function: bool = False) -> Intrinsic:
    if (intrinsic := target.intrinsics.get(name)) is None:
        raise _missing(target, name)
    if intrinsic.core not in ("both", kind) and not target.coupled:
        hint = (
            f'launch it as @ci.kernel(core="{intrinsic.core}"); '
            f"in a mix kernel, put it under `if is_{intrinsic.core}():`"
        )
        raise Fault("wrong-core", f"{name} runs on the {intrinsic.core} core, not on the {kind} core", hint)
    if intrinsic.unsupported:
        hint = "this is a limit of cceinterp, not a fault in the kernel; leave the call out when you check it here"
        raise Fault("unsupported", f"{name} is not modelled: {intrinsic.unsupported}", hint)
    if intrinsic.in_function and not in_function:
        raise outside_function(name)
    return intrinsic


def outside_function(name: str) -> Fault:
    hint = "put it inside __VEC_SCOPE__, or in a __simd_vf__ function; on this target, vector code works on registers"
    return Fault("wrong-core", f"{name} belongs to a vector function, and none is open", hint)


def _missing(target: Target, name: str) -> Fault:
    having = [other for other in target_names() if name in load_target(other).intrinsics]
    if not having:
        return Fault("unsupported", f"{name} is no intrinsic that cceinterp knows", "`cceinterp isa` lists them")
    advice = next((text for pattern, text in target.instead.items() if fnmatchcase(name, pattern)), "")
    hint = f'launch the kernel with target="{having[0]}"'
    hint = f"on {target.name}, {advice}; or {hint}" if advice else hint
    return Fault("wrong-core", f"{target.name} has no {name}; it exists on {listing(having)}", hint)
