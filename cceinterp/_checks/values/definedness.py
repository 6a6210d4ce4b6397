"""Follows unwritten bytes through the data, and reports them where they reach GM or the scalar unit.

It proves that no undefined bit leaves the chip or steers the kernel on the path that a run takes. It misses data that
is defined but stale, and takes every host array that is not from ci.empty as written.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any

import numpy as np

from cceinterp._checks.values.parked import ParkedShadow, parked_in
from cceinterp._checks.values.shadow import OnChipShadow, Shadow, extent_text, new_shadow, per_element
from cceinterp._diagnostics.finding import Diagnostic, Fault, plural
from cceinterp._diagnostics.sites import Site
from cceinterp._diagnostics.sources import Stack, identity
from cceinterp._machine.flows import Tag, WithValues
from cceinterp._machine.functions.footprints import UNSET, FunctionEffect
from cceinterp._machine.report import Report
from cceinterp._machine.state import Core, Instruction, Launch
from cceinterp._machine.watcher import Watcher, watcher_of
from cceinterp._memory.buffers import UNWRITTEN, Access, Memory, OnChipMemory
from cceinterp._memory.dtypes import Array
from cceinterp._memory.gm import GlobalArray
from cceinterp._spec.pipes import S


@dataclass(frozen=True)
class _FirstRead:
    """The first read of some unwritten bytes. It holds nothing of its launch, which it may outlive."""

    stack: Stack = field(compare=False)  # empty if a comment there is not to silence what follows
    site: Site = field(compare=False)
    hint: str
    details: dict[str, Any] = field(compare=False)
    parked: Site | None = None  # the latest store that took them through GM


def _number(origins: list[_FirstRead], origin: _FirstRead) -> int:
    if origin not in origins:
        origins.append(origin)
    return origins.index(origin) + 1


class _Shadows(dict[Memory, Shadow | None]):
    def __init__(self, launch: Launch, origins: list[_FirstRead]) -> None:
        super().__init__()
        self._launch, self.number = launch, partial(_number, origins)

    def __missing__(self, memory: Memory) -> Shadow | None:
        shadow, launch = new_shadow(memory), self._launch
        if isinstance(memory, GlobalArray) and (parked := parked_in(memory, launch.memory.device)):
            shadow = shadow if _shared(memory, launch) else ParkedShadow(shadow, parked, self.number)
        self[memory] = shadow
        return shadow


def shadow_of(launch: Launch, memory: Memory) -> Shadow | None:
    """None where every byte counts as written."""
    return watcher_of(launch, Definedness).shadows[memory]


class Definedness(Watcher):
    turn = 1  # called after other watchers, which may want the shadows as they were before this instruction

    def __init__(self, launch: Launch) -> None:
        self._launch, self._enabled = launch, launch.options.checks
        self._origins: list[_FirstRead] = []  # a tag's origin is at index (tag >> 8) - 1
        self.shadows = _Shadows(launch, self._origins)
        self._parkings: dict[object, _FirstRead] = {}
        self._numbers: dict[object, int] = {}

    def core_started(self, core: Core) -> None:
        for memory in core.bank.memories.values():
            if isinstance(shadow := self.shadows.get(memory), OnChipShadow):
                shadow.clear()

    def committing(self, instruction: Instruction) -> None:
        shadows = self.shadows
        for access in instruction.accesses:
            shadow = shadows[access.memory]
            if shadow is not None and access not in shadow.known and shadow.spans_undefined(access):
                if access.kind == "read" or instruction.effect.filler is not None:
                    break
                shadow.define(access)  # reads come first, so all of them were defined
        else:
            if instruction.effect.filler is None:
                return
        self._follow(instruction)

    def _follow(self, instruction: Instruction) -> None:
        effect, count = instruction.effect, len(instruction.effect.reads)
        reads, writes = instruction.accesses[:count], instruction.accesses[count:]
        tags = [self._read(instruction, access) for access in reads]
        results: Sequence[Array | int] = [0] * len(writes)
        if any(found is not None for found in tags):
            sources = [np.zeros(a.region.shape, Tag) if t is None else t for a, t in zip(reads, tags, strict=True)]
            for access, found in effect.scalar_loads(reads, sources) if type(effect) is FunctionEffect else ():
                self._report(effect.part(instruction, access.region), access, found, "the scalar unit")
            if instruction.pipe.index == S or effect.sink:
                self._report(instruction, reads[0], sources[0], effect.sink or "the scalar unit")
            elif writes:
                if isinstance(effect.flow, WithValues):
                    sources += [access.load() for access in reads] + ([instruction.scalar] if effect.scalar else [])
                flowed = effect.flow(*sources)
                results = flowed if isinstance(flowed, tuple) else (flowed,) * len(writes)
        for access, result in zip(writes, results, strict=True):
            if effect.filler is not None:
                result = np.where(effect.filler, Tag(UNWRITTEN), result)
            self._write(instruction, access, result)

    def _write(self, instruction: Instruction, access: Access, tags: Array | int) -> None:
        region, shadow = access.region, self.shadows[access.memory]
        if not isinstance(tags, int):
            tags = np.broadcast_to(tags, region.shape)
            tags = tags if region.mask is None else tags * region.mask
            if tags.any():
                if isinstance(shadow, OnChipShadow):
                    shadow.store(access, tags)
                    return
                self._report(instruction, access, tags, "GM")
                if shadow is not None:
                    shadow.define(access)
                self._park(instruction, access, tags)
                return
        if shadow is not None and access not in shadow.known:
            shadow.define(access)

    def _read(self, instruction: Instruction, access: Access) -> Array | None:
        """The tag of each element, or None if all are defined."""
        memory, shadow = access.memory, self.shadows[access.memory]
        if shadow is None or access in shadow.known or not shadow.spans_undefined(access):
            return None
        tags = shadow.tags_of(access)
        if not tags.any():
            shadow.remember(access)
            return None
        if isinstance(memory, OnChipMemory) and memory.buffer.setter and (shadow[:] == UNWRITTEN).all():
            message = f"{instruction.plan.name} depends on {memory.label}, which this kernel has not set"
            self._launch.fault(Fault("unset-register", message, f"run {memory.buffer.setter} first"), instruction)
            return None
        if not self._enabled:
            return None
        elements = per_element(tags)
        unread = (elements != 0) & (elements <= UNWRITTEN)
        if unread.any():
            elements = np.where(unread, elements | Tag(self._origin(instruction, access, unread) << 8), elements)
        return elements

    def _origin(self, instruction: Instruction, access: Access, unread: Array) -> int:
        instruction = instruction.effect.part(instruction, access.region)
        key = identity(instruction.stack), access.region.place.name
        if key not in self._numbers:
            where, memory = extent_text(access, unread), access.memory
            site = instruction.site(f"{access.region.place.name} takes in {where}, which nothing had written")
            hint = f"write {where} before line {site.line}, or shorten the count or mask that takes it in"
            if memory.space == UNSET.name:
                site = instruction.site(f"{access.region.place.name} has lanes that nothing has written")
                hint = f"give that register a value before line {site.line}, in the same vector function"
            if instruction.plan.name.startswith("mad") and memory.space == "cc":
                hint = "start the first mad of each tile from zero (cmatrixInitVal=True) or from a bias"
            details = {"unwritten": where} | ({"gm_address": memory.address} if memory.space == "gm" else {})
            self._origins.append(_FirstRead(instruction.stack, site, hint, details))
            self._numbers[key] = len(self._origins)
        return self._numbers[key]

    def _report(self, instruction: Instruction, access: Access, tags: Array, sink: str) -> None:
        origin = self._origins[(int(tags.max()) >> 8) - 1]
        same = origin.parked is None and identity(origin.stack) == identity(instruction.stack)

        def build() -> Diagnostic:
            size = plural(int(np.count_nonzero(tags)) * access.region.dtype.itemsize, "byte")
            verb = "stores" if sink == "GM" else "loads"
            message = f"{instruction.plan.name} {verb} {size} of undefined data, in {extent_text(access, tags != 0)}"
            sites = [instruction.site(origin.site.label if same else f"the undefined values reach {sink} here")]
            sites += [] if same else [origin.site, *filter(None, [origin.parked])]
            return Diagnostic("uninitialized", "warning", message, origin.hint, sites, details=dict(origin.details))

        stacks = (instruction.stack, origin.stack) if origin.stack else (instruction.stack,)
        self._launch.findings.add("uninitialized", "warning", stacks, build)

    def _park(self, instruction: Instruction, access: Access, tags: Array) -> None:
        """Not where the array's bytes go by two names, or a library sends a message with unset fields."""
        launch, memory, excuses = self._launch, access.memory, self._launch.findings.excuses
        if not isinstance(memory, GlobalArray) or _shared(memory, launch):
            return
        if excuses is not None and excuses("uninitialized", "", (instruction.stack,)):
            return
        if not isinstance(shadow := self.shadows[memory], ParkedShadow):
            if (parked := parked_in(memory, launch.memory.device, create=True)) is None:
                return
            shadow = self.shadows[memory] = ParkedShadow(shadow, parked, self.shadows.number)

        def origin(number: int) -> _FirstRead:
            if (key := (identity(instruction.stack), memory, number)) not in self._parkings:
                first, site = self._origins[number - 1], instruction.site(f"they pass through {memory.label} here")
                plain = replace(first.site, stack=tuple(first.site.stack))
                parked = replace(site, stack=tuple(site.stack))
                # Silencing the store says that parking the data is harmless, not that using it is.
                stack = plain.stack if first.stack and plain.stack != parked.stack else ()
                self._parkings[key] = _FirstRead(stack, plain, first.hint, first.details, parked)
            return self._parkings[key]

        shadow.park(access, tags, origin)

    def launch_finished(self, launch: Launch, report: Report) -> None:
        for memory, shadow in self.shadows.items():
            if isinstance(shadow, ParkedShadow):
                shadow.parked.leave(memory.data)


def _shared(memory: GlobalArray, launch: Launch) -> bool:
    return memory.shares is not None or any(other.shares is memory for other in launch.memory.arrays.values())
