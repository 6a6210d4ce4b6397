"""The small writes to GM, with the bytes that they replaced, so that a reader can be shown what it may still see."""

from __future__ import annotations

from bisect import bisect
from collections import defaultdict
from collections.abc import Sequence
from functools import cached_property
from math import inf

import numpy as np

from cceinterp._checks.clocks import REMOTE, Clock, Exported, exported, finished, finished_on
from cceinterp._checks.conflict import LINE_SHIFT, Record, Side, Touched
from cceinterp._machine.state import Core, Pipe
from cceinterp._memory.buffers import Access
from cceinterp._memory.dtypes import Array, as_dtype
from cceinterp._memory.footprint import Footprint, common_bytes
from cceinterp._spec.pipes import S

MAX_WRITE = 2048  # bytes from the first to the last; a larger write is never a signal
# MAX_WRITE, for an atomic update of few but scattered bytes, such as one count in each core's line.
_MAX_SPREAD = 1 << 15
_WRITE_COST = 400  # bytes, besides its old and new values
_KEPT_BYTES = 64 << 20  # for each array; beyond that its writes so far are forgotten, and readers see them at once


def is_small(write: Touched) -> bool:
    span, size = write.footprint[:2]
    return span <= MAX_WRITE or (size <= MAX_WRITE and span <= _MAX_SPREAD and write.kind.startswith("atomic"))


class SmallWrite:
    def __init__(self, side: Side, order: int, old: bytes) -> None:
        self.side, self.order, self.old, self.new = side, order, old, old
        self.atomic = side.cell.kind.startswith("atomic")
        self.core: Core = side.record.instruction.core

    @cached_property
    def addend(self) -> Array | None:
        """What an atomic sum has added."""
        kind = self.side.cell.kind
        if not kind.startswith("atomic add") or len(self.old) % (dtype := as_dtype(kind.split()[-1]).dtype).itemsize:
            return None
        return np.frombuffer(self.new, dtype) - np.frombuffer(self.old, dtype)

    @cached_property
    def counter(self) -> int:
        """Of an atomic update: the first word that it changes, as one copy can span several counters."""
        changed = int.from_bytes(self.old, "little") ^ int.from_bytes(self.new, "little")
        return self.side.cell.start + ((changed & -changed).bit_length() - 1) // 8 >> 2

    def started_before(self, pipe: Pipe, clock: Clock) -> bool:
        """Whether a clock of `pipe` is ordered after this write, leaving the data cache aside."""
        writer = self.side.record.instruction
        return finished_on(writer.pipe, pipe, clock) >= writer.number or observed(self.side, clock)

    def precedes(self, other: SmallWrite) -> bool:
        """Whether whoever sees the other write has seen this one."""
        own, later = self.side.record.instruction, other.side.record
        if later.instruction.pipe is own.pipe:
            return later.instruction.number > own.number
        return self.started_before(later.instruction.pipe, later.clock)


def observed(write: Side, clock: Clock) -> bool:
    """Whether a clock is ordered after a poll that saw this write."""
    writer, remote = write.record.instruction, clock[REMOTE]
    return bool(remote) and bool(remote.get((write.cell, writer.pipe), 0) >= writer.number)


def _released(record: Record) -> Clock:
    """A scalar store leaves with its line, after all that the scalar unit did before the flush."""
    if record.instruction.pipe.index != S:
        return record.clock
    return finished(record.clock, S, record.instruction.number if record.done == inf else int(record.done))


def told_by(writes: Sequence[SmallWrite], but: Exported | None = None) -> Exported:
    """What seeing these writes proves: that they have happened, and so has all that had finished when they started."""
    records = [write.side.record for write in writes]
    known = exported(((record.instruction, _released(record)) for record in records), but)
    for write, record in zip(writes, records, strict=True):
        token = write.side.cell, record.instruction.pipe
        known[token] = max(known.get(token, 0), record.instruction.number)
    return known


class WriteLog:
    """Of one array and those that share its bytes. Offsets are those of its cells."""

    def __init__(self) -> None:
        self.count = 0  # of all writes, the large ones too
        self._unindexed: list[SmallWrite] = []
        self._by_line: defaultdict[int, list[SmallWrite]] = defaultdict(list)
        self._open: tuple[SmallWrite, Array] | None = None  # the latest write and its bytes, which are yet to be stored
        self._bytes = 0

    def add(self, access: Access, side: Side | None) -> None:
        """Before a write is stored; `side` is None for one that need not be kept."""
        if self._open is not None:
            self._close()
        self.count += 1
        if side is not None:
            data = access.memory.data[access.start : access.end]
            self._open = SmallWrite(side, self.count, data.tobytes()), data

    def _close(self) -> None:
        assert self._open is not None
        (write, data), self._open = self._open, None
        write.new = data.tobytes()
        self._bytes += _WRITE_COST + 2 * len(write.new)
        if self._bytes > _KEPT_BYTES:
            self._unindexed.clear()
            self._by_line.clear()
            self._bytes = 0
        self._unindexed.append(write)

    def since(self, order: int, start: int, footprint: Footprint) -> list[SmallWrite]:
        """The writes to these bytes after the one of this order, oldest first."""
        if self._open is not None:
            self._close()
        for write in self._unindexed:
            for line in write.side.cell.footprint.pages(write.side.cell.start, LINE_SHIFT):
                self._by_line[line].append(write)
        self._unindexed.clear()
        found: dict[int, SmallWrite] = {}
        for writes in filter(None, map(self._by_line.get, footprint.pages(start, LINE_SHIFT))):
            for write in writes[bisect(writes, order, key=lambda write: write.order) :]:
                if common_bytes(footprint, write.side.cell.footprint, write.side.cell.start - start):
                    found[write.order] = write
        return [found[order] for order in sorted(found)]


def without(hidden: Sequence[SmallWrite], start: int, present: Array) -> bytes:
    """The bytes from `start` on, as they would be without some writes, which come oldest first."""
    cells = {write.side.cell for write in hidden}
    first = min(start, *(cell.start for cell in cells))
    data = np.zeros(max(start + present.size, *(cell.start + cell.footprint.span for cell in cells)) - first, np.uint8)
    data[start - first :][: present.size] = present
    parts = {cell: data[cell.start - first :][: cell.footprint.span] for cell in cells}
    for write in reversed(hidden):
        part = parts[write.side.cell]
        if (addend := write.addend) is not None:  # other sums may have followed, so take back only this one's share
            part = part.view(addend.dtype)
            part -= addend
        else:
            old = np.frombuffer(write.old, np.uint8)
            np.copyto(part, old, where=old != np.frombuffer(write.new, np.uint8))
    return data[start - first :][: present.size].tobytes()
