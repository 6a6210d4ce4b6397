"""Streams are to the host what pipes are to the scalar unit: their tasks run later, and only a wait orders them.

Every task is carried out at once. What it touched is kept until the host has waited for it, and whatever touches the
same bytes meanwhile, without being ordered after it, races with it.
"""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from cceinterp._diagnostics.sites import Site
from cceinterp._memory.footprint import Footprint, from_runs, intersection, strided


@dataclass(eq=False)
class BufferTouch:
    """The bytes of one buffer that one line of a task reads or writes."""

    buffer: int  # its address
    kind: str  # "read", "write", "free", or a kind of atomic write
    site: Site
    pieces: set[tuple[int, Footprint]] = field(default_factory=set)  # each from its offset

    @cached_property
    def runs(self) -> tuple[int, Footprint]:
        """All of its pieces as one."""
        starts = np.concatenate([footprint.starts + start for start, footprint in self.pieces])
        ends = np.concatenate([footprint.ends + start for start, footprint in self.pieces])
        order = np.argsort(starts)
        starts, ends = starts[order], np.maximum.accumulate(ends[order])
        breaks = np.flatnonzero(starts[1:] > ends[:-1])
        first = int(starts[0])
        return first, from_runs(starts[np.r_[0, breaks + 1]] - first, ends[np.r_[breaks, -1]] - first)

    def clash(self, other: BufferTouch) -> tuple[int, int] | None:
        """The span of the bytes on which they conflict."""
        if self.kind == other.kind and self.kind.startswith(("read", "atomic")):
            return None
        (start, mine), (other_start, theirs) = self.runs, other.runs
        if start >= other_start + theirs.span or other_start >= start + mine.span:
            return None
        starts, ends = intersection(mine, theirs, other_start - start)
        return (start + int(starts.min()), start + int(ends.max())) if len(starts) else None


def rows(width: int, height: int = 1, pitch: int = 0) -> Footprint:
    return strided((height,), (pitch,), width)


@dataclass(eq=False)
class Task:
    """A launch, a copy or a free. Those that the host does itself have no stream."""

    name: str
    site: Site  # of the host's call
    stream: AclStream | None
    touches: list[BufferTouch]
    number: int = 0  # on its stream, from 1


@dataclass(eq=False)
class AclStream:
    name: str
    clock: dict[AclStream, int] = field(default_factory=dict)  # how many tasks of each stream its next one follows
    pending: dict[int, list[tuple[Task, BufferTouch]]] = field(default_factory=dict)  # by buffer

    def follow(self, clock: dict[AclStream, int]) -> None:
        for stream, count in clock.items():
            self.clock[stream] = max(self.clock.get(stream, 0), count)


class Ordering:
    """Happens-before between the host and its streams. The threads of the host count as one."""

    def __init__(self) -> None:
        self._host = AclStream("the host")
        self._busy: dict[AclStream, None] = {}  # the streams with tasks that the host has not waited for

    def add(self, task: Task) -> list[tuple[BufferTouch, Task, BufferTouch, tuple[int, int]]]:
        """Its races: its own touch, the earlier task and its touch, and the bytes."""
        stream = task.stream or self._host
        self.catch_up(stream)
        races = [
            (touch, earlier, other, span)
            for busy in self._busy
            if busy is not stream
            for touch in task.touches
            for earlier, other in busy.pending.get(touch.buffer, ())
            if earlier.number > stream.clock.get(busy, 0) and (span := touch.clash(other))
        ]
        if task.stream:
            task.number = stream.clock[stream] = stream.clock.get(stream, 0) + 1
            self._busy[stream] = None
            for touch in task.touches:
                stream.pending.setdefault(touch.buffer, []).append((task, touch))
        return races

    def catch_up(self, stream: AclStream) -> None:
        """What is put on a stream comes after all that the host has waited for."""
        stream.follow(self._host.clock)

    def wait(self, clock: dict[AclStream, int] | None = None) -> None:
        """The host waits for these tasks, or for all."""
        for each in [stream.clock for stream in self._busy] if clock is None else [clock]:
            self._host.follow(each)
        for stream in list(self._busy):
            done = self._host.clock.get(stream, 0)
            left = {buffer: [p for p in pairs if p[0].number > done] for buffer, pairs in stream.pending.items()}
            stream.pending = {buffer: pairs for buffer, pairs in left.items() if pairs}
            if done == stream.clock[stream]:
                del self._busy[stream]

    def pending(self, buffer: int) -> Iterator[BufferTouch]:
        return (touch for stream in self._busy for _, touch in stream.pending.get(buffer, ()))
