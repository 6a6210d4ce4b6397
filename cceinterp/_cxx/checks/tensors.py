"""Holds the accesses of a library call against the tensors that the user's code gave it.

It proves that each such access stays inside one of those tensors. It misses one that strays into another tensor of the
same call, and any access through a pointer from GetPhyAddr.
"""

from __future__ import annotations

from bisect import bisect_right
from typing import NamedTuple

from cceinterp._cxx.checks.queues import QueueBuffer, QueueChecker, report
from cceinterp._cxx.instrument.ascendc import ELEMENT_ACCESSES
from cceinterp._diagnostics.finding import Fault
from cceinterp._diagnostics.sites import SourceLocation
from cceinterp._machine.issue.likely_causes import whole_tile
from cceinterp._machine.state import Instruction
from cceinterp._machine.watcher import Watcher
from cceinterp._memory.buffers import Access
from cceinterp._memory.region import span_text

_BLOCK, _REPEAT = 32, 256


class GivenTensor(NamedTuple):
    """A LocalTensor."""

    space: str
    start: int
    end: int  # before `start`, for a view that starts past its tensor
    handle: int


class TensorStack(tuple[SourceLocation, ...]):
    """The stack of a library call that was given tensors."""

    local: list[GivenTensor]  # the one that reaches furthest is first
    lengths: list[int]  # of its GlobalTensors, in elements
    high_level: bool
    queues: QueueChecker


class TensorChecker(Watcher):
    turn = -2  # an overrun explains the race that it causes

    def committing(self, instruction: Instruction) -> None:
        if type(stack := instruction.stack) is not TensorStack:
            return
        for access in instruction.accesses:
            if (space := access.memory.space) == "gm":
                if stack.lengths:
                    _check_global(instruction, stack, access)
                continue
            for tensor in stack.local:
                if tensor.space == space and (
                    tensor.start <= access.start < tensor.end
                    or tensor.start == access.start
                    or instruction.stack[0].call in ELEMENT_ACCESSES
                ):
                    buffer = stack.queues.buffers.get(tensor.handle)
                    if access.end > tensor.end or (buffer and (buffer.gaps or access.end > buffer.end)):
                        _check_local(instruction, stack, access, tensor, buffer)
                    break


def _verb(access: Access) -> str:
    return "reads" if access.kind == "read" else "writes"


def _check_local(
    instruction: Instruction, here: TensorStack, access: Access, tensor: GivenTensor, buffer: QueueBuffer | None
) -> None:
    core = instruction.core
    does = f"{instruction.stack[0].call} {_verb(access)} {span_text(access.memory.label, access.start, access.end)}"
    if buffer and not (buffer.start <= tensor.start and buffer.start <= tensor.end):  # a handle that was never set
        buffer = None
    for first, last, taken, freed in buffer.gaps if buffer else ():
        if first < instruction.number <= last:
            hint = "free a tensor after its last use: from then on, the queue lets the next producer overwrite it"
            parts = (here, "used here"), (freed, "given back here"), (taken, "allocated here")
            report(core, Fault("queue", f"{does} after FreeTensor", hint), *parts, instruction=instruction)
    if here.high_level and access.kind == "read" and access.end < tensor.end + _REPEAT:
        return  # that API reads whole repeats, and drops the lanes past the end
    if buffer and access.end > buffer.end:
        size = buffer.end - buffer.start
        message = f"{does}, {access.end - buffer.end:,} bytes past the {size:,} bytes of its tensor's buffer"
        hint = "lower the count, or give InitBuffer more: it takes bytes, where most calls count elements"
        fault = Fault("out-of-bounds", message, hint, severity="warning" if access.kind == "read" else "error")
        if (element := access.region.place.dtype.size) > 1 and 0 <= size - (
            access.end - buffer.start
        ) / element < _BLOCK:
            fault.notes = ["likely cause: InitBuffer was given the number of elements, and it takes bytes"]
        report(core, fault, (here, ""), (buffer.made, f"{size:,} bytes are set aside here"), instruction=instruction)
    elif access.end > tensor.end + -tensor.end % _BLOCK:
        message = f"{does}, {access.end - tensor.end:,} bytes past the end of its LocalTensor"
        hint = "check the offset, the count and the strides against the length that the tensor was given"
        report(core, Fault("out-of-bounds", message, hint, severity="warning"), (here, ""), instruction=instruction)


def _check_global(instruction: Instruction, stack: TensorStack, access: Access) -> None:
    """A view keeps only the length of its tensor, so the tensor is the nearest below that was given that length."""
    queues, memory = stack.queues, access.memory
    start, end = memory.address + access.start, memory.address + access.end

    def nearest(length: int | None) -> int:
        starts = queues.starts.get(length, ())
        return starts[count - 1] if (count := bisect_right(starts, start)) else -1

    first, length = max((nearest(length), length) for length in stack.lengths)
    if first < memory.address or first <= nearest(None):
        return
    limit, declared = queues.ranges[length, first]
    if end > limit + -(limit - first) % _BLOCK:
        does = f"{instruction.stack[0].call} {_verb(access)} {span_text(memory.label, access.start, access.end)}"
        message = f"{does}, {end - limit:,} bytes past the {length:,} elements of its GlobalTensor"
        hint = "check the offset and the count, or give SetGlobalBuffer the length that the kernel uses"
        parts = (stack, ""), (declared, "the length is given here")
        fault = Fault("out-of-bounds", message, hint, severity="warning")
        if start < limit and access.region.footprint.dense and (start - first) % (end - start) == 0:
            fault.notes = [f"likely cause: {whole_tile(end - start, limit - start, access.region.place.dtype)}"]
        report(instruction.core, fault, *parts, instruction=instruction)
