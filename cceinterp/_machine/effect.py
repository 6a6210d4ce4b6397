"""Instructions that read and write memory. This is the one place where bounds, races and definedness meet them."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any, Protocol

import numpy as np

from cceinterp._decode import overlap
from cceinterp._diagnostics.finding import Fault
from cceinterp._machine.flows import Flow, lanes
from cceinterp._machine.instruction import Action, Awaited, Instruction
from cceinterp._memory.buffers import Access
from cceinterp._memory.dtypes import Array
from cceinterp._memory.gm import bind_global
from cceinterp._memory.region import MAX_REGION_BYTES, Region
from cceinterp._spec.pipes import V

if TYPE_CHECKING:
    from cceinterp._machine.core import Core

_BOUND_PLANS = 16384


class Gate(Protocol):
    """Holds an instruction at the head of its queue, and hears when it has run."""

    def enter(self, instruction: Instruction) -> bool: ...
    def leave(self, instruction: Instruction) -> None: ...
    def awaited(self, instruction: Instruction) -> Awaited: ...


class Effect(Action):
    """Reads some Regions, computes, and writes others, wholly or not at all.

    `compute` takes one array per read, which it must not modify, and returns the array for the write (a tuple of
    them if there are several), broadcastable to its shape. None copies the single read. A read with no active
    element arrives as zeros, and such a write is dropped.

    `flow` maps the definedness of the reads to that of the writes in the same way (flows.py); it is called only
    when some byte read is undefined. `aliasing` says which overlaps are forbidden (overlap.py). A Region that is
    both read and written is listed on both sides.
    """

    def __init__(
        self,
        reads: Sequence[Region],
        writes: Sequence[Region],
        compute: Callable[..., Any] | None = None,
        flow: Flow = lanes,
        *,
        aliasing: overlap.Aliasing = overlap.anything,
        gate: Gate | None = None,
    ) -> None:
        self.reads, self.writes, self.compute, self.flow, self.gate = reads, writes, compute, flow, gate
        regions = [*reads, *writes]
        for region in regions:
            if region.nbytes > MAX_REGION_BYTES:
                raise _too_large(region)
            self.weight += 0 if region.index is None else region.index.nbytes
            self.weight += 0 if region.mask is None else region.mask.size
        if any(region.empty for region in regions):
            self._drop_empty()
        self.faults = aliasing(self.reads, self.writes)
        for region in self.writes:
            if region.footprint.size < region.active_bytes:
                region.write_in_order()
        # The read half of an atomic or streamed update is ordered as its write is.
        self._kinds = [*("read" for _ in self.reads), *(region.kind or "write" for region in self.writes)]
        self._regions = [*self.reads, *self.writes]
        self._late = [n for n, r in enumerate(self._regions) if r.place.buffer is None or r.place.peer is not None]

    def _drop_empty(self) -> None:
        reads, writes = self.reads, self.writes

        def reduced(function: Callable[..., Any], dtype: Any) -> Callable[..., Any]:
            def call(*present: Array) -> Any:
                given = iter(present)
                results = function(*(np.zeros(r.shape, dtype or r.dtype) if r.empty else next(given) for r in reads))
                results = results if len(writes) > 1 else (results,)
                kept = tuple(result for result, region in zip(results, writes, strict=False) if not region.empty)
                return kept[0] if len(kept) == 1 else kept

            return call

        self.compute = reduced(self.compute or (lambda values: values), None)
        self.flow = reduced(self.flow, np.uint32) if len(writes) == 1 or self.flow is not lanes else lanes
        self.reads, self.writes = [r for r in reads if not r.empty], [r for r in writes if not r.empty]

    def issue(self, instruction: Instruction) -> None:
        core = instruction.core
        accesses = core.bank.bound.get(self)
        if accesses is None:
            if len(core.bank.bound) > _BOUND_PLANS:
                core.bank.bound.clear()
            accesses = core.bank.bound[self] = self._bind_own(core)
        if self._late:
            accesses = accesses.copy()
            for n in self._late:
                region = self._regions[n]
                if region.place.peer is None:
                    accesses[n] = bind_global(region, instruction.args[region.place.slot], self._kinds[n])
                else:
                    accesses[n] = _bind_peer(region, self._kinds[n], instruction)
        instruction.accesses = accesses

    def _bind_own(self, core: Core) -> list[Any]:
        pairs = enumerate(zip(self._regions, self._kinds, strict=True))
        return [None if n in self._late else core.bank.bind(region, kind) for n, (region, kind) in pairs]

    def execute(self, instruction: Instruction) -> bool:
        gate = self.gate
        if gate is not None and not gate.enter(instruction):
            return False
        accesses, pipe, launch = instruction.accesses, instruction.pipe, instruction.core.launch
        count = len(self.reads)
        instruction.ordinal = pipe.accesses
        pipe.accesses += 1
        launch.checker.access(instruction, accesses)
        if self.compute is None:
            values = accesses[0].load()
        elif count == 2:  # the commonest, spelt out for speed
            values = self.compute(accesses[0].load(), accesses[1].load())
        else:
            values = self.compute(*[access.load() for access in accesses[:count]])
        if launch.steppers:
            for watcher in launch.steppers:
                watcher.committing(instruction)
        for access in accesses:
            if access.defined_at != access.memory.epoch:
                launch.definedness.follow(instruction, accesses[:count], accesses[count:], self.flow)
                break
        if len(accesses) == count + 1:
            accesses[count].store(values)
        else:  # copied first, as one value may be a view of what another overwrites
            for access, value in zip(accesses[count:], [np.array(value) for value in values], strict=True):
                access.store(value)
        if gate is not None:
            gate.leave(instruction)
        if pipe.armed:
            for waiting in pipe.armed:
                waiting.plan.action.accessed(waiting, instruction)  # type: ignore[attr-defined]
        return True

    def awaited(self, instruction: Instruction) -> Awaited:
        assert self.gate is not None
        return self.gate.awaited(instruction)


def _bind_peer(region: Region, kind: str, instruction: Instruction) -> Access:
    place = region.place
    assert place.peer is not None
    peers = instruction.core.peers
    if len(peers) == 1:
        assert place.buffer is not None
        message = f"{place.name} is in the {place.buffer.label} of another core of the block, and this launch has none"
        raise Fault("wrong-core", message, 'launch it as @ci.kernel(core="mix")', operand=place.name)
    return peers[place.peer].bank.bind(region, kind)


def _too_large(region: Region) -> Fault:
    name = region.place.name
    message = f"{name} takes {region.nbytes:,} bytes, far more than any on-chip buffer holds"
    return Fault("out-of-bounds", message, "check the counts and their units", operand=name)


class Deferred(Action):
    """An Effect whose Regions depend on data: `resolve` gets the values of `reads` when the instruction executes.

    The Effect that it returns lists all its reads, these too. It may raise a Fault.
    """

    def __init__(self, reads: Sequence[Region], resolve: Callable[..., Effect | None]) -> None:
        self._reads, self._resolve = reads, resolve
        self._first = Effect(reads, [], lambda *values: ())
        self.weight = self._first.weight

    def issue(self, instruction: Instruction) -> None:
        self._first.issue(instruction)

    def execute(self, instruction: Instruction) -> bool:
        core, given = instruction.core, iter(instruction.accesses)
        values = [np.zeros(r.shape, r.dtype) if r.empty else next(given).load() for r in self._reads]
        try:
            effect = self._resolve(*values) or self._first
            effect.issue(instruction)
        except Fault as fault:
            self._first.issue(instruction)
            self._first.execute(instruction)  # a race or an unset register explains a wild value better
            core.launch.fault(fault, instruction)
            return True
        if effect is not self._first:
            del core.bank.bound[effect]
        for found in effect.faults:
            core.launch.fault(found, instruction)
        return effect.execute(instruction)


class ReadState(Action):
    """Returns to the scalar unit a result that the vector pipe leaves in a register, once that pipe has caught up."""

    def __init__(self, region: Region) -> None:
        self._effect = Effect([region], [], lambda values: ())

    def issue(self, instruction: Instruction) -> None:
        self._effect.issue(instruction)

    def execute(self, instruction: Instruction) -> bool:
        if instruction.core.pipes[V].queue:
            return False
        self._effect.execute(instruction)
        instruction.result = int(instruction.accesses[0].load().item())
        return True

    def awaited(self, instruction: Instruction) -> Awaited:
        return Awaited("PIPE_V to produce its result")
