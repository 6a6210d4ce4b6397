"""Bytes with their shadow, and accesses to them."""

from __future__ import annotations

from typing import Any

import numpy as np

from cceinterp._memory.dtypes import Array
from cceinterp._memory.footprint import block_masks
from cceinterp._memory.region import Region, span_text
from cceinterp._spec.model import Buffer

POISON = 0x7FC5  # a NaN as half and as bfloat16 and, doubled, as float32

# A byte's tag is 0 if it is defined. Otherwise its low 8 bits mark the undefined bits, and the rest names the
# instruction that first read them (definedness.py), or is 0 if none has.
Tag = np.uint32
UNWRITTEN = 0xFF
_LISTED_WRITES = 4096


class Memory:
    """An on-chip buffer, or one GM array for the length of a launch."""

    def __init__(self, space: str, label: str, data: Array, shadow: Array | None, address: int = 0) -> None:
        self.space, self.label, self.data, self.address = space, label, data, address
        self.size = data.size
        self._shadow = shadow
        self.epoch = 0 if shadow is None else 1  # grows whenever a byte may have become undefined
        self.history: Any = None  # the race checker's

    @property
    def shadow(self) -> Array | None:
        """A tag per byte; None where everything counts as written."""
        return self._shadow

    def refresh(self, start: int, end: int) -> None:
        """Brings the shadow of these bytes up to date before it is read."""

    def surely_defined(self, access: Access) -> bool:
        """A quick test that suffices for most reads: every byte from its first to its last is defined."""
        shadow, footprint = self.shadow, access.region.footprint
        assert shadow is not None
        return footprint.span <= 16 * footprint.size and not shadow[access.start : access.end].max()

    def define(self, access: Access) -> None:
        shadow = self.shadow
        if shadow is not None and access.region.footprint.dense:
            shadow[access.start : access.end] = 0
        else:
            access.store_tags(0)


class OnChipMemory(Memory):
    """Most kernels read only whole blocks that they have written, so the shadow is made when it is first needed.

    Until then, a bit per 32-byte block and the list of writes stand in for it.
    """

    def __init__(self, buffer: Buffer) -> None:
        super().__init__(buffer.name, buffer.label, np.empty(buffer.bytes, np.uint8), None)
        self.buffer = buffer
        self._zeroed = buffer.state and not buffer.setter
        self._defined_blocks = 0
        self._writes: list[Access] = []
        self.high_water = buffer.bytes  # nothing at or past this address has been written
        self.clear()
        self.high_water = 0

    @property
    def shadow(self) -> Array:
        if self._shadow is None:
            self._shadow = np.full(self.size, 0 if self._zeroed else UNWRITTEN, Tag)
            while self._writes:
                super().define(self._writes.pop())
        return self._shadow

    def surely_defined(self, access: Access) -> bool:
        if self._shadow is None:
            touched, _ = block_masks(access.region.footprint, access.start)
            if touched & self._defined_blocks == touched:
                return True
        return super().surely_defined(access)

    def define(self, access: Access) -> None:
        if self._shadow is None and len(self._writes) < _LISTED_WRITES:
            self._defined_blocks |= block_masks(access.region.footprint, access.start)[1]
            self._writes.append(access)
        else:
            super().define(access)

    def clear(self) -> None:
        end = self.high_water + 1 & ~1
        self.data[:end].view(np.uint16)[:] = 0 if self._zeroed else POISON
        if self._shadow is not None:
            self._shadow[:end] = 0 if self._zeroed else UNWRITTEN
        self._defined_blocks = 0
        self._writes.clear()
        self.epoch += 1
        if self.history is not None:
            self.history.clear()


class Access:
    """A Region bound to a Memory. `kind` is "read", "write", or the Region's own kind of write."""

    __slots__ = ("cell", "defined_at", "kind", "memory", "origin", "region", "start", "view")

    def __init__(self, memory: Memory, region: Region, base: int, kind: str) -> None:
        self.memory, self.region, self.kind = memory, region, kind
        self.start = base + region.start
        self.defined_at = 0  # the memory's epoch at which all these bytes were last known to be defined
        self.cell: Any = None  # the race checker's
        if region.index is None:
            self.origin = base + region.origin
            self.view: Array = np.ndarray(region.shape, region.dtype, memory.data, self.origin, region.strides)
        else:  # an element at every byte, for the index to choose from
            self.origin = self.start
            count = region.end - region.start - region.dtype.itemsize + 1
            self.view = np.ndarray((count,), region.dtype, memory.data, self.origin, (1,))

    @property
    def end(self) -> int:
        return self.start + self.region.end - self.region.start

    def __str__(self) -> str:
        return span_text(self.memory.label, self.start, self.end)

    def load(self) -> Array:
        """The elements; possibly a live view, so not to be modified."""
        index = self.region.index
        return self.view if index is None else self.view[index]

    def store(self, values: Array) -> None:
        region = self.region
        if region.mask is None and region.index is None:
            self.view[...] = values
        else:
            _assign(self.view, region.index, region.mask, values, region.shape)

    def _shadow_view(self) -> Array:
        shadow, view = self.memory.shadow, self.view
        assert shadow is not None
        step = shadow.itemsize
        strides = (*(stride * step for stride in view.strides), step)
        return np.ndarray((*view.shape, view.itemsize), shadow.dtype, shadow, self.origin * step, strides)

    def load_tags(self) -> Array:
        """The tag of each byte, as an array of the region's shape with one more axis; 0 where inactive."""
        region = self.region
        self.memory.refresh(self.start, self.end)
        tags = self._shadow_view()
        if region.index is not None:
            tags = tags[region.index]
        return tags if region.mask is None else tags * region.mask[..., None]

    def store_tags(self, tags: Array | int) -> None:
        """Gives all bytes of each element the element's tag."""
        region, view = self.region, self._shadow_view()
        values = np.asarray(tags, view.dtype)[..., None]
        mask = region.mask
        if region.index is None and mask is not None:
            mask = mask[..., None]
        _assign(view, region.index, mask, values, (*region.shape, region.dtype.itemsize))


def _assign(view: Array, index: Array | None, mask: Array | None, values: Array, shape: tuple[int, ...]) -> None:
    if index is None:
        np.copyto(view, values, casting="unsafe", where=True if mask is None else mask)
    elif mask is None:
        view[index] = values
    else:
        view[index[mask]] = np.broadcast_to(values, shape)[mask]


class Bank:
    """The on-chip memories of one core. Blocks that run one after another share one, cleared in between."""

    def __init__(self) -> None:
        self.memories: dict[str, OnChipMemory] = {}
        self.bound: dict[object, Any] = {}  # the on-chip Accesses of each plan that has run here

    def memory(self, buffer: Buffer) -> OnChipMemory:
        if (memory := self.memories.get(buffer.name)) is None:
            memory = self.memories[buffer.name] = OnChipMemory(buffer)
        return memory

    def bind(self, region: Region, kind: str, base: int = 0) -> Access:
        assert region.place.buffer is not None
        memory = self.memory(region.place.buffer)
        if kind != "read":
            memory.high_water = max(memory.high_water, base + region.end)
        return Access(memory, region, base, kind)

    def clear(self) -> None:
        for memory in self.memories.values():
            memory.clear()
