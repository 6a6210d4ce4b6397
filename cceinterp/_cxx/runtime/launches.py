"""Carries out `kernel<<<...>>>(...)`, and notes which bytes of each buffer the kernel touches."""

from __future__ import annotations

import re
from collections.abc import Sequence
from typing import Any

import numpy as np

from cceinterp._cxx.hostpass.build import Kernels
from cceinterp._cxx.hostpass.sites import HostSite
from cceinterp._cxx.instrument.debug_info import Parameter
from cceinterp._cxx.program import Entry
from cceinterp._cxx.runtime.buffers import DeviceBuffer
from cceinterp._cxx.runtime.host import Host
from cceinterp._cxx.runtime.streams import BufferTouch, Task
from cceinterp._diagnostics.finding import Fault, KernelError
from cceinterp._host.kernel import Kernel
from cceinterp._machine.instruction import Instruction
from cceinterp._machine.options import configured
from cceinterp._machine.watcher import Watcher
from cceinterp._memory.dtypes import DTYPES, as_dtype, uint8
from cceinterp._memory.pointer import Pointer


class TouchRecorder(Watcher):
    steps = True

    def __init__(self, host: Host) -> None:
        self._host = host
        self.touches: dict[tuple[int, int, str], BufferTouch] = {}

    def committing(self, instruction: Instruction) -> None:
        for access in instruction.accesses:
            if (memory := access.memory).space == "gm":
                key = id(instruction.stack), memory.address, access.kind
                if (touch := self.touches.get(key)) is None:
                    touch = self.touches[key] = BufferTouch(memory.address, access.kind, instruction.site)
                touch.pieces.add((access.start, access.region.footprint))


def launch(host: Host, kernels: Kernels, configuration: Sequence[int], arguments: Sequence[bytes]) -> None:
    """The first site of the host's stack is in the kernel's stub."""
    stub, host.stack = host.sites[host.stack[0]], host.stack[1:]
    host.call = stub.function.partition("<")[0]
    if not configuration:
        hint = f"launch it as {host.call}<<<blocks, 0, stream>>>(...)"
        raise host.refusal(Fault("operand", f"the kernel {host.call} is called like a function", hint))
    entry, kernel = _find(host, kernels(), stub, len(arguments))
    blocks, stream = configuration[0], host.stream(configuration[1])
    values = [_value(host, parameter, data) for parameter, data in zip(entry.parameters, arguments, strict=True)]
    recorder = TouchRecorder(host)
    try:
        with configured(recorder, device=host.device):
            kernel[blocks - (blocks >> 63 << 64)](*values)
    except KernelError as error:
        first = error.diagnostics[0]
        if any(site.core for site in first.sites):
            raise
        hint = re.sub(r"launch it as kernel\[.*", "launch it with one block or more", first.hint)
        raise host.refusal(Fault(first.code, first.message, hint)) from None
    touches = [touch for touch in recorder.touches.values() if host.buffers.at(touch.buffer)]
    host.check(Task(host.call, host.here(), stream, touches))


def _plain(name: str) -> str:
    """A kernel's name with its template arguments, as both passes spell it."""
    bare, bracket, rest = name.partition("<")
    return re.sub(r"__attribute__\(\(address_space\(1\)\)\)|\s", "", bare.rpartition("::")[2] + bracket + rest)


def _find(host: Host, kernels: list[tuple[Entry, Kernel]], stub: HostSite, count: int) -> tuple[Entry, Kernel]:
    found = [pair for pair in kernels if _plain(pair[0].name) == _plain(stub.function)]
    found = [pair for pair in found if len(pair[0].parameters) == count]
    if len(found) > 1:
        found = [pair for pair in found if pair[0].where.line == stub.function_line]
    if len(found) == 1:
        return found[0]
    if found:
        message = f"{len(found)} kernels named {stub.function} are defined on one line"
        raise host.refusal(Fault("unsupported", message, "give them different names"))
    hint = "both passes must see its definition and this launch, with the same template arguments: check each #if"
    raise host.refusal(Fault("compile", f"the device pass did not build the kernel {stub.function}", hint))


def _value(host: Host, parameter: Parameter, data: bytes) -> Any:
    if parameter.kind in ("number", "bool") and len(data) == parameter.size:
        dtype = DTYPES.get(parameter.type) or as_dtype(parameter.type)
        return np.frombuffer(data, dtype.dtype)[0]
    if parameter.kind != "pointer":
        return np.void(data)
    if not (address := int(np.frombuffer(data, np.uint64)[0])):
        return None
    if isinstance(buffer := host.buffers.at(address), DeviceBuffer) and buffer.address == address:
        buffer.label = buffer.allocation.label = parameter.name
    return Pointer("gm", DTYPES.get(parameter.type, uint8), address)
