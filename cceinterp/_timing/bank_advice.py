"""Finds the address, or the stride, that ends a bank conflict."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace

from cceinterp._diagnostics.finding import listing
from cceinterp._machine.region import Region
from cceinterp._timing.banks import Stream, repeat_cycles
from cceinterp._timing.costs import Banks
from cceinterp._timing.prices import Price, held
from cceinterp._timing.usage import merged


class BankAdviser:
    """Each address that it offers is in bytes that the launch leaves unused, and is offered for one operand only."""

    def __init__(self, banks: Banks, size: int, taken: Sequence[tuple[int, int]]) -> None:
        self._banks, self._size, self._taken = banks, size, list(taken)
        self._moved: dict[tuple[int, int], int] = {}  # by how many bytes earlier advice has moved a span

    def advice(self, price: Price) -> str | None:
        """None if no one change is enough."""
        assert price.conflict is not None
        streams = price.conflict.streams
        for stream in streams:
            if not self._cured(price, [stream]):
                return self._stride(price, stream)
        where = listing(dict.fromkeys(f"{s.region.place.name} at {s.region.origin:#x}" for s in streams))
        cure = self._move(price) or self._shift(price)
        return cure and f"{where} meet in the same banks: {cure}"

    def _cycles(self, price: Price, streams: Sequence[Stream]) -> int:
        assert price.conflict is not None
        return held(price.cost, repeat_cycles(streams, price.conflict.repeats, price.cost.slope, self._banks))

    def _cured(self, price: Price, streams: Sequence[Stream]) -> bool:
        assert price.conflict is not None
        return self._cycles(price, streams) == price.conflict.ideal

    def _stride(self, price: Price, stream: Stream) -> str | None:
        """For an operand whose own blocks collide, which no address mends."""
        region, row = stream.region, self._banks.row
        if region.index is not None or len(region.shape) != 3:
            return None
        strides = region.strides[0], region.strides[1] + row, region.strides[2]
        place = replace(region.place, buffer=None)  # unbounded, as the user is to lay it out anew
        wider = Region(place, region.dtype, region.shape, strides, region.origin, None, region.mask, "")
        if not self._cured(price, [Stream.of(wider, stream.writes, self._banks)]):
            return None
        stride = region.strides[1] // row
        return (
            f"the blocks of {region.place.name}, at a block stride of {stride}, fall into the same banks: "
            f"pad its layout to a block stride of {stride + 1}"
        )

    def _choices(self, price: Price) -> Iterator[tuple[list[Stream], int, int]]:
        """The operands that could move, with their span. Those that share bytes move together."""
        assert price.conflict is not None
        streams = price.conflict.streams
        spans = [(stream.region.start, stream.region.end) for stream in streams]
        groups = []
        for start, end in merged([(start, end - 1) for start, end in spans]):
            groups.append(([s for s in streams if start <= s.region.start <= end], start, end + 1))
        return iter(sorted(groups, key=lambda group: (group[1:] not in self._moved, -group[1])))

    def _cures(self, price: Price, group: list[Stream], distance: int) -> bool:
        assert price.conflict is not None
        moving = {id(stream) for stream in group}
        rows = distance // self._banks.row
        return self._cured(price, [s.moved(rows) if id(s) in moving else s for s in price.conflict.streams])

    def _move(self, price: Price) -> str | None:
        for group, start, end in self._choices(price):
            earlier = self._moved.get((start, end))
            for distance in self._free_places(start, end) if earlier is None else (earlier,):
                if self._cures(price, group, distance):
                    self._moved[start, end] = distance
                    self._taken = merged([*self._taken, (start + distance, end + distance)])
                    return f"move {_addresses(group, distance)}, which is free"
        return None

    def _free_places(self, start: int, end: int) -> Iterator[int]:
        """Distances to each bank group, at the start of each gap and of each bank."""
        row, groups, bank = self._banks.row, self._banks.groups, self._banks.bank_bytes
        edges = [0, *(edge for span in self._taken for edge in span), self._size]
        gaps = [(low, high) for low, high in zip(edges[::2], edges[1::2], strict=True) if high - low >= end - start]
        for low, high in gaps[-4:]:
            for base in (low, *range(low // bank * bank + bank, high, bank)):
                yield from (d for d in self._distances(base - start, groups, row) if end + d <= high)

    @staticmethod
    def _distances(least: int, groups: int, row: int) -> list[int]:
        """Half a turn of the groups comes first, since it is the usual cure."""
        first = -(-least // row)
        return [row * n for n in sorted(range(first, first + groups), key=lambda n: n % groups != groups // 2)]

    def _shift(self, price: Price) -> str | None:
        """Where UB has no gap that is large enough."""
        row, groups = self._banks.row, self._banks.groups
        for group, _, end in self._choices(price):
            for distance in self._distances(row, groups, row):
                if end + distance <= self._size and self._cures(price, group, distance):
                    return f"move {_addresses(group, distance)}, and make room for those {distance} bytes behind it"
        return None


def _addresses(group: Sequence[Stream], distance: int) -> str:
    return listing(dict.fromkeys(f"{s.region.place.name} to {s.region.origin + distance:#x}" for s in group))
