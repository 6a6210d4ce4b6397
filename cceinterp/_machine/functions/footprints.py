"""What a function reads and writes, as one Effect.

A load takes a whole register, whatever lies there. Only the bytes that can reach a store, an address or the scalar unit
count as read: they are found by following the links back from the stores. So the lanes that a predicate drops may be
unwritten, in use by another pipe, or past the end of UB.
"""

from __future__ import annotations

import weakref
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from copy import copy
from functools import partial
from typing import Any

import numpy as np

from cceinterp._decode.operands import misaligned
from cceinterp._diagnostics.finding import Fault
from cceinterp._machine.effect import Effect, tell_of_flag
from cceinterp._machine.flows import Tag
from cceinterp._machine.functions.actions import BLOCK, BYTES
from cceinterp._machine.functions.body import FunctionBody
from cceinterp._machine.functions.calls import RegisterCall
from cceinterp._machine.functions.schedule import FIRST_AR, UNSET_DATA, UNSET_PREDICATE
from cceinterp._machine.functions.transfers import Touch, Transfers
from cceinterp._machine.state import Instruction, Plan
from cceinterp._memory.buffers import Access
from cceinterp._memory.dtypes import Array, uint8, uint32
from cceinterp._memory.extent import Extent
from cceinterp._memory.region import Place, Region, out_of_bounds
from cceinterp._spec.model import Buffer

UNSET = Buffer("unset", "register", BYTES, ("vector",))  # nothing writes it: it stands for every unset register


def step_of(function: Instruction, call: RegisterCall, index: int | None = None) -> Instruction:
    """An instruction that stands for a step of a function, for findings: by default, the call's first."""
    if index is None:
        index = next(each.steps[0] for each in function.effect.body.operations if each.call is call)
    step = Instruction()
    step.plan, step.stack, step.args = Plan(call.name, function.plan.pipe, function.plan.action), call.stack, ()
    step.core, step.pipe, step.accesses = function.core, function.pipe, ()
    step.number = function.number - function.plan.action.folded + index
    return step


