"""Memory as the journal holds it: stores that outlive their block, and patches that undo a write."""

from __future__ import annotations

from functools import lru_cache
from typing import NamedTuple

import numpy as np

from cceinterp._checks.values.definedness import shadow_of
from cceinterp._checks.values.shadow import new_shadow
from cceinterp._machine.flows import Tag
from cceinterp._machine.state import Core, Instruction, Launch
from cceinterp._memory.buffers import UNWRITTEN, Access, Memory, OnChipMemory
from cceinterp._memory.dtypes import Array
from cceinterp._memory.footprint import Footprint, common_bytes, strided
from cceinterp._memory.gm import GlobalArray


class Contents(NamedTuple):
    """A copy of some bytes, with a mask of those that are undefined and one of those that nothing has written."""

    data: Array
    undefined: Array
    unwritten: Array


class Store:
    """One GM array, or one buffer of one core."""

    def __init__(self, memory: Memory, launch: Launch | None = None) -> None:
        """A buffer needs its `launch`, whose checker has its shadow."""
        self.live: Memory | None = memory
        self.data, self.shadow = memory.data, shadow_of(launch, memory) if launch else new_shadow(memory)
        self._buffer = memory.buffer if isinstance(memory, OnChipMemory) else None

    def detach(self) -> int:
        """Copies the used part of a buffer that the next block is about to take over, and returns the copy's size."""
        assert isinstance(self.live, OnChipMemory) and self.shadow is not None
        used = self.live.high_water
        self.live, self.data, self.shadow = None, self.data[:used].copy(), self.shadow.head(used)
        return self.data.nbytes + self.shadow.nbytes

    def memory(self) -> Memory:
        """All of it, to be read."""
        if self.live is not None:
            return self.live
        assert self._buffer is not None
        whole = OnChipMemory(self._buffer)
        whole.data[: self.data.size] = self.data
        return whole

    @property
    def tracks_definedness(self) -> bool:
        return self.shadow is not None

    def read(self, start: int = 0, end: int | None = None) -> Contents:
        memory = self.memory()
        data = memory.data[start:end].copy()
        if self.shadow is None:
            return Contents(data, np.zeros(data.size, bool), np.zeros(data.size, bool))
        self.shadow.refresh(start, start + data.size)
        tags = np.full(data.size, 0 if isinstance(memory, OnChipMemory) and memory.zeroed else UNWRITTEN, Tag)
        held = self.shadow[start:end]  # of a finished block, only the part that it used
        tags[: held.size] = held
        return Contents(data, tags != 0, tags == UNWRITTEN)

    def write(self, start: int, data: Array) -> Patch:
        """Stores defined bytes in live memory with no instruction, and returns what undoes that."""
        memory, end = self.live, start + data.size
        assert memory is not None
        patch = Patch(self, start, dense(data.size))
        memory.data[start:end] = data
        if self.shadow is not None:
            self.shadow[start:end] = 0
        if isinstance(memory, OnChipMemory):
            memory.high_water = max(memory.high_water, end)
        return patch


class Overlay(NamedTuple):
    """Bytes that a running vector function has stored. Where an address comes again, the later one counts."""

    addresses: Array
    data: Array
    undefined: Array


class OverlaidStore(Store):
    """A buffer as it is in the middle of a vector function, which commits only at its end. It is only for reading."""

    def __init__(self, under: Store, overlay: Overlay) -> None:
        assert under._buffer is not None
        self.live, self.shadow, self._contents = None, under.shadow, under.read()
        self._contents.data[overlay.addresses] = overlay.data
        self._contents.undefined[overlay.addresses] = overlay.undefined
        self._contents.unwritten[overlay.addresses] = False
        self._memory = OnChipMemory(under._buffer)
        self._memory.data[...] = self._contents.data

    def memory(self) -> Memory:
        return self._memory

    def read(self, start: int = 0, end: int | None = None) -> Contents:
        return Contents(*(part[start:end].copy() for part in self._contents))


@lru_cache(maxsize=16)
def _offsets(footprint: Footprint) -> Array:
    lengths = footprint.ends - footprint.starts
    return np.arange(footprint.size) + np.repeat(footprint.starts - (np.cumsum(lengths) - lengths), lengths)


class Patch:
    """The other version of some bytes and their tags: the old one until it is swapped in, and then the new one."""

    __slots__ = ("_data", "_footprint", "_start", "_store", "_tags")

    def __init__(self, store: Store, start: int, footprint: Footprint) -> None:
        self._store, self._start, self._footprint = store, start, footprint
        if store.shadow is not None:
            store.shadow.refresh(start, start + footprint.span)
        self._data, self._tags = self._read(self._index())

    @property
    def cost(self) -> int:
        return 400 + self._data.nbytes + (0 if self._tags is None else self._tags.nbytes)

    def _index(self) -> slice | Array:
        footprint = self._footprint
        return (
            slice(self._start, self._start + footprint.size) if footprint.dense else _offsets(footprint) + self._start
        )

    def _read(self, index: slice | Array) -> tuple[Array, Array | None]:
        store = self._store
        if store.shadow is None:
            return store.data[index].copy(), None
        tags = store.shadow[index]
        return store.data[index].copy(), (tags[:1] if (tags == tags[0]).all() else tags).copy()

    def swap(self) -> None:
        store, index = self._store, self._index()
        held = self._read(index)
        store.data[index] = self._data
        if store.shadow is not None:
            store.shadow[index] = self._tags
        self._data, self._tags = held


class ByteRange(NamedTuple):
    """Consecutive bytes. GM is addressed as the host sees it, so that arrays which share memory share spans."""

    owner: Core | None  # None in GM
    space: str
    start: int
    size: int

    def touched_by(self, instruction: Instruction, writing: bool) -> bool:
        for access in instruction.accesses:
            memory = access.memory
            if memory.space == self.space and (access.kind != "read") == writing:
                if isinstance(memory, GlobalArray):
                    start = memory.location + access.start
                elif owner_of(access, instruction) is self.owner:
                    start = access.start
                else:
                    continue
                if common_bytes(dense(self.size), access.region.footprint, start - self.start):
                    return True
        return False


def dense(size: int) -> Footprint:
    return strided((), (), size)


def owner_of(access: Access, instruction: Instruction) -> Core:
    """The core whose buffer an on-chip access is to."""
    peer = access.region.place.peer
    return instruction.core if peer is None else instruction.core.peers[peer]
