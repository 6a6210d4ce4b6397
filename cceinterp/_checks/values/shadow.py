"""Which bytes of one memory are undefined."""

from __future__ import annotations

from typing import Any

import numpy as np

from cceinterp._machine.flows import Tag
from cceinterp._memory.buffers import UNWRITTEN, Access, Memory, OnChipMemory, assign
from cceinterp._memory.dtypes import Array
from cceinterp._memory.gm import GlobalArray
from cceinterp._memory.region import span_text

_KNOWN_ACCESSES = 2048


class Shadow:
    """A tag for each byte, by index or slice.

    A tag is 0 if the byte is defined. Otherwise its low 8 bits mark the undefined bits, and the rest names the
    instruction that first read them (definedness.py), or is 0 if none has.
    """

    def __init__(self, flags: Array) -> None:
        self.flags = flags  # UNWRITTEN or 0 for each byte
        self.known: set[Access] = set()  # accesses whose bytes were all defined, as long as no byte has ceased to be
        self._tags: Array | None = None  # made when they first say more than the flags

    def __getitem__(self, index: Any) -> Array:
        return self.flags[index].astype(Tag) if self._tags is None else self._tags[index].copy()

    def __setitem__(self, index: Any, tags: Any) -> None:
        if self._tags is not None or np.any((tags != 0) & (tags != UNWRITTEN)):
            self._full()[index] = tags
        self.flags[index] = np.where(tags, UNWRITTEN, 0)
        self.known.clear()

    @property
    def nbytes(self) -> int:
        return self.flags.nbytes + (0 if self._tags is None else self._tags.nbytes)

    def head(self, size: int) -> Shadow:
        """A copy of the first bytes."""
        copy = Shadow(self.flags[:size].copy())
        copy._tags = None if self._tags is None else self._tags[:size].copy()
        return copy

    def _full(self) -> Array:
        if self._tags is None:
            self._tags = self.flags.astype(Tag)
        return self._tags

    def refresh(self, start: int, end: int) -> None:
        """Brings these bytes up to date before they are read."""

    def spans_undefined(self, access: Access) -> bool:
        """A quick test that settles most accesses: whether a byte from its first to its last may be undefined."""
        raise NotImplementedError

    def remember(self, access: Access) -> None:
        """All the bytes of an access are defined, which is worth knowing if it comes again."""

    def tags_of(self, access: Access) -> Array:
        """The tag of each byte, as an array of the region's shape with one more axis; 0 where inactive."""
        region = access.region
        self.refresh(access.start, access.end)
        tags = _view(self.flags if self._tags is None else self._tags, access)
        if region.index is not None:
            tags = tags[region.index]
        return tags if region.mask is None else tags * region.mask[..., None]

    def define(self, access: Access) -> None:
        for array in (self.flags,) if self._tags is None else (self.flags, self._tags):
            if access.region.contiguous or access.region.footprint.dense:
                array[access.start : access.end] = 0
            else:
                _store(array, access, 0)
        self.remember(access)

    def store(self, access: Access, tags: Array) -> None:
        """Gives all bytes of each element the element's tag."""
        _store(self._full(), access, tags)
        _store(self.flags, access, np.where(tags, UNWRITTEN, 0))
        self.known.clear()


class OnChipShadow(Shadow):
    def __init__(self, memory: OnChipMemory, initial: int = UNWRITTEN) -> None:
        self._memory, self._initial = memory, 0 if memory.zeroed else initial
        self._bytes = bytearray([self._initial]) * memory.size
        super().__init__(np.frombuffer(self._bytes, np.uint8))

    def spans_undefined(self, access: Access) -> bool:
        if self._bytes.find(UNWRITTEN, access.start, access.end) >= 0:
            return True
        self.remember(access)
        return False

    def remember(self, access: Access) -> None:
        if len(self.known) > _KNOWN_ACCESSES:
            self.known.clear()
        self.known.add(access)

    def clear(self) -> None:
        """For the next block."""
        self.flags[: self._memory.high_water] = self._initial
        self._tags = None
        self.known.clear()


class GlobalShadow(Shadow):
    """Only which bytes are unwritten. The undefined data that a kernel stores is in parked.py."""

    def __init__(self, memory: GlobalArray) -> None:
        assert memory.unwritten is not None
        super().__init__(memory.unwritten)
        self._memory = memory

    def refresh(self, start: int, end: int) -> None:
        self._memory.refresh(start, end)

    def spans_undefined(self, access: Access) -> bool:
        sparse = access.end - access.start > 16 * access.region.footprint.size
        return sparse or bool(self.flags[access.start : access.end].any())


def new_shadow(memory: Memory) -> Shadow | None:
    """None where every byte counts as written."""
    if isinstance(memory, OnChipMemory):
        return OnChipShadow(memory)
    return GlobalShadow(memory) if isinstance(memory, GlobalArray) and memory.unwritten is not None else None


def per_element(tags: Array) -> Array:
    """From a tag per byte to a tag per element; only one-byte elements keep track of single bits."""
    elements = tags[..., 0].astype(Tag)
    if tags.shape[-1] > 1:
        for byte in range(1, tags.shape[-1]):
            elements = np.maximum(elements, tags[..., byte])
        elements = np.where(elements != 0, elements | Tag(UNWRITTEN), elements)
    return np.asarray(elements)


def extent_text(access: Access, chosen: Array) -> str:
    region = access.region
    addresses = np.asarray(region.addresses() + (access.start - region.start))[chosen]
    return span_text(access.memory.label, int(addresses.min()), int(addresses.max()) + region.dtype.itemsize)


def _view(array: Array, access: Access) -> Array:
    view, step = access.view, array.itemsize
    strides = (*(stride * step for stride in view.strides), step)
    return np.ndarray((*view.shape, view.itemsize), array.dtype, array, access.origin * step, strides)


def _store(array: Array, access: Access, tags: Array | int) -> None:
    region, view = access.region, _view(array, access)
    mask = region.mask
    if region.index is None and mask is not None:
        mask = mask[..., None]
    assign(view, region.index, mask, np.asarray(tags, view.dtype)[..., None], (*region.shape, region.dtype.itemsize))
