"""The bytes and the arithmetic of a launch, against what the chip could do."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator
from math import ceil, prod

from cceinterp._machine.state import Instruction, Launch
from cceinterp._memory.footprint import Footprint
from cceinterp._semantics.vector.lanes import REPEAT
from cceinterp._spec.pipes import V
from cceinterp._timing.model.costs import Chip
from cceinterp._timing.model.prices import Price
from cceinterp._timing.model.usage import merged
from cceinterp._timing.reports.data import Throughput

_PRODUCTS = 16 * 16  # dot products that the cube computes in a cycle; their length depends on the dtype


class WorkDone:
    def __init__(self) -> None:
        self._moved = 0
        self._read: defaultdict[object, set[tuple[int, Footprint]]] = defaultdict(set)
        self._written: set[object] = set()
        self._operations = {"cube": 0, "vector": 0}
        self._least = {"cube": 0.0, "vector": 0.0}  # the cycles of those at the peak of one core

    def executed(self, instruction: Instruction, price: Price) -> None:
        if price.through_gm is not None:
            self._moved += price.bytes
            if (access := instruction.accesses[price.through_gm]).kind == "read":
                self._read[access.memory].add((access.start, access.region.footprint))
            else:
                self._written.add(access.memory)
        elif price.cost.unit == "step":
            products = prod(instruction.plan.operands[side] for side in "mkn")
            steps = (price.cycles - price.cost.fixed) / price.cost.slope  # fewer than its depth gives, in HF32
            self._operations["cube"] += 2 * products
            self._least["cube"] += min(products / _PRODUCTS / price.cost.depth, steps)
        elif price.cost.unit == "repeat" and instruction.pipe.index == V:
            widest = max((access.region for access in instruction.accesses), key=lambda region: region.active_bytes)
            self._operations["vector"] += widest.active_bytes // widest.dtype.itemsize
            self._least["vector"] += widest.active_bytes / REPEAT

    def _inputs(self) -> int:
        """The different bytes that it reads of the arrays that it does not write: they cannot be in L2 yet."""
        total = 0
        for tiles in (tiles for memory, tiles in self._read.items() if memory not in self._written):
            spans = merged([(start, start + footprint.span) for start, footprint in tiles])
            total += min(sum(footprint.size for _, footprint in tiles), sum(end - start for start, end in spans))
        return total

    def throughput(self, launch: Launch, chip: Chip, cycles: int, scale: float) -> Iterator[Throughput]:
        """`scale` is the number of blocks that the estimate is for, over the number that ran."""

        def measured(name: str, unit: str, amount: float, least: float) -> Throughput:
            giga = amount * chip.megahertz / 1000
            return Throughput(name, unit, round(giga / cycles, 3), round(giga / least, 3), ceil(least))

        shared = launch.options.gm_shared_rate or chip.gm.shared_rate
        if scale == 1 and (inputs := self._inputs()):  # what other blocks read is not known
            yield measured("GM, first reads", "GB/s", inputs, inputs / shared)
        if moved := self._moved * scale:
            through_l2 = chip.gm.l2_rate * max(shared / chip.gm.shared_rate, 1)
            yield measured("GM and L2, all", "GB/s", moved, moved / through_l2)
        cubes = launch.options.cores or launch.target.cores
        for unit, cores in (("cube", cubes), ("vector", 2 * cubes)):
            if operations := self._operations[unit] * scale:
                yield measured(unit.title(), "GFLOP/s", operations, self._least[unit] * scale / cores)
