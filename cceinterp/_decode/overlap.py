"""The ways in which an instruction's operands may share bytes. An Effect names one of these as its `aliasing`.

A forbidden overlap does not refuse the instruction: under keep_going it still reads everything before it writes.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence

import numpy as np

from cceinterp._diagnostics.finding import Fault
from cceinterp._memory.dtypes import Array
from cceinterp._memory.footprint import common_bytes, intersection
from cceinterp._memory.region import Region, span_text

Aliasing = Callable[[Sequence[Region], Sequence[Region]], list[Fault]]


def anything(reads: Sequence[Region], writes: Sequence[Region]) -> list[Fault]:
    return []


def distinct(reads: Sequence[Region], writes: Sequence[Region]) -> list[Fault]:
    """The destination must not overlap itself."""
    return [
        Fault(
            "overlap",
            f"{write.place.name} overlaps itself: {write.active_bytes:,} bytes go into {write.footprint.size:,}",
            "make each destination stride at least as long as the piece that it steps over",
            operand=write.place.name,
        )
        for write in writes
        if write.footprint.size < write.active_bytes
    ]


def disjoint(reads: Sequence[Region], writes: Sequence[Region]) -> list[Fault]:
    """No source may share a byte with the destination."""
    hint = "this instruction cannot work in place: give the destination bytes of its own"
    return [_fault(read, write, "", hint) for read, write in _meeting(reads, writes) if read is not write]


def in_order(reads: Sequence[Region], writes: Sequence[Region], by_repeat: bool = False) -> list[Fault]:
    """No write may land on bytes that a later element or repeat still has to read.

    Axis 0 of each Region is the repeat. Within one, source and destination advance in step, whatever their sizes;
    or, `by_repeat`, all is read first, and any overlap that is left is a warning.
    """
    faults = []
    for read, write in _meeting(reads, writes):
        if _coincide(read, write):
            continue
        read, write = read.in_repeats(), write.in_repeats()
        (read_bytes, read_steps, reads_per_repeat), (write_bytes, write_steps, writes_per_repeat) = map(
            _byte_steps, (read, write)
        )
        first_write = np.full(write.end - write.start, np.iinfo(np.int32).max, np.int64)
        first_write[write_bytes[::-1] - write.start] = write_steps[::-1]
        inside = (read_bytes >= write.start) & (read_bytes < write.end)
        read_steps, written = read_steps[inside], first_write[read_bytes[inside] - write.start]
        read_repeats, write_repeats = read_steps // reads_per_repeat, written // writes_per_repeat
        hint = "make them coincide exactly (same address, strides and element size), or move them apart"
        late = read_steps * writes_per_repeat >= (written + 1) * reads_per_repeat
        if by_repeat:
            late, hint = read_repeats > write_repeats, "give the destination bytes of its own, as the manual asks"
        if late.any():
            writer, reader = int(write_repeats[late][0]), int(read_repeats[late][0])
            victim = "its own later elements read" if writer == reader else f"repeat {reader} reads"
            faults.append(_fault(read, write, f": repeat {writer} overwrites what {victim}", hint))
        elif by_repeat:
            faults.append(
                _fault(read, write, ", which works only if each repeat reads before it writes", hint, "warning")
            )
        elif (read.shape, read.dtype.itemsize) == (write.shape, write.dtype.itemsize) and (
            (read_repeats == write_repeats) & (read_steps != written)
        ).any():
            faults.append(_fault(read, write, " within one repeat, without coinciding", hint, "warning"))
    return faults


def _coincide(read: Region, write: Region) -> bool:
    """Whether each element is read only where it is written itself."""
    return (
        read.index is None
        and write.index is None
        and (read.origin, read.shape, read.strides) == (write.origin, write.shape, write.strides)
        and read.footprint == write.footprint
        and write.footprint.size == write.active_bytes
    )


def _byte_steps(region: Region) -> tuple[Array, Array, int]:
    """The address of each active byte, the index of its element, and the number of elements in a repeat."""
    addresses = region.addresses().reshape(-1)
    steps = np.arange(addresses.size) if region.mask is None else np.flatnonzero(region.mask)
    size = region.dtype.itemsize
    every = (addresses[steps, None] + np.arange(size)).reshape(-1)
    return every, np.repeat(steps, size), addresses.size // (region.shape or (1,))[0]


def _meeting(reads: Sequence[Region], writes: Sequence[Region]) -> list[tuple[Region, Region]]:
    pairs = []
    for write in writes:
        buffer = write.place.buffer
        for read in reads:
            if read.start < write.end and write.start < read.end and read.place.buffer is buffer:
                if buffer is not None and not buffer.state and _shared(read, write):
                    pairs.append((read, write))
    return pairs


def _shared(read: Region, write: Region) -> int:
    return common_bytes(read.footprint, write.footprint, write.start - read.start)


def _fault(read: Region, write: Region, how: str, hint: str, severity: str = "error") -> Fault:
    assert write.place.buffer is not None
    starts, ends = intersection(read.footprint, write.footprint, write.start - read.start)
    where = span_text(write.place.buffer.label, read.start + int(starts[0]), read.start + int(ends[-1]))
    other = "itself" if read.place.name == write.place.name else read.place.name
    message = f"{write.place.name} overlaps {other} in {where}{how}"
    return Fault("overlap", message, hint, operand=write.place.name, severity=severity)
