"""Leaves out the values that the timing of a launch does not depend on, and notices where it might.

What steers a kernel is still computed: scalar accesses, plain copies into UB, and other work on a few bytes. The
rest is skipped, and what it would have written is stale. Each line that takes a stale value for a decision is reported.
Staleness is kept by blocks of 32 bytes and by the whole span of an access, so a report can be needless.
"""

from __future__ import annotations

from collections import defaultdict
from weakref import WeakSet

import numpy as np

from cceinterp._diagnostics.finding import Fault
from cceinterp._machine.deferred import Deferred
from cceinterp._machine.report import Report
from cceinterp._machine.state import Core, Instruction, Launch
from cceinterp._machine.watcher import Watcher
from cceinterp._memory.buffers import Access, Memory
from cceinterp._memory.dtypes import Array
from cceinterp._memory.gm import GlobalArray
from cceinterp._spec.pipes import MTE1, M, S
from cceinterp._timing.model.costs import chip_of

_BLOCK = 32
_FEW_BYTES = 1024
_CUBE_BUFFERS = frozenset(("cbuf", "ca", "cb", "cc", "bt", "fbuf"))  # no scalar unit sees into them
_STALE_ARRAYS: WeakSet[object] = WeakSet()  # what earlier launches have left unfinished


class Skipper(Watcher):
    def __init__(self) -> None:
        self.loads: defaultdict[int, set[object]] = defaultdict(set)  # by block: the values that have steered it
        self._stale: dict[Memory, Array] = {}  # a flag for each block of bytes
        self._written: set[GlobalArray] = set()

    def launch_started(self, launch: Launch) -> None:
        self._launch = launch
        launch.skips = self._skips if chip_of(launch.target.name) else None
        for memory in launch.memory.arrays.values():
            if self._lasting(memory) in _STALE_ARRAYS:
                self._flags(memory, 0, memory.size)[:] = True

    def core_started(self, core: Core) -> None:
        for memory in core.bank.memories.values():
            self._stale.pop(memory, None)

    def launch_finished(self, launch: Launch, report: Report) -> None:
        launch.skips = None
        for memory in self._written:
            if (len(launch.chosen) < launch.blocks or memory.leader in self._stale) and (kept := self._lasting(memory)):
                _STALE_ARRAYS.add(kept)

    def _lasting(self, memory: GlobalArray) -> object:
        """What stands for an array, and for its views, from one launch to the next."""
        allocation = self._launch.memory.device.allocation_of(memory)
        return allocation and (allocation.reservation or allocation)

    def _skips(self, instruction: Instruction) -> bool:
        pipe, accesses = instruction.pipe.index, instruction.accesses
        if pipe in (M, MTE1) or not accesses or accesses[-1].memory.space in _CUBE_BUFFERS:
            return True
        reads = [access for access in accesses if access.kind == "read"]
        writes = accesses[len(reads) :]
        stale = any(map(self._is_stale, reads))
        if not writes:
            return self._decides(instruction, stale)
        plain = len(accesses) == 2 and accesses[0].memory.space == "gm" and accesses[0].region.footprint.dense
        skipped = pipe != S and (stale or not (plain or all(each.end - each.start <= _FEW_BYTES for each in accesses)))
        for access in writes:
            self._mark(access, stale or skipped)
        return skipped

    def _decides(self, instruction: Instruction, stale: bool) -> bool:
        """For a read by the scalar unit, or one that gives an instruction its addresses or its length."""
        core, first = instruction.core, instruction.accesses[0]
        deferred = isinstance(instruction.plan.action, Deferred)
        if stale:
            message = f"the estimate may be wrong: {instruction.plan.name} depends on values that were not computed"
            hint = "time this kernel with its values: timing=True or --profile, in place of timing_only"
            self._launch.fault(Fault("unsupported", message, hint, severity="warning"), instruction)
            for memory in core.bank.memories.values() if deferred else ():
                self._flags(memory, 0, memory.size)[:] = True
        if not deferred:
            self.loads[core.block].add((first.memory.label, first.start, first.view.tobytes()))
        return stale and deferred

    def _is_stale(self, access: Access) -> bool:
        memory = access.memory
        if memory.space in _CUBE_BUFFERS:
            return True
        known = (memory.leader if isinstance(memory, GlobalArray) else memory) in self._stale
        return known and bool(self._flags(memory, access.start, access.end).any())

    def _mark(self, access: Access, stale: bool) -> None:
        if isinstance(memory := access.memory, GlobalArray):
            self._written.add(memory)
        if stale:
            self._flags(memory, access.start, access.end)[:] = True
        elif access.region.footprint.dense and self._is_stale(access):
            end = access.end if access.end == memory.size else access.end - _BLOCK + 1
            self._flags(memory, access.start + _BLOCK - 1, max(end, 0))[:] = False  # of the blocks that it fills

    def _flags(self, memory: Memory, start: int, end: int) -> Array:
        """A view of those for the blocks that these bytes touch."""
        size = memory.size
        if isinstance(memory, GlobalArray):
            lead, memory = memory.location - memory.leader.location, memory.leader
            start, end, size = start + lead, end + lead, size + lead
        flags = self._stale.get(memory)
        if flags is None or flags.size * _BLOCK < size:
            known = np.zeros(0, bool) if flags is None else flags
            flags = self._stale[memory] = np.zeros(-(-size // _BLOCK), bool)
            flags[: known.size] = known
        return flags[start // _BLOCK : -(-end // _BLOCK)]
