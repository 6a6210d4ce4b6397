"""A recorded commit, read backwards: which elements of its reads a result depends on.

No instruction has code for that. Its flow (_machine/flows.py) says how an undefined element would spread, so each
element is given a tag of its own, and the tags that reach the result are peeled off, greatest first.
"""

from __future__ import annotations

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from cceinterp._diagnostics.sites import LibraryCall, Site, SourceLocation
from cceinterp._diagnostics.sources import identity, resolve
from cceinterp._history.why.tape import GmSpace, Space, Tape, TapeOperand, TapeStep
from cceinterp._machine.flows import Tag, WithValues
from cceinterp._memory.buffers import UNWRITTEN
from cceinterp._memory.dtypes import Array, DType, as_dtype, uint8
from cceinterp._memory.region import Region
from cceinterp._semantics.floats import widen

_BITS = Tag(8)  # the low ones of a tag mark bits


@dataclass(frozen=True, slots=True, eq=False)
class Values:
    """Some elements of one memory, as they were just before a step of a tape."""

    tape: Tape
    before: int
    space: Space
    addresses: Array  # of each element
    dtype: DType
    data: Array  # a row of bytes for each
    role: str = ""  # the operand that they were read as
    reader: Event | None = None
    user: Event | None = None  # what computed with them, perhaps after some copies, and so gave them their type
    guess: str = ""  # how they are thought to have given a scalar (scalars.py)

    def __len__(self) -> int:
        return len(self.addresses)

    def __getitem__(self, chosen: Any) -> Values:
        return replace(self, addresses=self.addresses[chosen], data=self.data[chosen])

    def one(self, index: int) -> Values:
        return self[index : index + 1]

    @property
    def numbers(self) -> Array:
        return as_numbers(self.data, self.dtype)

    @property
    def byte_addresses(self) -> Array:
        return self.addresses[:, None] + np.arange(self.dtype.size)

    def as_bytes(self) -> Values:
        return replace(self, addresses=self.byte_addresses.ravel(), dtype=uint8, data=self.data.reshape(-1, 1))


def as_numbers(data: Array, dtype: DType) -> Array:
    """From rows of bytes."""
    return widen(np.ascontiguousarray(data).view(dtype.storage).reshape(-1), dtype)


def bytes_of(values: Array) -> Array:
    """A row for each element."""
    return np.ascontiguousarray(values).reshape(-1).view(np.uint8).reshape(-1, values.itemsize)


def element_type(region: Region) -> DType:
    """That of the pointer, unless the instruction takes its memory in other units."""
    given = region.place.dtype
    if given.size == region.dtype.itemsize and given.name != "void":
        return given
    return uint8 if region.dtype.kind == "V" else as_dtype(region.dtype)


def is_own_code(step: TapeStep) -> bool:
    return step.pipe == "PIPE_S" or step.plan.name in ("load", "store", "atomic")


class QueryCache:
    """What one question has worked out, so that a loop's instructions share it."""

    def __init__(self) -> None:
        self._events: dict[tuple[Tape, int], Event] = {}
        self._places: dict[object, tuple[SourceLocation, ...]] = {}
        self._offsets: dict[Region, Array] = {}
        self._sorted: dict[Region, tuple[Array, Array]] = {}
        self.feeding: dict[object, Array] = {}
        self.functions: dict[tuple[Tape, int], Tape] = {}  # those that have been opened

    def event(self, tape: Tape, position: int) -> Event:
        if (event := self._events.get((tape, position))) is None:
            stack = tape.steps[position - tape.forgotten].stack
            if (key := identity(stack)) not in self._places:
                self._places[key] = resolve(stack)
            event = self._events[tape, position] = Event(self, tape, position, self._places[key])
        return event

    def __enter__(self) -> QueryCache:
        return self

    def __exit__(self, *_: object) -> None:
        """Unties it from its events, so that the tapes can go with their arrays."""
        self._events.clear()
        self.feeding.clear()
        self.functions.clear()

    def offsets(self, region: Region) -> Array:
        """Of each element, from the first active byte."""
        if region not in self._offsets:
            self._offsets[region] = np.ravel(region.addresses() - region.start)
        return self._offsets[region]

    def locate(self, operand: TapeOperand, addresses: Array) -> tuple[Array, Array]:
        """The element of a write that holds each byte, and the byte's place in it. The last of several wins."""
        region, offsets = operand.region, addresses - operand.start
        if region.contiguous:
            return np.divmod(offsets, region.dtype.itemsize)
        if region not in self._sorted:
            starts = self.offsets(region)
            order = np.arange(starts.size) if region.mask is None else np.flatnonzero(region.mask)
            order = order[starts[order].argsort(kind="stable")]
            self._sorted[region] = starts[order], order
        starts, order = self._sorted[region]
        found = np.searchsorted(starts, offsets, side="right") - 1
        return order[found], offsets - starts[found]


