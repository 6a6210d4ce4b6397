"""Undefined data that a kernel has stored to GM, and that stays undefined when it is loaded again."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any
from weakref import WeakKeyDictionary

import numpy as np

from cceinterp._checks.values.shadow import Shadow
from cceinterp._machine.device import Allocation, Device
from cceinterp._machine.flows import Tag
from cceinterp._memory.buffers import UNWRITTEN, Access
from cceinterp._memory.dtypes import Array
from cceinterp._memory.gm import GlobalArray

_SHIFT = 12
_PAGE = 1 << _SHIFT
_MOST_PAGES = 4096  # of one array; undefined data in further pages counts as defined


class Parked:
    """A tag for each byte of one array, kept by page. It outlives the launch, so its tags index its own `origins`."""

    def __init__(self, size: int) -> None:
        self.origins: list[Any] = []
        self._rows = np.zeros(size // _PAGE + 1, np.int32)  # each page's row in `_tags`, whose row 0 stays clear
        self._tags = np.zeros((2, _PAGE), Tag)
        self._used = 1
        self._values: dict[int, Array] = {}  # by page: its tagged bytes, as the last launch left them

    def touches(self, access: Access) -> bool:
        return bool(self._rows[access.start >> _SHIFT : (access.end >> _SHIFT) + 1].any())

    def tags_of(self, access: Access) -> Array:
        """As Shadow.tags_of."""
        addresses, active = _bytes(access)
        return np.asarray(self._tags[self._rows[addresses >> _SHIFT], addresses & _PAGE - 1] * active)

    def store(self, access: Access, tags: Array | int) -> None:
        """Gives all bytes of each element the element's tag."""
        addresses, active = _bytes(access)
        addresses, given = addresses[active], np.broadcast_to(np.asarray(tags, Tag)[..., None], active.shape)[active]
        pages = addresses >> _SHIFT
        new = np.unique(pages[(given != 0) & (self._rows[pages] == 0)])[: _MOST_PAGES + 1 - self._used]
        self._rows[new] = np.arange(self._used, self._used + new.size)
        self._used += new.size
        if self._used > len(self._tags):
            self._tags = np.concatenate([self._tags, np.zeros((self._used, _PAGE), Tag)])
        self._tags[self._rows[pages], addresses & _PAGE - 1] = given
        self._tags[0] = 0

    def leave(self, data: Array) -> None:
        """At the end of a launch."""
        self._values = {page: self._tagged(page, data) for page in np.flatnonzero(self._rows).tolist()}

    def resume(self, data: Array) -> None:
        """Forgets the pages that the host may have written since: it cannot be seen to write zeros over zeros."""
        for page, values in self._values.items():
            if not values.any() or not np.array_equal(values, self._tagged(page, data)):
                self._tags[self._rows[page]] = 0

    def _tagged(self, page: int, data: Array) -> Array:
        return np.asarray(data[(page << _SHIFT) + np.flatnonzero(self._tags[self._rows[page]])])


_PARKED: WeakKeyDictionary[Allocation, Parked] = WeakKeyDictionary()


def parked_in(memory: GlobalArray, device: Device, create: bool = False) -> Parked | None:
    """What earlier launches have left in an array."""
    if not (_PARKED or create) or (allocation := device.allocation_of(memory)) is None:
        return None
    if (parked := _PARKED.get(allocation)) is not None:
        parked.resume(memory.data)
    return parked or (_PARKED.setdefault(allocation, Parked(memory.size)) if create else None)


class ParkedShadow(Shadow):
    """Adds what is parked in an array to its `unwritten` bytes. `number` gives an origin's number in this launch."""

    def __init__(self, unwritten: Shadow | None, parked: Parked, number: Callable[[Any], int]) -> None:
        super().__init__(np.empty(0, np.uint8) if unwritten is None else unwritten.flags)
        self._unwritten, self.parked, self._number = unwritten, parked, number

    def spans_undefined(self, access: Access) -> bool:
        return self.parked.touches(access) or bool(self._unwritten and self._unwritten.spans_undefined(access))

    def tags_of(self, access: Access) -> Array:
        tags = self.parked.tags_of(access)
        numbers = np.array([0, *map(self._number, self.parked.origins)], Tag)
        tags = numbers[tags >> 8] << 8 | tags & UNWRITTEN
        return tags if self._unwritten is None else np.maximum(tags, self._unwritten.tags_of(access))

    def define(self, access: Access) -> None:
        if self._unwritten is not None:
            self._unwritten.define(access)
        if self.parked.touches(access):
            self.parked.store(access, 0)

    def park(self, access: Access, tags: Array, origin: Callable[[int], Any]) -> None:
        """After `define`. `origin` gives what a number in `tags` stands for."""
        known, own = self.parked.origins, np.zeros((int(tags.max()) >> 8) + 1, Tag)
        for number in np.unique(tags[tags != 0] >> 8).tolist():
            if (each := origin(number)) not in known:
                known.append(each)
            own[number] = known.index(each) + 1
        self.parked.store(access, own[tags >> 8] << 8 | tags & UNWRITTEN)


def _bytes(access: Access) -> tuple[Array, Array]:
    """The offset of each byte of each element, and whether it is active."""
    region = access.region
    starts = np.asarray(region.addresses() + (access.start - region.start))
    addresses = starts[..., None] + np.arange(region.dtype.itemsize)
    active = np.broadcast_to(True if region.mask is None else region.mask[..., None], addresses.shape)
    return np.where(active, addresses, access.start), active
