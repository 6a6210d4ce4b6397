"""A batch of loads or stores: between rows of the file and the bytes of UB."""

from __future__ import annotations

from collections.abc import Iterator
from functools import cached_property
from typing import Any, NamedTuple, Self

import numpy as np

from cceinterp._machine.flows import Tag, pack_bits
from cceinterp._machine.functions.actions import BLOCK, BYTES, LoadStore, Numbers
from cceinterp._machine.functions.batches import Batch, Rows
from cceinterp._machine.functions.links import Link
from cceinterp._memory.buffers import UNWRITTEN
from cceinterp._memory.dtypes import Array


class Touch(NamedTuple):
    """The bytes of UB that a batch reads or writes to some effect: a row for each call."""

    batch: Transfers
    addresses: Array
    live: Array


class _Route(NamedTuple):
    """What moves, in pieces of one size. Those outside UB are left out."""

    piece: np.dtype[Any]
    pieces: Rows  # among those of the rows
    places: Rows  # among those of the memory


class Transfers(Batch):
    limits: Array | None = None  # by call: the address from which an unclosed stream loses its bytes
    _route: _Route | None = None

    @cached_property
    def action(self) -> LoadStore:
        assert isinstance(self.operation.action, LoadStore)
        return self.operation.action

    @cached_property
    def _in_bits(self) -> bool:
        operation = self.operation
        moved = [port for port in operation.sources if port.key in self.action.stored] or operation.results
        return bool(moved) and moved[0].dtype is None

    def rebound(self, numbers: Numbers, distance: int) -> Self:
        batch = super().rebound(numbers, distance)
        if (route := self._route) is not None:
            places, by = route.places, distance // route.piece.itemsize
            places = slice(places.start + by, places.stop + by) if isinstance(places, slice) else places + by
            batch._route = route._replace(places=places)
        return batch

    def locate(self, file: Array) -> tuple[Array, Array, Array | None]:
        """For each entry of the rows: its address, whether it moves, and for a predicate its bit."""
        ports = self.operation.ports
        offsets, moving = self.action.locate(self.numbers, *(self.value(file, ports[k]) for k in self.action.steering))
        bits = None
        if self._in_bits:
            offsets, bits = offsets >> 3, (offsets & 7).astype(np.uint8)
        addresses = self.action.start(self.numbers) + offsets
        moving = np.ones(addresses.shape, bool) if moving is None else np.broadcast_to(moving, addresses.shape)
        return addresses, moving if self.limits is None else moving & (addresses < self.limits), bits

    def _stored(self, file: Array) -> Array:
        if self.action.scalar:
            return np.ascontiguousarray(self.numbers["value"]).view(np.uint8)
        rows = [file[self.sources[key]] for key in self.action.stored]
        return rows[0] if len(rows) == 1 else np.concatenate(rows, axis=1)

    def _loaded(self, file: Array) -> Array:
        """The rows of its results, as one for each call."""
        return file[self.results[0].start : self.results[0].stop].reshape(self.count, -1)

    def run(self, file: Array, memory: Array) -> None:
        action = self.action
        if self._in_bits:
            return self._move_bits(file, memory)
        if (route := self._route) is None:
            route = self._find_route(file, len(memory))
            self._route = route if self.static else None
        piece = route.piece
        if action.stored:
            values = np.ascontiguousarray(self._stored(file)).reshape(-1).view(piece)
            memory.view(piece)[route.places] = values[route.pieces]
        elif self.results:
            rows = self._loaded(file).reshape(-1)
            if not isinstance(route.pieces, slice):
                rows[...] = 0
            rows.view(piece)[route.pieces] = memory.view(piece)[route.places]
        if action.advance:
            specials = [self.value(file, port) for port in self.operation.sources if port.position is None]
            file[self.results[-1]].view(np.uint32)[...] = action.advance(*specials)

    def _find_route(self, file: Array, size: int) -> _Route:
        addresses, moving, _ = self.locate(file)
        moving = (moving & (addresses >= 0) & (addresses < size)).reshape(-1)
        unit, addresses = 1, addresses.reshape(-1)
        for wide in (BLOCK, 4) if self.static and self.count > 1 and not self.action.scalar else ():
            runs, flags = addresses.reshape(-1, wide), moving.reshape(-1, wide)
            if (flags == flags[:, :1]).all() and ((runs == (runs[:, :1] & -wide) + np.arange(wide)) | ~flags).all():
                unit, addresses, moving = wide, runs[:, 0] // wide, flags[:, 0]
                break
        pieces = slice(None) if moving.all() else np.flatnonzero(moving)
        places = addresses[pieces]
        if len(places) > 1 and (np.diff(places) == 1).all():  # the commonest case, and the fastest
            return _Route(np.dtype(f"V{unit}"), pieces, slice(int(places[0]), int(places[-1]) + 1))
        return _Route(np.dtype(f"V{unit}" if unit > 8 else f"u{unit}"), pieces, places)

    def _move_bits(self, file: Array, memory: Array) -> None:
        addresses, moving, bits = self.locate(file)
        moving = moving & (addresses >= 0) & (addresses < len(memory))
        if self.action.stored:
            memory[addresses[moving][::8]] = np.packbits(self._stored(file)[moving], bitorder="little")
        else:
            self._loaded(file)[...] = memory.take(addresses, mode="clip") >> bits & moving

    def links(self, file: Array) -> Iterator[Link]:
        """From the sources that steer to the row that moves. An index matters only where its lane moves."""
        if not self.varying.isdisjoint(self.action.steering):
            _, moving, _ = self.locate(file)
            for port in self.operation.sources:
                if (lanes := self.action.steering.get(port.key)) is not None:
                    taking = None if port.dtype is None else moving
                    yield Link(port, 0, 1, lanes[None], taking=taking, length=moving.shape[1])

    def follow(self, file: Array, tags: Array, memory: Array) -> None:
        addresses, moving, bits = self.locate(file)
        moving = moving & (addresses >= 0) & (addresses < len(memory))
        if self.action.stored:
            found = np.zeros(addresses.shape, Tag) if self.action.scalar else self._stored(tags)
        else:
            found = memory.take(addresses, mode="clip") * moving
            found = found if bits is None else (found | Tag(UNWRITTEN)) * (found >> bits & 1)
        for link in self.links(file):
            found = np.maximum(found, link.forward(tags[self.sources[link.source.key]]))
        if self.action.stored:
            places, found = addresses[moving], found[moving]
            memory[places if bits is None else places[::8]] = found if bits is None else pack_bits(found)
        elif self.results:
            self._loaded(tags)[...] = found
        for key in self.action.reads if self.action.advance else ():
            np.maximum(tags[self.results[-1]], tags[self.sources[key]], out=tags[self.results[-1]])

    def touch(self, file: Array, live: Array) -> Touch:
        """In place of `trace_back`. Every byte that it stores counts."""
        addresses, moving, _ = self.locate(file)
        wanted = np.ones(moving.shape, bool) if self.action.stored or self.action.scalar else self._loaded(live)
        for n, key in enumerate(self.action.stored):
            if key in self.varying:
                self.mark_source(live, key, moving[:, n * BYTES : (n + 1) * BYTES])
        for link in self.links(file):
            self.mark(live, link, wanted)
        for key in self.action.reads if self.action.advance else ():
            self.mark_source(live, key, live[self.results[-1]])
        return Touch(self, addresses, moving & wanted)
