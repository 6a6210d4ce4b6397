"""How an instruction describes its operands: a Place is where one starts, a Region the elements that it takes."""

from __future__ import annotations

from collections.abc import Sequence
from copy import copy
from dataclasses import dataclass, field, replace
from functools import lru_cache
from math import lcm, prod
from typing import Any

import numpy as np

from cceinterp._diagnostics.finding import Fault
from cceinterp._memory import footprint
from cceinterp._memory.dtypes import Array, DType
from cceinterp._memory.extent import Extent
from cceinterp._memory.footprint import Footprint
from cceinterp._spec.model import Buffer

# No instruction can move more than the largest buffer holds without rewriting the same bytes many times over.
MAX_REGION_BYTES = 8 << 20


PINNED = 0  # in Place.needs: the plan holds only at this very address
_BLOCK = 32
_new = object.__new__


@dataclass(slots=True, eq=False)
class Place:
    """A pointer operand, as semantics see it.

    A plan is used again where its pointers have moved, so semantics ask for `address` or `is_aligned` when they depend
    on where a place lies. Both leave a note in `needs`.
    """

    name: str
    dtype: DType
    buffer: Buffer | None  # None for GM
    start: int = 0  # always 0 in GM, where the address is added when the instruction is issued
    slot: int = -1  # its position among the arguments, if it is one
    high: int = 0  # the second address that some pointers carry in their upper bits
    extent: Extent | None = None
    needs: dict[int, int] = field(default_factory=dict)  # of the whole call, by slot: an alignment, or PINNED
    peer: int | None = None  # in the buffer of this core of the block (0 cube, 1 and 2 vector), not our own

    @property
    def address(self) -> int:
        self.needs[self.slot] = PINNED
        return self.start

    def is_aligned(self, size: int) -> bool:
        self.needs[self.slot] = lcm(self.needs.get(self.slot, 1), size)
        return self.start % size == 0

    @property
    def space(self) -> str:
        return self.buffer.name if self.buffer else "gm"

    def on_peer(self, peer: int) -> Place:
        return replace(self, peer=peer)

    def region(
        self,
        shape: Sequence[int],
        strides: Sequence[int] | None = None,
        *,
        dtype: Any = None,
        offset: int = 0,
        mask: Array | None = None,
        kind: str = "",
    ) -> Region:
        """Elements at byte `strides` (by default dense), from `offset` bytes after this place.

        `dtype` is a NumPy dtype, by default the pointer's storage type. `mask`, broadcast to `shape`, marks the
        active elements: the others are not accessed, read as anything, and need not be in bounds.
        """
        dtype = self.dtype.storage if dtype is None else np.dtype(dtype)
        shape = tuple(shape)
        if strides is None:
            strides = [dtype.itemsize * prod(shape[axis + 1 :]) for axis in range(len(shape))]
        strides = tuple(stride if count > 1 else 0 for count, stride in zip(shape, strides, strict=True))
        return Region(self, dtype, shape, strides, self.start + offset, None, mask, kind)

    def run(self, count: int, lanes: int = 0) -> Region:
        """`count` elements side by side, of which a vector instruction takes `lanes` in each repeat.

        It is `region((count,))` for a count above 0, made quickly, since lengths change from call to call.
        """
        region = _run(self, self.dtype.storage, self.start, count, lanes)
        self.check_bounds(region.start, region.end)
        return region

    def scattered(self, offsets: Array, *, dtype: Any = None, mask: Array | None = None, kind: str = "") -> Region:
        """The elements at the given byte `offsets` from this place, in an array of the same shape."""
        dtype = self.dtype.storage if dtype is None else np.dtype(dtype)
        return Region(self, dtype, offsets.shape, (), self.start, offsets.astype(np.int64), mask, kind)

    def check_bounds(self, start: int, end: int) -> None:
        """Refuses on-chip addresses [start, end) if they leave the buffer or the pointer's extent."""
        if (buffer := self.buffer) is not None:
            if (extent := self.extent) is not None and (start < extent.start or end > extent.end):
                raise out_of_bounds(self.name, buffer.label, start, end, extent)
            if start < 0 or end > buffer.bytes:
                raise out_of_bounds(self.name, buffer.label, start, end, Extent(0, buffer.bytes, buffer.label))


def span_text(label: str, start: int, end: int) -> str:
    return f"{label}[{start:#x}:{end:#x}]"


def out_of_bounds(operand: str, label: str, start: int, end: int, limit: Extent) -> Fault:
    size = limit.end - limit.start
    excess = f"{limit.start - start:,} bytes before" if start < limit.start else f"{end - limit.end:,} bytes past"
    fault = Fault(
        "out-of-bounds",
        f"{operand} reaches {span_text(label, start, end)}, {excess} the {size:,} bytes of {limit.label}",
        f"check the address of {operand}, the counts, and the unit of each stride (a gap starts where a burst ends)",
        operand=operand,
    )
    fault.span = start - limit.start, end - limit.start, size
    return fault


