"""Watches a launch for the host: which bytes of each buffer it touches, and what the host has to do with a finding."""

from __future__ import annotations

from dataclasses import replace

from cceinterp._cxx.runtime.buffers import AclBuffer, DeviceBuffer
from cceinterp._cxx.runtime.host import Host
from cceinterp._cxx.runtime.streams import BufferTouch
from cceinterp._diagnostics.finding import Diagnostic, Fault, plural
from cceinterp._machine.state import Instruction
from cceinterp._machine.watcher import Watcher
from cceinterp._memory.buffers import Access
from cceinterp._memory.region import span_text


class BufferWatcher(Watcher):
    turn = -100  # a finding is complete before anything shows it

    def __init__(self, host: Host) -> None:
        self._buffers = host.buffers
        self._lines: dict[tuple[int, int, str], tuple[BufferTouch, float]] = {}  # with the size of the buffer

    @property
    def touches(self) -> list[BufferTouch]:
        return [touch for touch, _ in self._lines.values() if self._buffers.at(touch.buffer)]

    def committing(self, instruction: Instruction) -> None:
        for access in instruction.accesses:
            if (memory := access.memory).space == "gm":
                key = id(instruction.stack), memory.address, access.kind
                if (line := self._lines.get(key)) is None:
                    buffer = self._buffers.at(memory.address)  # a kernel's own variables are in none
                    touch = BufferTouch(memory.address, access.kind, instruction.site())
                    line = self._lines[key] = touch, buffer.size if buffer else float("inf")
                line[0].pieces.add((access.start, footprint := access.region.footprint))
                if access.start + footprint.span > line[1]:
                    self._into_padding(instruction, access)

    def _into_padding(self, instruction: Instruction, access: Access) -> None:
        buffer = self._buffers.at(access.memory.address)
        assert buffer is not None
        name = access.region.place.name
        message = f"{name} {_overrun(buffer, access.start, access.end)}, into the padding that the runtime adds"
        hint = "allocate whole blocks of 32 bytes, or copy the tail by its exact length"
        instruction.core.launch.fault(
            Fault("out-of-bounds", message, hint, operand=name, severity="warning"), instruction
        )

    def found(self, diagnostic: Diagnostic) -> None:
        details = diagnostic.details
        if "gm_address" not in details:
            return
        buffer, name = self._buffers.at(details["gm_address"]), details.get("operand", "a pointer")
        diagnostic.sites[0] = replace(diagnostic.sites[0], label=diagnostic.sites[0].label or "the access")
        if diagnostic.code == "uninitialized":
            if isinstance(buffer, DeviceBuffer):
                diagnostic.sites.append(replace(buffer.made, label="it is allocated here, with nothing in it"))
                diagnostic.hint = f"fill {buffer.label} with aclrtMemcpy or aclrtMemset before the launch, or read less"
        elif buffer and buffer.freed:
            diagnostic.message = f"{name} points into {buffer.label}, which has been freed"
            diagnostic.hint = "free it after the launch, once the host has waited for the stream"
            diagnostic.sites.append(replace(buffer.freed, label="it was freed here"))
        elif isinstance(buffer, DeviceBuffer):
            start, end = details.get("gm_span", (0, 0))
            if end > buffer.room:
                diagnostic.message = f"{name} {_overrun(buffer, start, end)}"
                diagnostic.hint = f"check that {buffer.label} is sized in bytes; then the counts and the strides"
            diagnostic.sites.append(replace(buffer.made, label=f"{plural(buffer.size, 'byte')} are allocated here"))
        elif "gm_span" not in details:
            diagnostic.hint = "give the kernel a pointer from aclrtMalloc, and copy the host's data there"
            if buffer:
                diagnostic.message = f"{name} points into {buffer.label}, which is memory of the host"
                diagnostic.sites.append(replace(buffer.made, label="it is allocated here"))


def _overrun(buffer: AclBuffer, start: int, end: int) -> str:
    excess = plural(end - buffer.size, "byte")
    return f"reaches {span_text(buffer.label, start, end)}, {excess} past its {buffer.size:,} bytes"
