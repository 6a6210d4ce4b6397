"""Follows unwritten bytes through the data, and reports them where they reach GM or the scalar unit.

It proves that no undefined bit leaves the chip or steers the kernel on the path that a run takes. It misses data that
is defined but stale, and takes every host array that is not from ci.empty as written.
"""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from cceinterp._checks.values.shadow import OnChipShadow, Shadow, new_shadow
from cceinterp._diagnostics.finding import Diagnostic, Fault, plural
from cceinterp._diagnostics.sources import identity
from cceinterp._machine.flows import Tag, WithValues
from cceinterp._machine.state import Core, Instruction, Launch
from cceinterp._machine.watcher import Watcher, watcher_of
from cceinterp._memory.buffers import UNWRITTEN, Access, Memory, OnChipMemory
from cceinterp._memory.dtypes import Array
from cceinterp._memory.region import span_text
from cceinterp._spec.pipes import S


class _Shadows(dict[Memory, Shadow | None]):
    def __missing__(self, memory: Memory) -> Shadow | None:
        shadow = self[memory] = new_shadow(memory)
        return shadow


def shadow_of(launch: Launch, memory: Memory) -> Shadow | None:
    """None where every byte counts as written."""
    return watcher_of(launch, Definedness).shadows[memory]


class Definedness(Watcher):
    turn = 1  # it updates the shadows, which others may want to see as they were

    def __init__(self, launch: Launch) -> None:
        self._launch, self._enabled = launch, launch.options.checks
        self.shadows = _Shadows()
        self._origins: list[tuple[Instruction, Access, str]] = []  # tag >> 8, less 1, indexes this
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
            if instruction.pipe.index == S:
                self._report(instruction, reads[0], sources[0], "the scalar unit")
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
        elements = _per_element(tags)
        unread = (elements != 0) & (elements <= UNWRITTEN)
        if unread.any():
            elements = np.where(unread, elements | Tag(self._origin(instruction, access, unread) << 8), elements)
        return elements

    def _origin(self, instruction: Instruction, access: Access, unread: Array) -> int:
        key = identity(instruction.stack), access.region.place.name
        if key not in self._numbers:
            self._origins.append((instruction, access, _extent(access, unread)))
            self._numbers[key] = len(self._origins)
        return self._numbers[key]

    def _report(self, instruction: Instruction, access: Access, tags: Array, sink: str) -> None:
        reader, source, where = self._origins[(int(tags.max()) >> 8) - 1]
        same = identity(reader.stack) == identity(instruction.stack)

        def build() -> Diagnostic:
            size = plural(int(np.count_nonzero(tags)) * access.region.dtype.itemsize, "byte")
            verb = "stores" if sink == "GM" else "loads"
            message = f"{instruction.plan.name} {verb} {size} of undefined data, in {_extent(access, tags != 0)}"
            read = f"{source.region.place.name} takes in {where}, which nothing had written"
            sites = [instruction.site(read if same else f"the undefined values reach {sink} here")]
            sites += [] if same else [reader.site(read)]
            hint = f"write {where} before line {sites[-1].line}, or shorten the count or mask that takes it in"
            if reader.plan.name.startswith("mad") and source.memory.space == "cc":
                hint = "start the first mad of each tile from zero (cmatrixInitVal=True) or from a bias"
            array = {"gm_address": source.memory.address} if source.memory.space == "gm" else {}
            return Diagnostic("uninitialized", "warning", message, hint, sites, details={"unwritten": where, **array})

        self._launch.findings.add("uninitialized", "warning", (instruction.stack, reader.stack), build)


def _per_element(tags: Array) -> Array:
    """From a tag per byte to a tag per element; only one-byte elements keep track of single bits."""
    elements = tags[..., 0].astype(Tag)
    if tags.shape[-1] > 1:
        for byte in range(1, tags.shape[-1]):
            elements = np.maximum(elements, tags[..., byte])
        elements = np.where(elements != 0, elements | Tag(UNWRITTEN), elements)
    return np.asarray(elements)


def _extent(access: Access, chosen: Array) -> str:
    region = access.region
    addresses = np.asarray(region.addresses() + (access.start - region.start))[chosen]
    return span_text(access.memory.label, int(addresses.min()), int(addresses.max()) + region.dtype.itemsize)
