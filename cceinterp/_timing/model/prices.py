"""What one instruction costs and moves, wherever in time it stands."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from math import ceil
from typing import NamedTuple

import numpy as np

from cceinterp._machine.deferred import Deferred
from cceinterp._machine.state import Instruction, Launch, Plan
from cceinterp._memory.buffers import Access, Memory
from cceinterp._memory.footprint import Footprint
from cceinterp._memory.region import Region
from cceinterp._semantics.sync.cross_core import Signal, WaitForSignal
from cceinterp._semantics.sync.flags import Barrier, BarrierAll, Set, Wait
from cceinterp._semantics.sync.mutexes import Lock, Unlock
from cceinterp._semantics.vector.lanes import REPEAT
from cceinterp._spec.pipes import M, S, V
from cceinterp._timing.model.banks import Stream, repeat_cycles
from cceinterp._timing.model.costs import ONE_CYCLE, Chip, Cost

WORK, SET, WAIT, BARRIER, BARRIER_ALL, SIGNAL = range(6)
_ROLES = (
    ((Set, Unlock), SET),
    ((Wait, WaitForSignal, Lock), WAIT),
    (Barrier, BARRIER),
    (BarrierAll, BARRIER_ALL),
    (Signal, SIGNAL),
)
_REMEMBERED_PLANS = 16384
_SIDE = 16  # of a fractal


@dataclass(frozen=True)
class BankConflict:
    """A vector instruction that the banks slow down."""

    streams: Sequence[Stream]
    repeats: int
    ideal: int  # its cycles without the conflict


@dataclass(eq=False)
class Price:
    role: int
    cost: Cost
    cycles: int = 1  # how long it holds its pipe; for a transfer through GM, a lower bound
    path: str = ""  # of a transfer, such as "GM -> UB"
    bytes: int = 0
    through_gm: int | None = None  # of a DMA transfer: which of its accesses is the one to GM
    conflict: BankConflict | None = None


class Transfer(NamedTuple):
    """The part of an instruction that goes through GM."""

    tile: tuple[Memory, int, Footprint]  # its array, and where in that it starts
    bytes: float  # as GM is charged for them
    writes: bool
    rows: int = 1
    bypasses: bool = False  # whether a hint keeps it out of L2


def held(cost: Cost, cycles: float) -> int:
    return max(cost.minimum, ceil(cost.fixed + cycles))


class Prices:
    def __init__(self, launch: Launch, chip: Chip | None) -> None:
        self._target, self._chip = launch.target, chip
        self._known: dict[object, Price] = {}

    def of(self, instruction: Instruction) -> Price:
        plan = instruction.plan
        key = plan, *[access.start for access in instruction.accesses if plan.pipe == V]  # banks matter there
        if (price := self._known.get(key)) is None:
            price = self._price(plan, instruction.accesses)
            if len(self._known) > _REMEMBERED_PLANS:
                self._known.clear()
            if not isinstance(plan.action, Deferred):
                self._known[key] = price
        return price

    def _price(self, plan: Plan, accesses: Sequence[Access]) -> Price:
        role = next((role for kinds, role in _ROLES if isinstance(plan.action, kinds)), WORK)
        data = [access for access in accesses if not (access.region.place.buffer and access.region.place.buffer.state)]
        reads = [access.placed().in_repeats() for access in data if access.kind == "read"]
        writes = [access.placed().in_repeats() for access in data if access.kind != "read"]
        cost = self._chip.cost(plan.name, str(reads[0].place.dtype) if reads else "") if self._chip else ONE_CYCLE
        if cost.unit and not data:  # a count of zero
            cost = ONE_CYCLE
        price = Price(role, cost, held(cost, 0))
        if data and plan.pipe == V and plan.name in ("load", "store", "atomic"):
            price.path = f"threads -> {_label(writes[0])}" if writes else f"{_label(reads[0])} -> threads"
            price.bytes = (writes or reads)[0].active_bytes
        elif data and (plan.pipe not in (V, M) or plan.name.startswith("copy_")):
            price.path, price.bytes = _moved(plan, reads, writes)
        if cost.unit == "byte":
            in_gm = [n for n, access in enumerate(accesses) if access.memory.space == "gm"]
            price.through_gm = in_gm[-1] if in_gm else None
            price.cycles = held(cost, 0 if in_gm else price.bytes / _rate(plan, cost))
        elif cost.unit == "step":
            price.cycles = held(cost, self._steps(plan, cost) * cost.slope)
        elif cost.unit == "result":
            price.cycles = held(cost, ceil(sum(region.active_bytes for region in writes) / REPEAT) * cost.slope)
        elif cost.unit == "repeat":
            self._repeated(price, reads, writes)
        return price

    def _steps(self, plan: Plan, cost: Cost) -> int:
        depth, control = cost.depth, self._target.registers["ctrl"].layout
        if cost.hf32_depth and control and control.decode(plan.registers.get("ctrl", 0))["hf32_mode"]:
            depth = cost.hf32_depth
        m, k, n = (plan.operands[side] for side in "mkn")
        return ceil(m / _SIDE) * ceil(n / _SIDE) * ceil(k / depth)

    def _repeated(self, price: Price, reads: list[Region], writes: list[Region]) -> None:
        assert self._chip is not None
        cost, banks = price.cost, self._chip.banks
        repeats = ceil(max(region.nbytes for region in (*reads, *writes)) / REPEAT)
        price.cycles = ideal = held(cost, repeats * cost.slope)
        if cost.banks:
            streams = [
                Stream.of(region, written, banks)
                for regions, written in ((reads, False), (writes, True))
                for region in regions
                if region.shape[:1] == (repeats,) and 2 * region.nbytes >= repeats * REPEAT  # not bits or sums
            ]
            price.cycles = held(cost, repeat_cycles(streams, repeats, cost.slope, banks))
            price.conflict = BankConflict(streams, repeats, ideal) if price.cycles > ideal else None


def _rate(plan: Plan, cost: Cost) -> float:
    if (rates := cost.strided_rates) and plan.operands["stride_w"] > 1:
        return rates.get(str(plan.operands["stride_w"]), rates["other"])
    return cost.rate


def _label(region: Region) -> str:
    return region.place.buffer.label if region.place.buffer else "GM"


def _moved(plan: Plan, reads: list[Region], writes: list[Region]) -> tuple[str, int]:
    """The path of a transfer, and its bytes: those in GM if it has an end there, or else those that arrive."""
    other = "scalar" if plan.pipe == S else "constant"
    source, target = (_label(regions[0]) if regions else other for regions in (reads, writes))
    counted, label = (reads, source) if not writes or source == "GM" else (writes, target)
    return f"{source} -> {target}", sum(region.active_bytes for region in counted if _label(region) == label)


def transfer_of(access: Access, size: int, chip: Chip, bypasses: bool = False) -> Transfer:
    """Of `size` bytes. GM is charged more for short rows, and for those that straddle a line."""
    footprint, line = access.region.footprint, chip.gm.line
    charged, rows = _charged(footprint, access.start % line, size, line, chip.gm.shortest_row)
    return Transfer((access.memory, access.start, footprint), charged, access.kind != "read", rows, bypasses)


@lru_cache(maxsize=4096)
def _charged(footprint: Footprint, lead: int, size: int, line: int, shortest: int) -> tuple[float, int]:
    lengths = footprint.ends - footprint.starts
    lines = ((footprint.starts + lead) % line + lengths - 1) // line + 1
    return max(size, float((np.maximum(lengths, shortest) * lines / -(-lengths // line)).sum())), len(lengths)
