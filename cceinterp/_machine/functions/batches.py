"""Steps of one Operation that run as one NumPy call.

Every value that a function makes has a row of 256 bytes in its *file*; a predicate has a byte for each bit.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from copy import copy
from typing import Any, Self

import numpy as np

from cceinterp._machine.flows import Tag
from cceinterp._machine.functions.actions import BYTES, Combined, Lanewise, Moved, Numbers
from cceinterp._machine.functions.links import Link
from cceinterp._machine.functions.operations import Operation, Port
from cceinterp._memory.dtypes import Array

Rows = slice | Array


def _rows(numbers: list[int]) -> Rows:
    first, step = numbers[0], numbers[1] - numbers[0] if len(numbers) > 1 else 1
    if step > 0 and numbers == list(range(first, numbers[-1] + 1, step)):
        return slice(first, numbers[-1] + 1, step)
    return np.array(numbers)


class Batch:
    def __init__(
        self, operation: Operation, members: list[int], sources: Sequence[list[int]], first: int, constants: int
    ) -> None:
        """`members` index the operation's steps, and `sources` has the rows of each of its sources.

        Its results take the rows from `first`, side by side. The rows below `constants` depend on no data.
        """
        self.operation, self.count = operation, len(members)
        self.steps = [operation.steps[member] for member in members]
        self._members = _rows(members)
        self.numbers = {key: values[self._members] for key, values in operation.numbers.items()}
        ports, many = list(zip(operation.sources, sources, strict=True)), len(operation.results)
        self.sources = {port.key: _rows(rows) for port, rows in ports}
        self.varying = {port.key for port, rows in ports if max(rows) >= constants}
        self.results = [slice(first + n, first + many * self.count, many) for n in range(many)]
        self.static = self.varying.isdisjoint(operation.steering)  # whether its links depend on no data

    def rebound(self, numbers: Numbers, distance: int) -> Self:
        """A copy with some other numbers of its operation, by which its accesses move `distance` bytes."""
        batch = copy(self)
        batch.numbers = self.numbers | {key: values[self._members] for key, values in numbers.items()}
        return batch

    def value(self, file: Array, port: Port) -> Array:
        rows = file[self.sources[port.key]]
        return rows[:, :: port.size].view(bool) if port.dtype is None else rows.view(port.dtype.storage)

    def run(self, file: Array, memory: Array) -> None:
        raise NotImplementedError

    def links(self, file: Array) -> Iterator[Link]:
        """`file` is that of a run."""
        raise NotImplementedError

    def follow(self, file: Array, tags: Array, memory: Array) -> None:
        """As `run`, on a tag for each byte of the file and of the memory."""
        for link in self.links(file):
            if link.source.key in self.varying and (found := tags[self.sources[link.source.key]]).any():
                result = tags[self.results[link.result]]
                np.maximum(result, link.forward(found), out=result)

    def trace_back(self, file: Array, live: Array) -> None:
        """Marks the bytes of its sources that feed the marked ones of its results."""
        if self.varying and any(live[rows].any() for rows in self.results):
            for link in self.links(file):
                self.mark(live, link, live[self.results[link.result]])

    def mark(self, live: Array, link: Link, wanted: Array) -> None:
        if link.source.key in self.varying:
            self.mark_source(live, link.source.key, link.backward(wanted))

    def mark_source(self, live: Array, key: str, found: Array) -> None:
        if isinstance(rows := self.sources[key], slice):
            live[rows] |= found
        else:  # a row may occur twice
            call, byte = np.nonzero(found)
            live[rows[call], byte] = True


class Computation(Batch):
    """Of a Lanewise, a Combined or a Moved."""

    _unmasked: bool | None = None  # whether its mask is known to choose every lane

    def _arguments(self, file: Array) -> dict[str, Array]:
        ports = self.operation.ports
        return {
            key: self.value(file, ports[key]) if key in ports else self.numbers[key] for key in self.operation.arguments
        }

    def _mask(self, file: Array) -> Array | None:
        """By byte; None if it chooses all."""
        if self._unmasked or "mask" not in self.sources:
            return None
        width = self.operation.width
        mask = file[self.sources["mask"]][:, ::width].view(bool)
        if mask.all():
            self._unmasked = self.static
            return None
        return np.repeat(mask, width, axis=1)

    def run(self, file: Array, memory: Array) -> None:
        operation = self.operation
        action: Any = operation.action
        values = action.compute(*self._arguments(file).values())
        values = values if isinstance(values, tuple) else (values,)
        for n, (port, rows, value) in enumerate(zip(operation.results, self.results, values, strict=True)):
            result = file[rows]
            if port.dtype is None:
                result[:, :: port.size] = value
            else:
                result.view(port.dtype.storage)[...] = value
            if (taking := self._taking(file, n)) is not None:
                if operation.merges:
                    np.copyto(result, file[self.sources[f"old {port.key}"]], where=~taking)
                else:
                    result *= taking

    def _taking(self, file: Array, result: int) -> Array | None:
        """The bytes of a result that are neither zeroed nor merged; None if all."""
        operation = self.operation
        if type(operation.action) is Lanewise:
            return self._mask(file)
        if not operation.merges:
            return None
        ones = np.ones((self.count, BYTES), Tag)
        links = [link for link in self._fed(file, result) if link.lanes is not None and link.source.key != "mask"]
        return np.any([link.forward(ones) != 0 for link in links], axis=0)

    def links(self, file: Array) -> Iterator[Link]:
        operation = self.operation
        if isinstance(operation.action, Moved):
            yield from self._moves(file, operation.action)
            return
        for n, port in enumerate(operation.results):
            yield from self._fed(file, n)
            if operation.merges and (taking := self._taking(file, n)) is not None:
                yield Link(port._replace(key=f"old {port.key}"), n, port.size, taking=~taking)

    def _fed(self, file: Array, result: int) -> Iterator[Link]:
        operation, mask = self.operation, self._mask(file)
        action, size = operation.action, operation.results[result].size
        assert isinstance(action, Lanewise | Combined)
        ports = {port.key: port for port in operation.sources if not port.key.startswith("old ")}
        governing = ports.pop("mask", None)
        for key, port in ports.items():
            feeds = action.feeds.get(key)
            lanes = feeds(self.numbers) if callable(feeds) else None if feeds is None else feeds[None]
            if isinstance(action, Lanewise):
                yield Link(port, result, size, lanes, taking=mask)
                continue
            yield Link(port, result, size, lanes, chosen=None if lanes is None else mask)
            if governing and lanes is not None:
                yield Link(governing, result, size, np.where(lanes < 0, -1, lanes * port.size // governing.size))
        if governing and isinstance(action, Lanewise):
            yield Link(governing, result, size)

    def _moves(self, file: Array, action: Moved) -> Iterator[Link]:
        operation, arguments = self.operation, self._arguments(file)
        moved = [port for port in operation.sources if port.key not in operation.steering]
        for n, port in enumerate(moved, 1):
            arguments[port.key] = np.tile(np.arange(BYTES // port.size, dtype=np.uint32) + n * BYTES, (self.count, 1))
        origins = action.compute(*arguments.values())
        origins = origins if isinstance(origins, tuple) else (origins,)
        for result, (target, origin) in enumerate(zip(operation.results, origins, strict=True)):
            for n, port in enumerate(moved if target.position is not None else (), 1):
                lanes = np.broadcast_to(origin, (self.count, BYTES // target.size)).astype(np.int64) - n * BYTES
                yield Link(port, result, target.size, np.where((lanes >= 0) & (lanes < BYTES), lanes, -1)[..., None])
            for port in operation.sources:
                if port.key in action.steering:
                    yield Link(port, result, target.size)
                elif port.key in action.steering_all:
                    yield Link(port, result, BYTES, np.arange(BYTES // port.size)[None, None])
