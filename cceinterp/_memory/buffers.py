"""The bytes of a buffer or an array, and accesses to them."""

from __future__ import annotations

from typing import Any

import numpy as np

from cceinterp._memory.dtypes import Array
from cceinterp._memory.region import Region, span_text
from cceinterp._spec.model import Buffer

POISON = 0x7FC5  # a NaN as half and as bfloat16 and, doubled, as float32
UNWRITTEN = 0xFF  # marks a byte of which no bit has been written


class Memory:
    """An on-chip buffer, or one GM array for the length of a launch."""

    def __init__(self, space: str, label: str, data: Array, address: int = 0) -> None:
        self.space, self.label, self.data, self.address = space, label, data, address
        self.size = data.size


class OnChipMemory(Memory):
    def __init__(self, buffer: Buffer) -> None:
        super().__init__(buffer.name, buffer.label, np.empty(buffer.bytes, np.uint8))
        self.buffer = buffer
        self.zeroed = buffer.state and not buffer.setter  # whether it starts as zeros, and not as poison
        self.high_water = buffer.bytes  # nothing at or past this address has been written
        self.clear()
        self.high_water = 0

    def clear(self) -> None:
        self.data[: self.high_water + 1 & ~1].view(np.uint16).fill(0 if self.zeroed else POISON)


class Access:
    """A Region bound to a Memory. `kind` is "read", "write", or the Region's own kind of write."""

    __slots__ = ("end", "kind", "memory", "origin", "region", "start", "view")

    def __init__(self, memory: Memory, region: Region, base: int, kind: str) -> None:
        self.memory, self.region, self.kind = memory, region, kind
        self.start, self.end = base + region.start, base + region.end
        if region.index is None:
            self.origin = base + region.origin
            self.view: Array = np.ndarray(region.shape, region.dtype, memory.data, self.origin, region.strides)
        else:  # an element at every byte, for the index to choose from
            self.origin = self.start
            count = region.end - region.start - region.dtype.itemsize + 1
            self.view = np.ndarray((count,), region.dtype, memory.data, self.origin, (1,))

    def __str__(self) -> str:
        return span_text(self.memory.label, self.start, self.end)

    def placed(self) -> Region:
        """Its Region at the address that it is bound to."""
        return self.region.moved(self.start - self.region.start)

    def load(self) -> Array:
        """The elements; possibly a live view, so not to be modified."""
        index = self.region.index
        return self.view if index is None else self.view[index]

    def store(self, values: Array) -> None:
        region = self.region
        if region.mask is None and region.index is None:
            self.view[...] = values
        else:
            assign(self.view, region.index, region.mask, values, region.shape)

    def show(self, data: bytes) -> None:
        """Makes this read of GM see `data` in place of the bytes from its start to its end."""
        view = self.view
        self.view = np.ndarray(view.shape, view.dtype, data, self.origin - self.start, view.strides)


def assign(view: Array, index: Array | None, mask: Array | None, values: Array, shape: tuple[int, ...]) -> None:
    """Stores the active ones of `values`, which broadcast to `shape`, into a view or at its `index`."""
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
        self.calls: dict[object, Any] = {}  # the calls that have run here, each with its plan and on-chip Accesses

    def memory(self, buffer: Buffer) -> OnChipMemory:
        if (memory := self.memories.get(buffer.name)) is None:
            memory = self.memories[buffer.name] = OnChipMemory(buffer)
        return memory

    def bind(self, region: Region, kind: str, base: int = 0) -> Access:
        buffer = region.place.buffer
        assert buffer is not None
        memory = self.memories.get(buffer.name) or self.memory(buffer)
        if kind != "read" and base + region.end > memory.high_water:
            memory.high_water = base + region.end
        return Access(memory, region, base, kind)

    def clear(self) -> None:
        for memory in self.memories.values():
            memory.clear()
