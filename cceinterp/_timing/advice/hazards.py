"""Which earlier instructions of its core an instruction has to follow, whatever orders them now.

Where the race checker's rules are finer than common bytes (the data cache, other cores, registers of a pipe), all
that might matter counts.
"""

from __future__ import annotations

from collections import defaultdict
from typing import NamedTuple

from cceinterp._checks.races.history import History
from cceinterp._machine.state import Instruction
from cceinterp._memory.buffers import Access
from cceinterp._memory.footprint import Footprint
from cceinterp._memory.gm import GlobalArray
from cceinterp._semantics.sync.data_cache import Flush
from cceinterp._spec.pipes import PIPES, S
from cceinterp._timing.model.prices import SIGNAL, WORK

PAGE_SHIFT = 12
_CROWD = 32  # a cell with more rivals than this drops the empty ones


class AccessedBytes(NamedTuple):
    """The bytes of an access. Views of one GM array count as one memory."""

    memory: object
    space: str
    start: int
    footprint: Footprint
    kind: str

    @classmethod
    def of(cls, access: Access) -> AccessedBytes:
        memory, start = access.memory, access.start
        if type(memory) is GlobalArray:
            memory, start = memory.leader, start + memory.location - memory.leader.location
        return cls(memory, memory.space, start, access.region.footprint, access.kind)

    @property
    def end(self) -> int:
        return self.start + self.footprint.span


class Predecessor(NamedTuple):
    pipe: int
    number: int
    extent: AccessedBytes | None = None  # the access of the later instruction that meets it


class Hazards:
    """Of one core."""

    def __init__(self) -> None:
        self._histories: defaultdict[object, History] = defaultdict(lambda: History(PAGE_SHIFT))
        # The number of each pipe's latest instruction of a sort:
        self._work = [0] * len(PIPES)
        self._in_gm = [0] * len(PIPES)
        self._cached = [0] * len(PIPES)  # through the data cache
        self._opaque = [0] * len(PIPES)  # queued, with an effect that no access describes

    def of(self, instruction: Instruction, role: int, extents: list[AccessedBytes]) -> list[Predecessor]:
        if role == SIGNAL:
            return [Predecessor(pipe, number) for pipe, number in enumerate(self._in_gm) if number]
        if role != WORK:
            return []
        pipe, number = instruction.pipe.index, instruction.number
        earlier = self._conflicts(instruction, extents)
        if isinstance(instruction.plan.action, Flush) or any(extent.space == "gm" for extent in extents):
            earlier += (Predecessor(*at) for at in enumerate(self._in_gm if pipe == S else self._cached) if at[1])
            self._in_gm[pipe] = number
            self._cached[S] = number if pipe == S else self._cached[S]
        if pipe == S:
            return [other for other in earlier if other.pipe != S]
        if last := self._opaque[pipe] if extents else self._work[pipe]:
            earlier.append(Predecessor(pipe, last))
        self._opaque[pipe] = self._opaque[pipe] if extents else number
        self._work[pipe] = number
        return earlier

    def _conflicts(self, instruction: Instruction, extents: list[AccessedBytes]) -> list[Predecessor]:
        cells, found = [], []
        for access, extent in zip(instruction.accesses, extents, strict=True):
            if access.region.kind and access.kind == "read":  # an update is ordered as its write is
                continue
            history = self._histories[extent.memory]
            cells.append((history, cell := history.cell(extent.start, extent.footprint, extent.kind)))
            for rival, superseded in cell.rivals.items():
                found += [Predecessor(pipe, number, extent) for pipe, number in rival.records.values()]
                if superseded:  # whatever conflicts with those from now on conflicts with this one too
                    rival.records.clear()
        for _, cell in cells:
            cell.records[instruction.pipe] = instruction.pipe.index, instruction.number
        for history, cell in cells:
            if len(cell.rivals) > _CROWD:
                history.drop([rival for rival in cell.rivals if not rival.records])
        return found
