"""Binds a plan to other on-chip addresses, and in count mode to another count, than those that it was made for."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from cceinterp._machine.effect import Effect
from cceinterp._machine.state import Plan
from cceinterp._memory.buffers import Access, Bank
from cceinterp._memory.region import PINNED, Region

Bound = tuple[Plan, Any]  # a plan, and its Accesses to the core's own buffers


def count_of(registers: Mapping[str, Any]) -> int | None:
    """The number of elements that the mask gives, in count mode."""
    return registers["mask0"] if registers.get("mask_count_mode") else None


class Shape:
    """A plan that drew no finding. It stands for every call whose operands fit and overlap as its own did."""

    def __init__(
        self, plan: Plan, effect: Effect, args: tuple[Any, ...], needs: Mapping[int, int], count: int | None
    ) -> None:
        self._plan, self._effect = plan, effect
        self._pointers = [(slot, args[slot].address, align) for slot, align in needs.items()]
        self.count = count  # the mask's count, if the plan depends on one
        self.resizable = bool(self.count) and all(region.lanes for region in effect.regions)
        self._pairs: list[tuple[int, int, int | None, bool]] | None = None

    def bind(self, args: tuple[Any, ...], bank: Bank, count: int | None) -> Bound | None:
        """None if the call has to be planned for itself."""
        distances = {}
        for slot, address, align in self._pointers:
            distances[slot] = distance = args[slot].address - address
            if distance if align == PINNED else distance % align:
                return None
        plan, resized = self._plan, count != self.count and self.resizable
        if resized and not count:
            return None
        accesses: list[Any] = []
        for region, kind in zip(self._effect.regions, self._effect.kinds, strict=True):
            place = region.place
            if (buffer := place.buffer) is None:
                accesses.append(None)
                continue
            if resized:
                region = region.resized(region.shape[0] * count // self.count)  # type: ignore[operator]
            distance = distances.get(place.slot, 0)
            first, last = (region.start, region.end) if region.mask is None else region.view_span
            if first + distance < 0 or last + distance > buffer.bytes:
                return None
            if place.slot in distances and (extent := args[place.slot]._extent) is not None:
                if region.start + distance < extent.start or region.end + distance > extent.end:
                    return None
            accesses.append(bank.bind(region, kind, distance))
        if not self._overlap_alike(accesses, resized):
            return None
        if resized:
            registers = {**plan.registers, "mask0": count}
            plan = Plan(plan.name, plan.pipe, plan.action, plan.intrinsic, plan.form, plan.operands, registers)
        return plan, accesses

    def _overlap_alike(self, accesses: list[Access], resized: bool) -> bool:
        if self._pairs is None:
            self._pairs = _pairs(self._effect.regions, len(self._effect.reads))
        for n, m, gap, coincide in self._pairs:
            one, other = accesses[n], accesses[m]
            if gap is None:
                if one.start < other.end and other.start < one.end:
                    return False
            elif other.start - one.start != gap or (resized and not coincide):
                return False
        return True


def _pairs(regions: list[Region], reads: int) -> list[tuple[int, int, int | None, bool]]:
    """Each write with each Region before it in its buffer: their distance if they meet, and whether they coincide."""
    pairs = []
    for n, one in enumerate(regions[reads:], reads):
        for m, other in enumerate(regions[:n]):
            if one.place.buffer is other.place.buffer and one.place.buffer is not None:
                gap = other.start - one.start if one.start < other.end and other.start < one.end else None
                pairs.append((n, m, gap, (one.start, one.end) == (other.start, other.end)))
    return pairs
