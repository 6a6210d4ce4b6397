"""The ways in which `main` goes wrong by itself, as findings."""

from __future__ import annotations

import signal
from dataclasses import replace

from cceinterp._cxx.runtime.buffers import DeviceBuffer, PinnedBuffer
from cceinterp._cxx.runtime.host import Host
from cceinterp._cxx.runtime.streams import BufferTouch, Task, rows
from cceinterp._diagnostics.finding import Fault

_CRASHES = {
    signal.SIGABRT: ("main aborted", "look above for a failed assertion or an uncaught exception"),
    signal.SIGFPE: ("main crashed in an integer division", "check for a divisor of zero"),
    signal.SIGILL: ("main ran into a trap", "look for a function that ends without returning its value"),
    signal.SIGQUIT: ("main was told to quit", "this is where it was"),
}
_CRASHES[signal.SIGTRAP] = _CRASHES[signal.SIGILL]


def signalled(host: Host, number: int, address: int) -> None:
    """Returns only if `main` can go on: it has touched pinned memory that a copy may still be using."""
    host.call = ""
    buffer = host.buffers.at(address)
    if crash := _CRASHES.get(signal.Signals(number)):
        host.report(Fault("trap", *crash), fatal=True)
    elif buffer and buffer.freed:
        fault = Fault(
            "out-of-bounds", f"the host uses {buffer.label}, which has been freed", "free it after its last use"
        )
        host.report(fault, replace(buffer.freed, label="it was freed here"), fatal=True)
    elif isinstance(buffer, DeviceBuffer):
        message = f"the host dereferences {buffer.label}, which is memory of the device"
        fault = Fault("address-space", message, "copy it to or from a buffer of the host with aclrtMemcpy")
        host.report(fault, replace(buffer.made, label="it is allocated here"), fatal=True)
    elif isinstance(buffer, PinnedBuffer) and buffer in host.guarded:
        offset = min(address - buffer.address, buffer.size - 1)
        kind = "write" if buffer.protection(offset) else "use"  # a page that can be read refuses only writes
        touch = BufferTouch(buffer.address, kind, host.here, {(offset, rows(1))})
        host.check(Task("the host", host.here, None, [touch]))
        buffer.guard((), afresh=True)
        host.guarded.remove(buffer)
    else:
        where = f"at {address:#x}" if address >> 12 else "through a null pointer"
        hint = "look for a stray pointer, an index past an array, endless recursion, or a huge local array"
        host.report(Fault("trap", f"main crashed on an invalid memory access {where}", hint), fatal=True)


def divided_by_zero(host: Host) -> None:
    host.call = ""
    hint = "check the divisor: this gives 0 on an AArch64 host, as here, and a crash on x86 if the result is used"
    host.report(Fault("trap", "the host divides by zero", hint, severity="warning"))


def vanished(host: Host, status: int | None) -> None:
    """For a process that has hung up with no exit status. The host's stack is that of its last call."""
    if status is None:
        message, hint = "main has hung up, but still runs", "leave open the file descriptors that it did not open"
    else:
        message = f"main was ended by a signal ({signal.strsignal(-status) or -status})"
        hint = "if it was killed, it may have run out of memory; if it crashed, look for a write past a local array"
    if host.stack:
        host.report(Fault("trap", message, hint), label="its last call of the runtime", fatal=True)
    host.findings.add("trap", "error", (), Fault("trap", message, hint).at, fatal=True)
