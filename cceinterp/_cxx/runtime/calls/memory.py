"""Allocating and freeing. None of these waits for a stream, unless its name says so."""

from __future__ import annotations

from dataclasses import replace

from cceinterp._cxx.runtime.buffers import AclBuffer, DeviceBuffer, PinnedBuffer
from cceinterp._cxx.runtime.calls.table import acl, variable
from cceinterp._cxx.runtime.host import Host, Refused
from cceinterp._cxx.runtime.process import Order
from cceinterp._cxx.runtime.streams import BufferTouch, Task, rows
from cceinterp._diagnostics.finding import Fault

LARGEST = 1 << 33  # of one buffer, which costs several times its size here
_BLOCK = 32


def _check_size(host: Host, size: int) -> None:
    if not size:
        raise Refused("the size is 0")
    if size > LARGEST:
        raise _too_large(host, size)


def _too_large(host: Host, size: int) -> Refused:
    message = f"{host.call} asks for {size:,} bytes, which is more than can be had here"
    return host.refusal(Fault("limit", message, f"check the size; no buffer can exceed {LARGEST >> 30} GiB"))


def allocate(host: Host, size: int, spare: int = 0) -> DeviceBuffer:
    _check_size(host, size)
    room, label = -(-size // _BLOCK) * _BLOCK + spare, variable(host) or "buffer"
    try:
        allocation = host.device.allocate(room, label)
    except MemoryError:
        raise _too_large(host, size) from None
    allocation.padding = room - size
    host.buffers.add(buffer := DeviceBuffer(allocation.address, size, room, label, host.here, allocation))
    return buffer


@acl("aclrtMalloc", "aclrtMallocCached", "aclrtMallocAlign32")
def malloc(host: Host, result: int, size: int) -> None:
    padded = host.call != "aclrtMallocAlign32" and host.target.name != "dav-3510"
    host.give(result, "Q", allocate(host, size, _BLOCK * padded).address)


@acl("aclrtMallocHost")
def malloc_host(host: Host, result: int, size: int) -> None:
    _check_size(host, size)
    if not (address := host.process.order(Order.MAP, 0, size)):
        raise _too_large(host, size)
    host.buffers.add(PinnedBuffer(host.process, address, size, variable(host) or "buffer", host.here))
    host.give(result, "Q", address)


def stale(host: Host, buffer: AclBuffer, verb: str) -> Refused:
    assert buffer.freed is not None
    message = f"{host.call} {verb} {buffer.label}, which has been freed"
    fault = Fault("out-of-bounds", message, "free it once, after its last use")
    return host.refusal(fault, replace(buffer.freed, label="it was freed here"))


@acl("aclrtFree", "aclrtFreeWithDevSync", "aclrtFreeHost", "aclrtFreeHostWithDevSync")
def free(host: Host, address: int) -> None:
    if not address:
        raise Refused("the pointer is null")
    kind, maker = (PinnedBuffer, "aclrtMallocHost") if "Host" in host.call else (DeviceBuffer, "aclrtMalloc")
    buffer = host.buffers.at(address)
    if not isinstance(buffer, kind) or buffer.address != address:
        message = f"{host.call} is given a pointer that {maker} did not return, so it fails"
        hint = "pair aclrtMalloc with aclrtFree, and aclrtMallocHost with aclrtFreeHost, on the same pointer"
        made = [replace(buffer.made, label="it points into this buffer")] if buffer else []
        raise host.refusal(Fault("operand", message, hint, severity="warning"), *made)
    if buffer.freed:
        raise stale(host, buffer, "frees")
    if host.call.endswith("WithDevSync"):
        host.wait()
    host.check(Task(host.call, host.here, None, [BufferTouch(address, "free", host.here, {(0, rows(buffer.size))})]))
    buffer.freed = host.here
    if isinstance(buffer, DeviceBuffer):
        host.device.free(buffer.allocation)
    else:
        host.process.order(Order.DISCARD, address, buffer.room)