class Event:
    """One step of a tape."""

    def __init__(self, cache: QueryCache, tape: Tape, position: int, places: tuple[SourceLocation, ...]) -> None:
        self.cache, self.tape, self.position, self.places = cache, tape, position, places
        self.step = step = tape.steps[position - tape.forgotten]
        self.reads, self.writes = step.operands[: len(step.values)], step.operands[len(step.values) :]
        self.name = step.plan.name
        self.line = tuple((place.file, place.line) for place in places)  # with its callers
        self.statement = self.line, self.name  # the same for each round of a loop
        self.time = (tape.serial, tape.inside[1], position) if tape.inside else (tape.serial, position, 0)

    @property
    def site(self) -> Site:
        step, place = self.step, self.places[0]
        return Site(place.file, place.line, self.name, step.pipe, step.core, "", step.number, self.places)

    @property
    def library_call(self) -> str:
        return self.places[0].call if isinstance(self.places[0], LibraryCall) else ""

    @property
    def outer(self) -> Event:
        """The vector function that it is in, or else itself."""
        return self.cache.event(*self.tape.inside) if self.tape.inside else self

    @property
    def by_threads(self) -> bool:
        return self.by_own_code and self.step.pipe == "PIPE_V" and not self.tape.inside

    @property
    def by_own_code(self) -> bool:
        """Whether it is an access by the scalar unit or by SIMT threads, whose arithmetic is not recorded."""
        return is_own_code(self.step)

    @property
    def multiplies_matrices(self) -> bool:
        return self.step.pipe == "PIPE_M" and len(self.reads) > 1

    @property
    def atomic(self) -> tuple[str, DType] | None:
        """The operation and its type, if it updates GM in one step."""
        words = self.writes[0].region.kind.split() if self.writes else []
        return (words[1], as_dtype(words[2])) if words[:1] == ["atomic"] and words[2:] else None

    @property
    def updated(self) -> int | None:
        """The read that starts where its result does, if it works in place."""
        target = self.writes[0]
        return next((n for n, r in enumerate(self.reads) if r.space is target.space and r.start == target.start), None)

    @cached_property
    def _given(self) -> list[Any]:
        step = self.step
        return [*(np.asarray(each, order="C") for each in step.values), *[step.scalar] * (step.scalar is not None)]

    @cached_property
    def results(self) -> list[Array]:
        """The bytes of each write, a row for each element."""
        compute = self.step.effect.compute
        with np.errstate(all="ignore"):
            made = self._given[0] if compute is None else compute(*self._given)
            found = []
            for write, values in zip(self.writes, made if len(self.writes) > 1 else [made], strict=True):
                found.append(stored := np.empty(write.region.shape, write.region.dtype))
                stored[...] = values
        return [bytes_of(each) for each in found]

    def wrote(self, write: int, values: Values) -> Array:
        """The bytes that it put where `values` are."""
        return self.results[write][self.cache.locate(self.writes[write], values.byte_addresses)]

    def read(self, read: int, elements: Array, dtype: DType) -> Values:
        """Those elements of one read, whose bytes are taken as `dtype` if they make whole ones."""
        space, region, start = self.reads[read]
        addresses = (start + self.cache.offsets(region)[elements])[:, None] + np.arange(region.dtype.itemsize)
        data = bytes_of(self._given[read])[elements]
        if addresses.size % dtype.size or (np.diff(addresses.reshape(-1, dtype.size)) != 1).any():
            dtype = uint8
        first, data = addresses.reshape(-1, dtype.size)[:, 0], data.reshape(-1, dtype.size)
        role = "old" if isinstance(space, GmSpace) and self.atomic else region.place.name
        return Values(self.tape, self.position, space, first, dtype, data, role, self, self)

    def _tags(self, read: int) -> Array:
        region = self.reads[read].region
        tags = np.arange(1, self._given[read].size + 1, dtype=Tag).reshape(region.shape) << _BITS | Tag(UNWRITTEN)
        return np.array(tags if region.mask is None else tags * region.mask)

    def _flowed(self, read: int, tags: Array, write: int, elements: Array) -> Array:
        """For each of `elements`, the greatest tag to reach it, as the number of an element from 1; or 0."""
        flow = self.step.effect.flow
        given = [tags if n == read else blank for n, blank in enumerate(self._no_tags)]
        flowed = flow(*given, *self._given) if isinstance(flow, WithValues) else flow(*given)
        flowed = flowed[write] if isinstance(flowed, tuple) else flowed
        return np.broadcast_to(flowed, self.writes[write].region.shape).flat[elements] >> _BITS

    @cached_property
    def _no_tags(self) -> list[Array]:
        return [np.zeros(read.region.shape, Tag) for read in self.reads]

    def feeding(self, read: int, write: int, elements: Array) -> Array:
        """The elements of one read on which any of those of one write depend."""
        effect, known = self.step.effect, self.cache.feeding
        shared = self if isinstance(effect.flow, WithValues) else effect
        if (key := (shared, self.reads[read].region, read, write, elements.tobytes())) not in known:
            tags = self._tags(read)
            flat, found = tags.reshape(-1), np.zeros(tags.size, bool)
            while (reached := self._flowed(read, tags, write, elements)).any():
                reached = reached[reached != 0] - 1
                if found[reached].all():
                    break
                found[reached], flat[reached] = True, 0
            known[key] = np.flatnonzero(found)
        return known[key]

    @property
    def _may_move(self) -> bool:
        effect = self.step.effect
        if len(self.reads) != 1 or self.reads[0].region.dtype.itemsize != self.writes[0].region.dtype.itemsize:
            return False
        return effect.compute is None or effect.compute is effect.flow or self.step.pipe not in ("PIPE_V", "PIPE_S")

    def moved(self, write: int, values: Values) -> tuple[list[Values], Values] | None:
        """Where it copied `values` from, and those of them that are its own padding. None if it computed them."""
        if not self._may_move:
            return None
        elements, within = self.cache.locate(self.writes[write], values.byte_addresses)
        sources = self._flowed(0, self._tags(0), write, elements.ravel()).reshape(elements.shape).astype(np.int64) - 1
        copied = sources >= 0
        if (bytes_of(self._given[0])[sources, within] != self.results[write][elements, within])[copied].any():
            return None
        space, region, start = self.reads[0]
        addresses = start + self.cache.offsets(region)[sources] + within
        whole = copied.all(axis=1) & (np.diff(addresses) == 1).all(axis=1)
        there = replace(values, tape=self.tape, before=self.position, space=space, reader=self)
        pieces = copied & ~whole[:, None]
        found = [
            replace(there, addresses=addresses[whole, 0], data=values.data[whole]),
            replace(there, addresses=addresses[pieces], dtype=uint8, data=values.data[pieces][:, None]),
        ]
        return [each for each in found if len(each)], values[~copied.any(axis=1)]

    def operands(self, write: int, values: Values) -> list[Values]:
        """What it computed `values` from, in the order of its reads."""
        target = self.writes[write]
        elements = np.unique(self.cache.locate(target, values.byte_addresses)[0])
        found = []
        for n, (_, region, _) in enumerate(self.reads):
            if (feeding := self.feeding(n, write, elements)).size:
                bytewise = region.dtype == target.region.dtype == np.uint8 and element_type(region) is uint8
                found.append(self.read(n, feeding, values.dtype if bytewise else element_type(region)))
        return found
