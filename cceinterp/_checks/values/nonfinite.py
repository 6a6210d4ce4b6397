"""Follows the infinities and NaNs that a kernel's arithmetic makes, and reports those that reach GM.

It proves that every such value in GM came from the host or from a constant. It misses one that saturation, a maximum or
a conversion to an integer turns into a finite number on the way. Nothing is done until NumPy raises one of its flags.
"""

from __future__ import annotations

import sys
from collections.abc import Sequence
from contextlib import AbstractContextManager
from typing import Any, NamedTuple

import numpy as np

from cceinterp._checks.values import float_tags, nonfinite_causes, nonfinite_registers
from cceinterp._checks.values.float_tags import numbers
from cceinterp._checks.values.nonfinite_causes import Cause
from cceinterp._checks.values.shadow import OnChipShadow, extent_text, per_element
from cceinterp._diagnostics.finding import Diagnostic, plural
from cceinterp._diagnostics.sites import Site
from cceinterp._diagnostics.sources import Stack, identity, is_ours
from cceinterp._machine.flows import Tag, WithValues, lanes
from cceinterp._machine.functions.calls import RegisterCall
from cceinterp._machine.functions.footprints import FunctionEffect, step_of
from cceinterp._machine.state import Core, Instruction, Launch, site
from cceinterp._machine.watcher import Watcher
from cceinterp._memory.buffers import Access, Memory, OnChipMemory
from cceinterp._memory.current import CURRENT
from cceinterp._memory.dtypes import Array
from cceinterp._semantics import floats
from cceinterp._spec.pipes import S


class _Origin(NamedTuple):
    stack: Stack
    site: Site
    cause: Cause


