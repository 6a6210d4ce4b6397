"""The commit: the one place where an instruction reads and writes memory."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any, Protocol

import numpy as np

from cceinterp._decode import overlap
from cceinterp._diagnostics.finding import Fault
from cceinterp._machine.flows import Flow, lanes
from cceinterp._machine.state import Action, Awaited, Instruction
from cceinterp._memory.buffers import Access, Bank
from cceinterp._memory.dtypes import Array
from cceinterp._memory.gm import bind_global
from cceinterp._memory.region import MAX_REGION_BYTES, Region


class Gate(Protocol):
    """Holds an instruction at the head of its queue, and hears when it has run."""

    def enter(self, instruction: Instruction) -> bool: ...
    def leave(self, instruction: Instruction) -> None: ...
    def awaited(self, instruction: Instruction) -> Awaited: ...


class LateValue(Protocol):
    """A value that each instruction takes from its own arguments, such as a Scalar."""

    def of(self, args: Sequence[Any]) -> Any: ...


class Effect(Action):
    """Reads some Regions, computes, and writes others, wholly or not at all.

    `compute` takes one array per read, which it must not modify, and then the value of `scalar` if there is one. It
    returns the array for the write (a tuple of them if there are several), broadcastable to its shape; with no write,
    the call's result. None copies the single read. A read with no active element arrives as zeros, and such a write
    is dropped.

    `flow` maps the definedness of the reads to that of the writes in the same way (flows.py); it is called only
    when some byte read is undefined. `aliasing` says which overlaps are forbidden (overlap.py). A Region that is
    both read and written is listed on both sides.
    """

    cached = False  # whether it reaches GM through the scalar unit's data cache
    sink = ""  # what takes in its reads, if the machine cannot follow them from there
    filler: Array | None = None  # marks the elements of its write whose value no document gives

    def __init__(
        self,
        reads: Sequence[Region],
        writes: Sequence[Region],
        compute: Callable[..., Any] | None = None,
        flow: Flow = lanes,
        *,
        scalar: LateValue | None = None,
        aliasing: overlap.Aliasing = overlap.anything,
        gate: Gate | None = None,
    ) -> None:
        self.reads, self.writes, self.compute, self.flow = reads, writes, compute, flow
        self.scalar, self.gate = scalar, gate
        self.regions = regions = [*reads, *writes]
        contiguous = True
        for region in regions:
            contiguous = contiguous and region.contiguous
        if not contiguous:
            self._examine()
            reads, writes, regions = self.reads, self.writes, self.regions
        self.faults = aliasing(reads, writes)
        self._count = len(reads)
        self.kinds = ["read"] * len(reads) + [region.kind or "write" for region in writes]
        self._late: list[int] = []  # which Regions are not in this core's own buffers
        self._whole = len(writes) == 1  # whether there is one write, and each Access is just its view
        for region in () if contiguous else writes:
            if region.footprint.size < region.active_bytes:
                region.write_in_order()
        alike = True
        for n, region in enumerate(regions):
            if region.place.buffer is None or region.place.peer is not None:
                self._late.append(n)
            if region.index is not None:
                self._whole = False
            alike = alike and region.dtype is regions[0].dtype
        self._whole = self._whole and writes[0].mask is None
        self._binary = self._whole and alike and type(self.compute) is np.ufunc

    def _examine(self) -> None:
        for region in self.regions:
            if region.nbytes > MAX_REGION_BYTES:
                raise _too_large(region)
            self.weight += 0 if region.index is None else region.index.nbytes
            self.weight += 0 if region.mask is None else region.mask.size
        if any(region.empty for region in self.regions):
            self._drop_empty()

    def _drop_empty(self) -> None:
        reads, writes = self.reads, self.writes

        def reduced(function: Callable[..., Any], dtype: Any) -> Callable[..., Any]:
            def call(*present: Array) -> Any:
                given = iter(present)
                arrays = [np.zeros(r.shape, dtype or r.dtype) if r.empty else next(given) for r in reads]
                results = function(*arrays, *given)
                results = results if len(writes) > 1 else (results,)
                kept = tuple(result for result, region in zip(results, writes, strict=False) if not region.empty)
                return kept[0] if len(kept) == 1 else kept

            return call

        self.compute = reduced(self.compute or (lambda values: values), None)
        self.flow = reduced(self.flow, np.uint32) if len(writes) == 1 or self.flow is not lanes else lanes
        self.reads, self.writes = [r for r in reads if not r.empty], [r for r in writes if not r.empty]
        self.regions = [*self.reads, *self.writes]

    @property
    def movable(self) -> bool:
        """Whether it depends on where its operands lie only through their Accesses."""
        return self.gate is None and all(self.regions[n].place.peer is None for n in self._late)

    def bind(self, bank: Bank) -> Any:
        pairs = enumerate(zip(self.regions, self.kinds, strict=True))
        return [None if n in self._late else bank.bind(region, kind) for n, (region, kind) in pairs]

    def issue(self, instruction: Instruction) -> None:
        if self._late:
            instruction.accesses = accesses = [*instruction.accesses]
            for n in self._late:
                region = self.regions[n]
                if region.place.peer is None:
                    accesses[n] = bind_global(region, instruction.args[region.place.slot], self.kinds[n])
                else:
                    accesses[n] = _bind_peer(region, self.kinds[n], instruction)
        if self.scalar is not None:
            instruction.scalar = self.scalar.of(instruction.args)

    def execute(self, instruction: Instruction) -> bool:
        gate = self.gate
        if gate is not None and not gate.enter(instruction):
            return False
        instruction.effect = self
        skips = instruction.core.launch.skips
        skipped = skips is not None and skips(instruction)
        for hook in () if skipped else instruction.core.hooks.committing:
            hook(instruction)
        accesses, compute, count = instruction.accesses, self.compute, self._count
        if skipped:
            pass
        elif self._whole and compute is None:  # the two commonest cases, written out for speed
            accesses[1].view[...] = accesses[0].view
        elif self._binary and count + (self.scalar is not None) == 2:
            values = compute(accesses[0].view, accesses[1].view if count == 2 else instruction.scalar)  # type: ignore[misc]
            if instruction.core.launch.flagged:
                tell_of_flag(instruction)
            accesses[count].view[...] = values
        else:
            self._commit(instruction)
        pipe = instruction.pipe
        pipe.latest = instruction.number
        if gate is not None:
            gate.leave(instruction)
        if pipe.armed:
            for waiting in pipe.armed:
                waiting.plan.action.accessed(waiting, instruction)  # type: ignore[attr-defined]
        return True

    def _commit(self, instruction: Instruction) -> None:
        accesses, count = instruction.accesses, self._count
        given = [access.load() for access in accesses[:count]]
        if self.scalar is not None:
            given.append(instruction.scalar)
        values = given[0] if self.compute is None else self.compute(*given)
        if instruction.core.launch.flagged:
            tell_of_flag(instruction)
        if len(accesses) == count:
            instruction.result = values
        elif len(accesses) == count + 1:
            accesses[count].store(values)
        else:  # copied first, as one value may be a view of what another overwrites
            for access, value in zip(accesses[count:], [np.array(value) for value in values], strict=True):
                access.store(value)

    def part(self, instruction: Instruction, region: Region) -> Instruction:
        """What a finding about one of its Regions names: in a vector function, the call that has it."""
        return instruction

    def awaited(self, instruction: Instruction) -> Awaited:
        assert self.gate is not None
        return self.gate.awaited(instruction)


def tell_of_flag(instruction: Instruction) -> None:
    for hook in instruction.core.hooks.flagged:
        hook(instruction)
    instruction.core.launch.flagged = False


def _bind_peer(region: Region, kind: str, instruction: Instruction) -> Access:
    place = region.place
    assert place.peer is not None
    peers = instruction.core.peers
    if place.peer >= len(peers) or len(peers) == 1:
        assert place.buffer is not None
        message = f"{place.name} is in the {place.buffer.label} of another core of the block, and this launch has none"
        raise Fault("wrong-core", message, 'launch it as @ci.kernel(core="mix")', operand=place.name)
    return peers[place.peer].bank.bind(region, kind)


def _too_large(region: Region) -> Fault:
    name = region.place.name
    message = f"{name} takes {region.nbytes:,} bytes, far more than any on-chip buffer holds"
    return Fault("out-of-bounds", message, "check the counts and their units", operand=name)
