"""Follows unwritten bytes through the data, and reports them where they reach GM or the scalar unit."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np

from cceinterp._diagnostics.finding import Diagnostic, Fault, plural
from cceinterp._diagnostics.sources import identity
from cceinterp._machine.flows import Flow, WithValues
from cceinterp._memory.buffers import UNWRITTEN, Access, OnChipMemory, Tag
from cceinterp._memory.dtypes import Array
from cceinterp._memory.region import span_text
from cceinterp._spec.pipes import S

if TYPE_CHECKING:
    from cceinterp._machine.instruction import Instruction
    from cceinterp._machine.launch import Launch


class Definedness:
    def __init__(self, launch: Launch) -> None:
        self._launch = launch
        self._enabled = launch.options.checks
        self._origins: list[tuple[Instruction, Access, str]] = []  # tag >> 8, less 1, indexes this
        self._numbers: dict[object, int] = {}

    def follow(self, instruction: Instruction, reads: Sequence[Access], writes: Sequence[Access], flow: Flow) -> None:
        """Updates the shadows for an instruction that is about to write."""
        tags = [self._read(instruction, access) for access in reads]
        if all(found is None for found in tags):
            for access in writes:
                _mark_defined(access)
            return
        sources = [np.zeros(a.region.shape, Tag) if t is None else t for a, t in zip(reads, tags, strict=True)]
        if instruction.pipe.index == S:
            self._report(instruction, reads[0], sources[0], "the scalar unit")
        if not writes:
            return
        results = flow(*sources, *(access.load() for access in reads if isinstance(flow, WithValues)))
        results = results if isinstance(results, tuple) else (results,) * len(writes)
        for access, result in zip(writes, results, strict=True):
            region = access.region
            result = np.broadcast_to(result, region.shape)
            result = result if region.mask is None else result * region.mask
            if not result.any():
                _mark_defined(access)
            elif access.memory.space == "gm":
                self._report(instruction, access, result, "GM")
                _mark_defined(access)
            else:
                access.store_tags(result)
                access.memory.epoch += 1

    def _read(self, instruction: Instruction, access: Access) -> Array | None:
        """The tag of each element, or None if all are defined."""
        memory = access.memory
        if access.defined_at == memory.epoch:
            return None
        tags = None if memory.surely_defined(access) else access.load_tags()
        if tags is None or not tags.any():
            access.defined_at = memory.epoch
            return None
        if isinstance(memory, OnChipMemory) and memory.buffer.setter and _never_written(memory):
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
            return Diagnostic("uninitialized", "warning", message, hint, sites, details={"unwritten": where})

        self._launch.findings.add("uninitialized", "warning", (instruction.stack, reader.stack), build)


def _per_element(tags: Array) -> Array:
    """From a tag per byte to a tag per element; only one-byte elements keep track of single bits."""
    elements = tags[..., 0].astype(Tag)
    if tags.shape[-1] > 1:
        for byte in range(1, tags.shape[-1]):
            elements = np.maximum(elements, tags[..., byte])
        elements = np.where(elements != 0, elements | Tag(UNWRITTEN), elements)
    return np.asarray(elements)


def _never_written(memory: OnChipMemory) -> bool:
    return bool((memory.shadow == UNWRITTEN).all())


def _mark_defined(access: Access) -> None:
    if access.defined_at != access.memory.epoch:
        access.memory.define(access)
        access.defined_at = access.memory.epoch


def _extent(access: Access, chosen: Array) -> str:
    region = access.region
    addresses = np.asarray(region.addresses() + (access.start - region.start))[chosen]
    return span_text(access.memory.label, int(addresses.min()), int(addresses.max()) + region.dtype.itemsize)
