"""Reports a matrix in L0C that is read with another stride between its groups of 16 columns than mad wrote it with.

It holds the fixpipe, and a mad that accumulates, against the mad that wrote the first element which they read. It
misses a wrong start, and the copies of dav-m200, whose bursts need not be groups of columns.
"""

from __future__ import annotations

from typing import NamedTuple

from cceinterp._diagnostics.finding import Fault
from cceinterp._machine.state import Core, Instruction
from cceinterp._machine.watcher import Watcher
from cceinterp._memory.buffers import Access, Memory
from cceinterp._spec.pipes import FIX, M

_SIDE = 16
_GROUP_AXIS = {M: 0, FIX: 2}  # in the Regions of L0C that each pipe's instructions have


class _Product(NamedTuple):
    start: int
    end: int
    stride: int  # in bytes; 0 if it has one group of columns
    mad: Instruction


class L0cStrides(Watcher):
    def __init__(self) -> None:
        self._matrices: dict[Memory, list[_Product]] = {}

    def core_started(self, core: Core) -> None:
        for memory in core.bank.memories.values():
            self._matrices.pop(memory, None)

    def committing(self, instruction: Instruction) -> None:
        pipe = instruction.pipe.index
        if pipe != M and pipe != FIX and instruction.accesses[-1].memory.space != "cc":
            return
        for access in instruction.accesses:
            if access.memory.space != "cc":
                continue
            stride = access.region.strides[_GROUP_AXIS[pipe]] if pipe in _GROUP_AXIS else 0
            known, start, end = self._matrices.get(access.memory, ()), access.start, access.end
            if access.kind != "read":
                kept = self._matrices[access.memory] = [m for m in known if m.end <= start or end <= m.start]
                kept += [_Product(start, end, stride, instruction)] if stride else []
            elif pipe in _GROUP_AXIS and access.region.shape[_GROUP_AXIS[pipe]] > 1:
                for matrix in known:
                    if matrix.stride != stride and matrix.start <= start < matrix.end - matrix.stride + 1:
                        _compare(instruction, access, stride, matrix)


def _compare(instruction: Instruction, access: Access, stride: int, matrix: _Product) -> None:
    source, target = access.region, instruction.accesses[-1].region
    if instruction.pipe.index == FIX and access.end <= matrix.end:
        if stride and stride % matrix.stride == 0:
            return  # every second group, or every third
        row = _SIDE * source.dtype.itemsize
        if source.footprint.dense and target.footprint.dense and target.strides[:1] == (_SIDE * target.dtype.itemsize,):
            if stride == source.shape[1] * row:
                return  # NZ to NZ with no gap on either side, which keeps the order whatever the shape
    read, written = (each // (_SIDE * source.dtype.itemsize) for each in (stride, matrix.stride))
    name, mad = instruction.plan.name, matrix.mad.plan.name
    message = f"{name} reads L0C with {read} rows from one group of 16 columns to the next, but {mad} wrote {written}"
    hint = f"give the source a stride of {written}: the m of the whole result, rounded up to 16, whatever part is read"
    if instruction.pipe.index == M:
        hint = "give every mad into one result the same m; a part with fewer rows needs a result of its own"
    wrote = matrix.mad, f"its groups of columns are {written} rows apart"
    fault = Fault("layout", message, hint, severity="warning")
    instruction.core.launch.fault(fault, instruction, wrote, label=f"this takes them to be {read} apart")
