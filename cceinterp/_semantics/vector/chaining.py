"""The one case in which a repeat may read what an earlier repeat wrote: accumulation through src1."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from cceinterp._decode import overlap
from cceinterp._diagnostics.finding import Fault
from cceinterp._machine import flows
from cceinterp._machine.effect import Effect
from cceinterp._memory.dtypes import Array
from cceinterp._memory.region import Region
from cceinterp._semantics.vector.elementwise import Compute


class Chain:
    """Runs the repeats one after another, on a copy of the elements that src1 and dst span."""

    def __init__(self, source: Region, target: Region) -> None:
        self._source, self._target = source, target
        start, end = min(source.start, target.start), max(source.end, target.end)
        self._spare = (end - start) // target.dtype.itemsize  # where the inactive lanes go
        self._reads, self._writes = self._slots(source, start), self._slots(target, start)

    @classmethod
    def between(cls, source: Region, target: Region) -> Chain | None:
        """None if the two do not meet, or meet within a repeat without coinciding."""
        if (
            target.lanes
            or target.shape[0] < 2
            or target.empty
            or source.start >= target.end
            or target.start >= source.end
        ):
            return None
        chain = cls(source, target)
        return chain if chain._in_step() else None

    def _slots(self, region: Region, start: int) -> Array:
        slots = (region.addresses() - start) // region.dtype.itemsize
        return slots if region.mask is None else np.where(region.mask, slots, self._spare)

    def _in_step(self) -> bool:
        """Whether no lane reads what another lane of the same repeat writes."""
        repeats = np.arange(len(self._reads)).reshape(-1, 1, 1) * (self._spare + 1)
        reads, writes = self._reads + repeats, self._writes + repeats
        same = reads == writes
        return not (np.isin(reads[~same], writes).any() or np.isin(writes[~same], reads).any())

    def _in_turn(self, step: Compute) -> Compute:
        def run(first: Array, second: Array) -> Array:
            memory, results = np.zeros(self._spare + 1, second.dtype), np.empty(second.shape, second.dtype)
            memory[self._reads] = second
            for repeat, (reads, writes) in enumerate(zip(self._reads, self._writes, strict=True)):
                memory[writes] = results[repeat] = step(first[repeat], memory[reads])
            return results

        return run

    def effect(self, first: Region, compute: Compute) -> Effect:
        """dst = compute(first, src1), where only `first` is bound by the usual rule on overlaps."""
        reads, flow = [first, self._source], self._in_turn(flows.lanes)
        effect = Effect(reads, [self._target], self._in_turn(compute), flow, aliasing=_first_in_order)
        effect.weight += self._reads.nbytes + self._writes.nbytes
        return effect


def _first_in_order(reads: Sequence[Region], writes: Sequence[Region]) -> list[Fault]:
    return overlap.in_order(reads[:1], writes)
