"""Copies and fills. The addresses tell which way a copy goes, and one without a stream waits for none."""

from __future__ import annotations

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from cceinterp._cxx.runtime.buffers import AclBuffer, DeviceBuffer, PinnedBuffer
from cceinterp._cxx.runtime.calls.memory import stale
from cceinterp._cxx.runtime.calls.table import acl, int32
from cceinterp._cxx.runtime.host import Host, Refused
from cceinterp._cxx.runtime.streams import AclStream, BufferTouch, Task, rows
from cceinterp._diagnostics.finding import Fault, plural
from cceinterp._memory.dtypes import Array
from cceinterp._memory.footprint import Footprint
from cceinterp._memory.region import span_text

_KINDS = ("HOST_TO_HOST", "HOST_TO_DEVICE", "DEVICE_TO_HOST", "DEVICE_TO_DEVICE")


class CopySide(NamedTuple):
    """The rows that a call reads or writes. Without a buffer, they are the host's ordinary memory."""

    kind: str
    buffer: AclBuffer | None
    address: int
    width: int
    height: int
    pitch: int

    @property
    def offset(self) -> int:
        return self.address - (self.buffer.address if self.buffer else 0)

    @property
    def span(self) -> int:
        return self.pitch * (self.height - 1) + self.width

    @property
    def piece(self) -> tuple[int, Footprint]:
        return self.offset, rows(self.width, self.height, self.pitch)

    def view(self, whole: Array) -> Array:
        """Of an array with an element for each byte of the buffer."""
        strides = self.pitch * whole.itemsize, whole.itemsize
        return np.ndarray((self.height, self.width), whole.dtype, whole, self.offset * whole.itemsize, strides)


