"""Warns where a kernel writes the end of UB that the compiler and the library keep for themselves.

It misses a write that the library makes there on the kernel's behalf; the checks of tensors find most of those.
"""

from __future__ import annotations

from cceinterp._diagnostics.finding import Fault
from cceinterp._diagnostics.sites import LibraryCall
from cceinterp._machine.state import Instruction
from cceinterp._machine.watcher import Watcher
from cceinterp._spec.model import Buffer

_HINT = "spilled registers and Ascend C's own work overwrite those bytes; stay below them, unless the build frees them"


class ReservedSpace(Watcher):
    def __init__(self, buffer: Buffer) -> None:
        self._buffer, self._usable = buffer, buffer.usable

    def committing(self, instruction: Instruction) -> None:
        for access in instruction.accesses:
            if access.end > self._usable and access.kind != "read" and access.region.place.buffer is self._buffer:
                if not (isinstance(call := instruction.stack[0], LibraryCall) and not call.c_api):
                    writer, buffer = instruction.effect.part(instruction, access.region), self._buffer
                    where = f"the last {buffer.reserved:,} bytes of {buffer.label} are reserved"
                    fault = Fault("out-of-bounds", f"{writer.plan.name} writes {access}, and {where}", _HINT)
                    fault.severity = "warning"
                    instruction.core.launch.fault(fault, writer)