class FunctionEffect(Effect):
    """It has a Region for each call that touches UB. `file` has the values that steer."""

    outcome: tuple[Array, int] | None = None  # UB and AR after a run that has been made already

    def __init__(self, body: FunctionBody, file: Array) -> None:
        self.body, self.file = body, file
        self._ub = body.target.buffers["ubuf"]
        self.stray: list[tuple[int, Fault]] = []  # the steps whose addresses are wrong
        self.touches: list[Touch] = []
        live = self._trace_back()
        by_call: dict[RegisterCall, list[Touch]] = defaultdict(list)
        for touch in self.touches:
            by_call[touch.batch.operation.call].append(touch)
        self.calls: dict[Region, RegisterCall] = {}
        reads: list[Region] = []
        writes: list[Region] = []
        for call, touches in by_call.items():
            if region := self._region(call, touches):
                (writes if touches[0].batch.action.stored else reads).append(region)
                self.calls[region] = call
        if live[[body.rows[UNSET_DATA], body.rows[UNSET_PREDICATE]]].any():
            reads.append(self._unset_register(live))
        if body.uses_ar:
            ar = Place("AR", uint32, body.target.buffers["ar"]).run(1)
            reads, writes = [*reads, ar], [*writes, ar]
        self._describe(reads, writes)

    def _describe(self, reads: Sequence[Region], writes: Sequence[Region]) -> None:
        own = weakref.proxy(self)  # a cycle would keep its arrays until the collector came
        super().__init__(reads, writes, partial(FunctionEffect._compute, own), partial(FunctionEffect._flow, own))

    def rebound(self, body: FunctionBody, moves: Mapping[RegisterCall, int]) -> FunctionEffect:
        """For a copy of its body (rebinding.py). That has no `touches`: its accesses meet only where these do."""
        effect = copy(self)
        effect.body, effect.file, effect.touches = body, body.file, []
        moved = {r: r.moved(moves[c]) for r, c in self.calls.items() if c in moves and r.place.buffer is self._ub}
        effect.calls = {moved.get(region, region): call for region, call in self.calls.items()}
        effect._describe(*([moved.get(region, region) for region in side] for side in (self.reads, self.writes)))
        return effect

    @property
    def acts(self) -> bool:
        """Whether there is anything to commit."""
        return bool(self.regions) and not self.stray

    def _trace_back(self) -> Array:
        live = np.zeros(self.file.shape, bool)
        live[self.body.last_ar, :4] = self.body.uses_ar
        for batch in reversed(self.body.batches):
            if isinstance(batch, Transfers):
                self.touches.append(batch.touch(self.file, live))
            else:
                batch.trace_back(self.file, live)
        self.touches.reverse()
        return live

    def _region(self, call: RegisterCall, touches: Sequence[Touch]) -> Region | None:
        addresses = np.concatenate([touch.addresses[touch.live] for touch in touches])
        if not addresses.size:
            return None
        first, end = int(addresses.min()), int(addresses.max()) + 1
        if first < 0 or end > self._ub.bytes:
            self.stray.append(self._first_outside(call, touches))
            return None
        for batch, places, live in touches if touches[0].batch.action.whole_blocks else ():
            for n, byte in np.argwhere(live & ((places - np.arange(BYTES)) % BLOCK != 0))[:1]:
                start = int(places[n, byte - byte % BLOCK])
                self.stray.append((batch.steps[n], misaligned(call.name, "a block", "UB", start, BLOCK, BLOCK)))
                return None
        dtype = call.dtypes["base"]
        first -= first % dtype.size
        flags = np.zeros(end - first + -end % dtype.size, bool)
        flags[addresses - first] = True
        if dtype.kind == "V" or flags[:: dtype.size].repeat(dtype.size).tobytes() != flags.tobytes():
            dtype = uint8
        place, elements = Place(call.name, dtype, self._ub, first), np.flatnonzero(flags[:: dtype.size])
        return place.run(len(elements)) if flags.all() else place.scattered(elements * dtype.size)

    def _first_outside(self, call: RegisterCall, touches: Sequence[Touch]) -> tuple[int, Fault]:
        size, found = self._ub.bytes, []
        for batch, addresses, live in touches:
            for n in np.flatnonzero((live & ((addresses < 0) | (addresses >= size))).any(axis=1))[:1]:
                found.append((batch.steps[n], int(addresses[n][live[n]].min()), int(addresses[n][live[n]].max()) + 1))
        step, start, end = min(found)
        fault = out_of_bounds(call.name, "UB", start, end, Extent(0, size, "UB"))
        fault.hint = "check the offset, which counts elements, and the predicate and any index of the lanes in use"
        return step, fault

    def _unset_register(self, live: Array) -> Region:
        body, blamed = self.body, (self.body.steps[0][0], "a register")
        for step, node in reversed(body.schedule.nodes.items()):
            if UNSET_DATA in node.sources or UNSET_PREDICATE in node.sources:
                if not node.results or live[[body.rows[value] for value in node.results]].any():
                    call = body.steps[step][0]
                    ports = next(each.sources for each in body.operations if each.call is call)
                    port = next(p for p, v in zip(ports, node.sources, strict=True) if UNSET_PREDICATE <= v <= 0)
                    blamed = call, f"{port.key.removeprefix('old ')} of {call.name}"
        region = Place(blamed[1], uint8, UNSET).run(BYTES)
        self.calls[region] = blamed[0]
        return region

    def part(self, instruction: Instruction, region: Region) -> Instruction:
        return step_of(instruction, self.calls[region]) if region in self.calls else instruction

    def _commit(self, instruction: Instruction) -> None:
        bank, buffers = instruction.core.bank, self.body.target.buffers
        if self.outcome is None:
            self.body.run(self.file, bank.memory(self._ub).data)
        else:
            (memory, ar), self.outcome = self.outcome, None
            bank.memory(self._ub).data[...] = memory
            if self.body.uses_ar:
                bank.memory(buffers["ar"]).data.view(np.uint32)[0] = ar
        if instruction.core.launch.flagged:
            tell_of_flag(instruction)

    def rerun(self, values: Sequence[Array]) -> tuple[Array, Array, int]:
        """The file, UB and AR after a run on the given values of its reads alone."""
        memory, ar = np.zeros(self._ub.bytes, np.uint8), 0
        for region, value in zip(self.reads, values, strict=True):
            if region.place.buffer is self._ub:
                memory[byte_addresses(region)] = (
                    np.ascontiguousarray(value).view(np.uint8).reshape(-1, region.dtype.itemsize)
                )
            elif region.place.buffer is not UNSET:
                ar = int(value[0])
        file = self.file.copy()
        return file, memory, self.body.run(file, memory, ar)

    def _compute(self, *values: Array) -> Any:
        _, memory, ar = self.rerun(values)
        results = [
            memory[byte_addresses(region)].view(region.dtype).ravel()
            if region.place.buffer is self._ub
            else np.array([ar])
            for region in self.writes
        ]
        return results[0] if len(results) == 1 else tuple(results)

    def tagged(self, sources: Sequence[Array]) -> tuple[Array, Array]:
        """A tag for each byte of the file and of UB, from those of its reads."""
        body = self.body
        memory, tags = np.zeros(self._ub.bytes, Tag), np.zeros(self.file.shape, Tag)
        for region, source in zip(self.reads, sources, strict=True):
            if region.place.buffer is self._ub:
                memory[byte_addresses(region)] = np.maximum(memory[byte_addresses(region)], source[:, None])
            elif region.place.buffer is UNSET:
                tags[[body.rows[UNSET_DATA], body.rows[UNSET_PREDICATE]]] = source
            else:
                tags[body.rows[FIRST_AR], :4] = source
        return tags, memory

    def scalar_loads(self, reads: Sequence[Access], sources: Sequence[Array]) -> Iterator[tuple[Access, Array]]:
        """The reads by which tags reach the function's scalar unit, each with those tags."""
        seen = {call: np.zeros(self._ub.bytes, Tag) for call in self.calls.values() if call.name == "load"}
        if seen:
            tags, memory = self.tagged(sources)
            for batch in self.body.batches:
                if (found := seen.get(batch.operation.call)) is not None:
                    places = batch.numbers["base"] + np.arange(batch.operation.call.dtypes["base"].size)
                    found[places] = np.maximum(found[places], memory[places])
                batch.follow(self.file, tags, memory)
        for access in reads:
            if (call := self.calls.get(access.region)) in seen:
                if (elements := seen[call][byte_addresses(access.region)].max(axis=1)).any():
                    yield access, elements

    def _flow(self, *sources: Array) -> Any:
        body, (tags, memory) = self.body, self.tagged(sources)
        for batch in body.batches:
            batch.follow(self.file, tags, memory)
        results = [
            memory[byte_addresses(region)].max(axis=1) if region.place.buffer is self._ub else tags[body.last_ar, :1]
            for region in self.writes
        ]
        return results[0] if len(results) == 1 else tuple(results)


def byte_addresses(region: Region) -> Array:
    """The addresses of its bytes, with a row for each element."""
    return region.addresses()[:, None] + np.arange(region.dtype.itemsize)