class NonFinite(Watcher):
    def __init__(self, launch: Launch) -> None:
        self._launch = launch
        self.made: dict[int, Cause] = {}  # by the number of the instruction, while the launch is stepping
        self._origins: list[_Origin] = []
        self._tags: dict[object, int] = {}  # the tag of each origin, by its stack and cause
        self._shadows: dict[Memory, OnChipShadow] = {}
        self._in_scalar_unit: dict[Core, int] = {}  # the tag of the latest such value that each has made or loaded
        self._entering: list[Array] | None = None  # the tags of the reads of the vector function that is running

    def listening(self) -> AbstractContextManager[Any]:
        """NumPy's state for the length of the launch."""
        if not self._launch.options.checks:
            return np.errstate(all="ignore")
        return np.errstate(all="call", under="ignore", call=self._flag_raised)

    def _flag_raised(self, flag: str, _: int) -> None:
        frame = sys._getframe(1)
        if is_ours(frame.f_code.co_filename) or frame.f_globals.get("__name__", "").startswith("numpy."):
            self._launch.flagged = True
        elif hasattr(unit := CURRENT.get(), "stack"):
            self.made_by_scalar_unit(unit.core, unit.stack(frame), nonfinite_causes.of_flag(flag))  # type: ignore[union-attr]

    def made_by_scalar_unit(self, core: Core, stack: Stack, cause: Cause) -> None:
        """The next scalar operand or stored value of this core that is not finite is taken to come from here."""
        self._in_scalar_unit[core] = self._tag(stack, cause, lambda: site(stack, "", "PIPE_S", core, cause.label))

    def _tag(self, stack: Stack, cause: Cause, where: Any) -> int:
        if (key := (identity(stack), cause.hint)) not in self._tags:
            self._origins.append(_Origin(stack, where(), cause))
            self._tags[key] = float_tags.tag(len(self._origins))
        return self._tags[key]

    def core_finished(self, core: Core) -> None:
        self._in_scalar_unit.pop(core, None)

    def core_started(self, core: Core) -> None:
        for memory in core.bank.memories.values() if self._shadows else ():
            self._shadows.pop(memory, None)

    def flagged(self, instruction: Instruction) -> None:
        """Tags the infinities that only finite numbers feed, and the NaNs that no NaN feeds."""
        if isinstance(instruction.effect, FunctionEffect):
            return self._after_function(instruction, instruction.effect)
        reads, writes = _accesses(instruction)
        results = _results(instruction)
        if not self._launch.flagged:  # it was left from other work
            return
        worst = None
        for n, (access, result) in enumerate(zip(writes, results, strict=False)):
            if (values := numbers(access.region, result)) is None or np.isfinite(values).all():
                continue
            if worst is None:
                inputs, scalar = [numbers(each.region, each.load()) for each in reads], _scalar(instruction)
                worst = _flow(instruction, [_levels(*pair) for pair in zip(reads, inputs, strict=True)])
            made = _levels(access, values) > np.maximum(worst[n], float_tags.levels(scalar))
            if made.any():
                lane = int(made.argmax())
                alike = all(each is not None and each.shape == values.shape for each in inputs)
                terms = [each.flat[lane] for each in inputs] if alike and instruction.effect.flow is lanes else []  # type: ignore[union-attr]
                terms += [scalar] if terms and scalar is not None else []
                cause = nonfinite_causes.of_result(values.flat[lane], terms, float_tags.type_of(access.region))
                self._made(instruction, access, made, result, cause)

    def _after_function(self, instruction: Instruction, effect: FunctionEffect) -> None:
        def tag_for(call: RegisterCall, cause: Cause) -> int:
            step = step_of(instruction, call)
            if self._launch.stepping:
                self.made.setdefault(
                    instruction.number, cause._replace(label=f"at line {step.site().line}, {cause.label}")
                )
            return self._tag(call.stack, cause, lambda: step.site(cause.label))

        sources, self._entering = self._entering, None
        if (results := nonfinite_registers.written_tags(self._launch, effect, sources, tag_for)) is not None:
            for access, tags in zip(_accesses(instruction)[1], results, strict=True):
                self._write(instruction, access, np.asarray(tags, Tag), None)

    def _made(self, instruction: Instruction, access: Access, made: Array, result: Array, cause: Cause) -> None:
        if self._launch.stepping:
            self.made[instruction.number] = cause
        tag = self._tag(instruction.stack, cause, lambda: instruction.site(cause.label))
        tags = float_tags.as_results(made * Tag(tag), access.region)
        if (shadow := self._shadows.get(access.memory)) is not None:  # what an earlier origin feeds is put down to that
            earlier = per_element(shadow.tags_of(access))
            tags = np.where(earlier != 0, earlier, tags)
        self._write(instruction, access, tags, result)

    def committing(self, instruction: Instruction) -> None:
        if self._shadows or self._in_scalar_unit:
            self._follow(instruction)

    def _follow(self, instruction: Instruction) -> None:
        reads, writes = _accesses(instruction)
        tags = [self._read(access) for access in reads]
        flowed: Sequence[Any] = [0] * len(writes)
        moves = instruction.effect.compute is None
        if any(found is not None for found in tags):
            sources = [np.zeros(a.region.shape, Tag) if t is None else t for a, t in zip(reads, tags, strict=True)]
            if isinstance(instruction.effect, FunctionEffect):
                self._entering, self._launch.flagged = sources, True
                return
            if not writes:
                self._in_scalar_unit[instruction.core] = float_tags.tag(float_tags.origin(int(sources[0].max())))
                return
            if not moves:
                sources = [
                    float_tags.as_operands(*pair) for pair in zip(sources, (a.region for a in reads), strict=True)
                ]
            flowed = _flow(instruction, sources)
        if (tag := self._in_scalar_unit.get(instruction.core)) and _takes_from_scalar_unit(instruction):
            flowed = [np.where(each, each, Tag(tag)) for each in flowed]
            if self._launch.stepping and not (origin := self._origins[float_tags.origin(tag) - 1]).site.intrinsic:
                self.made[instruction.number] = origin.cause
        for n, (access, result) in enumerate(zip(writes, flowed, strict=True)):
            if np.any(result) if type(result) is not int else result:
                values = _results(instruction)[n] if access.memory.space == "gm" else None
                self._write(instruction, access, float_tags.as_results(result, access.region), values)
            elif (shadow := self._shadows.get(access.memory)) is not None and access not in shadow.known:
                if shadow.spans_undefined(access):
                    shadow.define(access)

    def _read(self, access: Access) -> Array | None:
        """The tag of each element, or None if none has one. A value that has become finite loses its tag here."""
        shadow = self._shadows.get(access.memory)
        if shadow is None or access in shadow.known or not shadow.spans_undefined(access):
            return None
        span = slice(access.start & ~7, access.end + 7 & ~7)
        shadow[span] = float_tags.still_nonfinite(shadow[span], access.memory.data[span])
        return per_element(tags) if (tags := shadow.tags_of(access)).any() else None

    def _write(self, instruction: Instruction, access: Access, tags: Array, values: Array | None) -> None:
        region, memory = access.region, access.memory
        tags = np.broadcast_to(tags, region.shape) * (1 if region.mask is None else region.mask)
        if isinstance(memory, OnChipMemory):
            if memory not in self._shadows:
                self._shadows[memory] = OnChipShadow(memory, 0)
            self._shadows[memory].store(access, tags)
            return
        size = region.dtype.itemsize
        by_byte = float_tags.still_nonfinite(np.repeat(tags, size), float_tags.dense(region, values).view(np.uint8))
        for tag in np.unique(by_byte[by_byte != 0]).tolist():
            self._report(instruction, access, tag, (by_byte == tag).reshape(*region.shape, size))

    def _report(self, instruction: Instruction, access: Access, tag: int, chosen: Array) -> None:
        origin = self._origins[float_tags.origin(tag) - 1]

        def build() -> Diagnostic:
            count = plural(int(np.count_nonzero(chosen)) // float_tags.type_in(tag).size, "element")
            where = extent_text(access, np.asarray(chosen.any(axis=-1)))
            maker = origin.site.intrinsic or "the kernel's scalar arithmetic"
            message = f"{maker} makes {origin.cause.value}, which reaches {count} of {where}"
            stored = [] if identity(origin.stack) == identity(instruction.stack) else [instruction.site("stored here")]
            return Diagnostic("nonfinite", "warning", message, origin.cause.hint, [origin.site, *stored])

        self._launch.findings.add("nonfinite", "warning", (origin.stack, instruction.stack), build)


def _accesses(instruction: Instruction) -> tuple[Sequence[Access], Sequence[Access]]:
    count = len(instruction.effect.reads)
    return instruction.accesses[:count], instruction.accesses[count:]


def _given(instruction: Instruction) -> list[Any]:
    scalar = [] if instruction.effect.scalar is None else [instruction.scalar]
    return [*(access.load() for access in _accesses(instruction)[0]), *scalar]


def _results(instruction: Instruction) -> tuple[Array, ...]:
    """What it is about to write. The launch is then `flagged` only if computing that raises a flag."""
    given, compute = _given(instruction), instruction.effect.compute
    instruction.core.launch.flagged = False
    results = given[0] if compute is None else compute(*given)
    return results if isinstance(results, tuple) else (results,)


def _flow(instruction: Instruction, tags: list[Array]) -> tuple[Any, ...]:
    flow, writes = instruction.effect.flow, _accesses(instruction)[1]
    flowed = flow(*tags, *(_given(instruction) if isinstance(flow, WithValues) else ())) if tags else 0
    return flowed if isinstance(flowed, tuple) else (flowed,) * len(writes)


def _levels(access: Access, values: Array | None) -> Array:
    region = access.region
    return np.broadcast_to(float_tags.levels(values), region.shape) * (Tag(1) if region.mask is None else region.mask)


def _scalar(instruction: Instruction) -> Any:
    """Its scalar operand, or what it stores, if that is a float."""
    if instruction.effect.scalar is None or not isinstance(value := instruction.scalar, np.generic):
        return None
    dtype = instruction.accesses[-1].region.place.dtype
    if value.dtype.kind == "f":
        return value
    return floats.widen(np.array([value]), dtype)[0] if dtype.kind == "f" and value.dtype == dtype.storage else None


def _takes_from_scalar_unit(instruction: Instruction) -> bool:
    """Whether it may write a value that the scalar unit computed and that is not finite. Constants are plain floats."""
    effect = instruction.effect
    if effect.scalar is None:
        return instruction.pipe.index == S and not effect.reads  # a compiled loop's stores
    return bool(float_tags.levels(_scalar(instruction))) and any(
        isinstance(arg, np.generic) for arg in instruction.args
    )