def _side(host: Host, kind: str, address: int, width: int, height: int = 1, pitch: int = 0) -> CopySide:
    side = CopySide(kind, buffer := host.buffers.at(address), address, width, height, pitch)
    if buffer and buffer.freed:
        raise stale(host, buffer, f"{kind}s")
    if buffer and (end := side.offset + side.span) > buffer.size:
        reach = span_text(buffer.label, side.offset, end)
        message = f"{host.call} {kind}s {reach}, {plural(end - buffer.size, 'byte')} past its {buffer.size:,} bytes"
        hint = "sizes are in bytes: check the count, and the size that was allocated"
        made = replace(buffer.made, label=f"{plural(buffer.size, 'byte')} are allocated here")
        if end > (buffer.room if isinstance(buffer, DeviceBuffer) else -(-buffer.size // 64) * 64):
            raise host.refusal(Fault("out-of-bounds", message, hint), made)
        host.report(Fault("out-of-bounds", f"{message}, into its padding", hint, severity="warning"), made)
    return side


def _stray(host: Host, side: CopySide) -> Refused:
    where = f"{plural(side.span, 'byte')} at {side.address:#x}" if side.address else "through a null pointer"
    message = f"{host.call} {side.kind}s {where}, where neither the host nor the device has so much memory"
    return host.refusal(Fault("out-of-bounds", message, "check that the pointer was allocated, and the count"))


def _load(host: Host, side: CopySide) -> Array:
    if isinstance(side.buffer, DeviceBuffer):
        return side.view(side.buffer.allocation.data).copy()
    if isinstance(side.buffer, PinnedBuffer):
        side.buffer.open(side.offset, side.offset + side.span)
    if (data := host.process.load(side.address, side.span)) is None:
        raise _stray(host, side)
    return side._replace(buffer=None, address=0).view(data)


def _store(host: Host, side: CopySide, data: Array, unwritten: Array | int = 0) -> None:
    if isinstance(side.buffer, DeviceBuffer):
        side.view(side.buffer.allocation.data)[...] = data
        side.view(side.buffer.allocation.unwritten)[...] = unwritten
        return
    if isinstance(side.buffer, PinnedBuffer):
        side.buffer.open(side.offset, side.offset + side.span)
    for number, row in enumerate(data):
        if not host.process.store(side.address + number * side.pitch, row):
            raise _stray(host, side)


def _order(host: Host, stream: AclStream | None, *sides: CopySide) -> None:
    here = host.here
    touches = {side: BufferTouch(side.buffer.address, side.kind, here, {side.piece}) for side in sides if side.buffer}
    host.check(Task(host.call, here, stream, list(touches.values())))
    for side, touch in touches.items():
        pending = [touch] if stream and host.options.checks else []
        if isinstance(side.buffer, PinnedBuffer) and side.buffer.guard(pending):
            host.guarded.add(side.buffer)
    if stream and len(touches) < len(sides):  # with memory that is not pinned, it returns only when it is done
        host.wait(stream.clock)


def _fits(host: Host, count: int, room: int, names: tuple[str, str]) -> bool:
    """Whether there is anything to do."""
    if count > room:
        message = f"{names[0]} of {host.call} is {count:,}, above its {names[1]} of {room:,}, so it fails"
        raise host.refusal(Fault("out-of-bounds", message, "both are in bytes: check each", severity="warning"))
    return count > 0


def _copy(host: Host, to: CopySide, source: CopySide, kind: int, stream: int | None) -> None:
    on = None if stream is None else host.stream(stream)
    actual = 2 * isinstance(source.buffer, DeviceBuffer) + isinstance(to.buffer, DeviceBuffer)  # as _KINDS numbers it
    if on and not actual:
        message = f"{host.call} cannot copy from the host to the host, so it fails"
        raise host.refusal(Fault("operand", message, "use aclrtMemcpy or memcpy", severity="warning"))
    if on and int32(kind) in range(len(_KINDS)) and int32(kind) != actual:  # only aclrtMemcpy is said to ignore it
        message = f"the kind of {host.call} is ACL_MEMCPY_{_KINDS[int32(kind)]}, which its pointers do not match"
        host.report(Fault("operand", message, f"swap them, or pass ACL_MEMCPY_{_KINDS[actual]}", severity="warning"))
    unwritten = source.view(source.buffer.allocation.unwritten) if isinstance(source.buffer, DeviceBuffer) else 0
    _store(host, to, _load(host, source), unwritten)
    _order(host, on, to, source)
    if source.buffer and _KINDS[actual] == "DEVICE_TO_HOST" and host.whole_launches and np.all(unwritten):
        where = span_text(source.buffer.label, source.offset, source.offset + source.span)
        hint = "check that the kernel is given this buffer, and writes it"
        message = f"{host.call} fetches {where}, which nothing has written"
        fault = Fault("uninitialized", message, hint, severity="warning")
        host.report(fault, replace(source.buffer.made, label="it is allocated here"))


@acl("aclrtMemcpy", "aclrtMemcpyAsync")
def memcpy(host: Host, to: int, room: int, source: int, count: int, kind: int, stream: int) -> None:
    if _fits(host, count, room, ("count", "destMax")):
        sides = _side(host, "write", to, count), _side(host, "read", source, count)
        _copy(host, *sides, kind, stream if host.call.endswith("Async") else None)


@acl("aclrtMemcpy2d", "aclrtMemcpy2dAsync")
def memcpy_2d(
    host: Host, to: int, to_pitch: int, source: int, pitch: int, width: int, height: int, kind: int, stream: int
) -> None:
    if _fits(host, width, to_pitch, ("width", "dpitch")) and _fits(host, width, pitch, ("width", "spitch")) and height:
        sides = _side(host, "write", to, width, height, to_pitch), _side(host, "read", source, width, height, pitch)
        _copy(host, *sides, kind, stream if host.call.endswith("Async") else None)


@acl("aclrtMemset", "aclrtMemsetAsync")
def memset(host: Host, to: int, room: int, value: int, count: int, stream: int) -> None:
    if _fits(host, count, room, ("count", "maxCount")):
        on = host.stream(stream) if host.call.endswith("Async") else None
        side = _side(host, "write", to, count)
        if side.buffer is None and host.process.load(to + count - 1, 1) is None:
            raise _stray(host, side)
        _store(host, side, np.broadcast_to(np.uint8(value & 0xFF), (1, count)))
        _order(host, on, side)
