"""Follows what a copy has read from GM through the buffers, to tell whether the scalar unit looks at it."""

from __future__ import annotations

from typing import NamedTuple

from cceinterp._checks.conflict import Record
from cceinterp._checks.races.polling.readings import Reading

_KEPT = 32


class Mirror(NamedTuple):
    """On-chip bytes that hold what a copy has read, or something computed from that."""

    reading: Reading
    memory: object
    start: int
    end: int
    exact: bool  # whether they are the bytes of GM, one for one


class Mirrors:
    """Those of one core."""

    def __init__(self) -> None:
        self._mirrors: list[Mirror] = []

    def copied(self, reading: Reading) -> None:
        target, footprint = reading.record.instruction.accesses[-1], reading.cell.footprint
        exact = footprint.dense and target.region.footprint == footprint
        self._mirrors = [mirror for mirror in self._mirrors[-_KEPT:] if mirror.reading is not reading]
        self._mirrors.append(Mirror(reading, target.memory, target.start, target.end, exact))

    def follow(self, record: Record) -> dict[Reading, tuple[int, int]]:
        """Moves with an instruction, and returns the readings that it takes in, each with which of its bytes in GM."""
        mirrors, sources = self._mirrors, {}
        for access in record.instruction.accesses:
            memory, start, end = access.memory, access.start, access.end
            for mirror in [m for m in mirrors if m.memory is memory and m.start < end and start < m.end]:
                cell = mirror.reading.cell
                if access.kind == "read":
                    part = (start - mirror.start, end - mirror.start) if mirror.exact else (0, cell.footprint.span)
                    sources[mirror.reading] = cell.start + part[0], cell.start + part[1]
                elif start <= mirror.start and mirror.end <= end and mirror.reading.record is not record:
                    mirrors.remove(mirror)
            if access.kind != "read":
                mirrors += [Mirror(reading, memory, start, end, False) for reading in sources]
                del mirrors[:-_KEPT]
        return sources
