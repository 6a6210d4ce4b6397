"""How an instruction describes its operands: a Place is where one starts, a Region the elements that it takes."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from math import prod
from typing import Any

import numpy as np

from cceinterp._diagnostics.finding import Fault
from cceinterp._memory import footprint
from cceinterp._memory.dtypes import Array, DType
from cceinterp._memory.footprint import Footprint
from cceinterp._memory.pointer import Extent
from cceinterp._spec.model import Buffer

# No instruction can move more than the largest buffer holds without rewriting the same bytes many times over.
MAX_REGION_BYTES = 8 << 20


@dataclass(frozen=True, slots=True)
class Place:
    """A pointer operand, as semantics see it."""

    name: str
    dtype: DType
    buffer: Buffer | None  # None for GM
    address: int = 0  # always 0 in GM, where the address is added when the instruction is issued
    slot: int = -1  # of a GM pointer: its position among the arguments
    high: int = 0  # the second address that some pointers carry in their upper bits
    extent: Extent | None = None
    peer: int | None = None  # in the buffer of this core of the block (0 cube, 1 and 2 vector), not our own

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
        return Region(self, dtype, shape, strides, self.address + offset, None, mask, kind)

    def scattered(self, offsets: Array, *, dtype: Any = None, mask: Array | None = None, kind: str = "") -> Region:
        """The elements at the given byte `offsets` from this place, in an array of the same shape."""
        dtype = self.dtype.storage if dtype is None else np.dtype(dtype)
        return Region(self, dtype, offsets.shape, (), self.address, offsets.astype(np.int64), mask, kind)

    def check_bounds(self, start: int, end: int) -> None:
        """Refuses on-chip addresses [start, end) if they leave the buffer or the pointer's extent."""
        if (buffer := self.buffer) is not None:
            for limit in filter(None, (self.extent, Extent(0, buffer.bytes, buffer.label))):
                if start < limit.start or end > limit.end:
                    raise out_of_bounds(self.name, buffer.label, start, end, limit)


def span_text(label: str, start: int, end: int) -> str:
    return f"{label}[{start:#x}:{end:#x}]"


def out_of_bounds(operand: str, label: str, start: int, end: int, limit: Extent) -> Fault:
    size = limit.end - limit.start
    excess = f"{limit.start - start:,} bytes before" if start < limit.start else f"{end - limit.end:,} bytes past"
    return Fault(
        "out-of-bounds",
        f"{operand} reaches {span_text(label, start, end)}, {excess} the {size:,} bytes of {limit.label}",
        f"check the address of {operand}, the counts, and the unit of each stride (a gap starts where a burst ends)",
        operand=operand,
    )


class Region:
    """The elements that one operand reads or writes. Making one checks on-chip bounds.

    `kind` marks writes that are ordered among themselves without flags: "stream" for large mads, and
    "atomic <operation> <type>".
    """

    __slots__ = ("_footprint", "dtype", "end", "index", "kind", "mask", "origin", "place", "shape", "start", "strides")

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
        self.mask = None if mask is None or mask.all() else np.broadcast_to(mask, shape)
        self.index: Array | None = None  # if not strided: byte offsets from `start`, 0 where inactive
        self._footprint: Footprint | None = None
        self.start = self.end = origin  # the span of the active elements
        if 0 in shape or (mask is not None and not mask.any()):
            return
        if index is not None:
            self._scatter(index)
            return
        steps = [(count - 1) * stride for count, stride in zip(shape, strides, strict=True)]
        self.start += sum(step for step in steps if step < 0)
        self.end += sum(step for step in steps if step > 0) + dtype.itemsize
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
            if self.index is None:
                self._footprint = footprint.strided(self.shape, self.strides, self.dtype.itemsize)
            else:
                self._footprint = footprint.from_starts(self.index, self.dtype.itemsize)
        return self._footprint

    def addresses(self) -> Array:
        """The address of each element; meaningless for inactive ones."""
        if self.index is not None:
            return self.index + self.start
        return footprint.offsets(self.shape, self.strides) + self.origin

    def write_in_order(self) -> None:
        """Makes the last of several writes to one element win, which a strided assignment does not promise."""
        if self.index is None:
            self._scatter(footprint.offsets(self.shape, self.strides))


@lru_cache(maxsize=1024)
def _masked(
    shape: tuple[int, ...], strides: tuple[int, ...], size: int, mask_shape: tuple[int, ...], mask: bytes
) -> tuple[int, Footprint]:
    active = footprint.offsets(shape, strides)[np.broadcast_to(np.frombuffer(mask, bool).reshape(mask_shape), shape)]
    return int(active.min()), footprint.from_starts(active, size)