class Region:
    """The elements that one operand reads or writes. Making one checks on-chip bounds.

    `kind` marks writes that are ordered among themselves without flags: "stream" for large mads, and
    "atomic <operation> <type>".
    """

    __slots__ = (
        *("_footprint", "contiguous", "dtype", "end", "index", "kind", "lanes"),
        *("mask", "origin", "place", "shape", "start", "strides"),
    )

    def __init__(
        self,
        place: Place,
        dtype: np.dtype[Any],
        shape: tuple[int, ...],
        strides: tuple[int, ...],
        origin: int,
        index: Array | None,
        mask: Array | None,
        kind: str,
    ) -> None:
        self.place, self.dtype, self.shape, self.strides, self.origin = place, dtype, shape, strides, origin
        self.kind = kind
        self.lanes, self.contiguous = 0, False  # as Place.run sets them
        self.mask = None if mask is None or mask.all() else np.broadcast_to(mask, shape)
        self.index: Array | None = None  # if not strided: byte offsets from `start`, 0 where inactive
        self._footprint: Footprint | None = None
        self.start = self.end = origin  # the span of the active elements
        if 0 in shape or (mask is not None and not mask.any()):
            return
        if index is not None:
            self._scatter(index)
            return
        first, last = _reach(shape, strides, dtype)
        self.start, self.end = origin + first, origin + last
        if self.mask is None or self.nbytes > MAX_REGION_BYTES:
            place.check_bounds(self.start, self.end)
        elif place.buffer is None or self.start < 0 or self.end > place.buffer.bytes:
            self._scatter(footprint.offsets(shape, strides))  # no view can span the inactive elements
        else:
            assert mask is not None
            first, self._footprint = _masked(shape, strides, dtype.itemsize, mask.shape, mask.tobytes())
            self.start = origin + first
            self.end = self.start + self._footprint.span
            place.check_bounds(self.start, self.end)

    def _scatter(self, offsets: Array) -> None:
        active = offsets if self.mask is None else offsets[self.mask]
        first = int(active.min())
        self.start, self.end = self.origin + first, self.origin + int(active.max()) + self.dtype.itemsize
        self.place.check_bounds(self.start, self.end)
        self.index = offsets - first if self.mask is None else np.where(self.mask, offsets - first, 0)

    @property
    def empty(self) -> bool:
        return self.start == self.end

    @property
    def nbytes(self) -> int:
        """The size of its array, with inactive and repeated elements."""
        return prod(self.shape) * self.dtype.itemsize

    @property
    def active_bytes(self) -> int:
        return self.nbytes if self.mask is None else int(np.count_nonzero(self.mask)) * self.dtype.itemsize

    @property
    def footprint(self) -> Footprint:
        if self._footprint is None:
            if self.contiguous:
                self._footprint = Footprint(size := self.end - self.start, size)
            elif self.index is None:
                self._footprint = footprint.strided(self.shape, self.strides, self.dtype.itemsize)
            else:
                self._footprint = footprint.from_starts(self.index, self.dtype.itemsize)
        return self._footprint

    def addresses(self) -> Array:
        """The address of each element; meaningless for inactive ones."""
        if self.index is not None:
            return self.index + self.start
        return footprint.offsets(self.shape, self.strides) + self.origin

    def in_repeats(self) -> Region:
        """The same elements with the repeat as axis 0, which a run does without."""
        if not self.lanes:
            return self
        repeats, size = -(-self.shape[0] // self.lanes), self.dtype.itemsize
        shape = repeats, -(-self.lanes * size // _BLOCK), min(_BLOCK // size, self.lanes)
        mask = (np.arange(repeats * self.lanes) < self.shape[0]).reshape(shape)
        place = replace(self.place, start=self.origin, extent=None)
        return place.region(shape, dtype=self.dtype, mask=mask, kind=self.kind)

    @property
    def view_span(self) -> tuple[int, int]:
        """From where to where its array lies, which for a strided one includes the inactive elements."""
        if self.index is not None:
            return self.start, self.end
        first, last = _reach(self.shape, self.strides, self.dtype)
        return self.origin + first, self.origin + last

    def moved(self, distance: int) -> Region:
        """The same elements `distance` bytes further on."""
        region = copy(self)
        region.start, region.end, region.origin = self.start + distance, self.end + distance, self.origin + distance
        return region

    def resized(self, count: int) -> Region:
        """A run with another number of elements."""
        return _run(self.place, self.dtype, self.start, count, self.lanes)

    def write_in_order(self) -> None:
        """Makes the last of several writes to one element win, which a strided assignment does not promise."""
        if self.index is None:
            self._scatter(footprint.offsets(self.shape, self.strides))


def _run(place: Place, dtype: np.dtype[Any], start: int, count: int, lanes: int) -> Region:
    region, size = _new(Region), dtype.itemsize
    region.place = place
    region.dtype = dtype
    region.shape = (count,)
    region.strides = (size,)
    region.origin = region.start = start
    region.end = start + count * size
    region.index = region.mask = region._footprint = None
    region.kind, region.lanes, region.contiguous = "", lanes, True
    return region


def _reach(shape: tuple[int, ...], strides: tuple[int, ...], dtype: np.dtype[Any]) -> tuple[int, int]:
    """Where the elements of a strided array start and end, counted from its element 0."""
    first, last = 0, dtype.itemsize
    for count, stride in zip(shape, strides, strict=True):
        if stride < 0:
            first += (count - 1) * stride
        else:
            last += (count - 1) * stride
    return first, last


@lru_cache(maxsize=1024)
def _masked(
    shape: tuple[int, ...], strides: tuple[int, ...], size: int, mask_shape: tuple[int, ...], mask: bytes
) -> tuple[int, Footprint]:
    active = footprint.offsets(shape, strides)[np.broadcast_to(np.frombuffer(mask, bool).reshape(mask_shape), shape)]
    return int(active.min()), footprint.from_starts(active, size)
