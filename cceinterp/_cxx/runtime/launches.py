"""Finds the kernel that the host launches, converts its arguments, and runs it."""

from __future__ import annotations

import re
from collections.abc import Sequence
from functools import partial
from typing import Any

import numpy as np

from cceinterp._cxx.hostpass.link import announce_choice
from cceinterp._cxx.hostpass.sites import HostSite
from cceinterp._cxx.instrument.debug_info import Parameter
from cceinterp._cxx.module import CompiledFunction, SimtKernel
from cceinterp._cxx.program import Entry
from cceinterp._cxx.runtime.buffers import DeviceBuffer
from cceinterp._cxx.runtime.host import Host
from cceinterp._cxx.runtime.streams import Task
from cceinterp._cxx.runtime.watching import BufferWatcher
from cceinterp._diagnostics.finding import Fault, KernelError, plural
from cceinterp._host.kernel import Kernel
from cceinterp._machine.settings import configured
from cceinterp._memory.dtypes import DTYPES, as_dtype, uint8
from cceinterp._memory.pointer import Pointer


def entry_of(kernel: Kernel) -> Entry:
    assert isinstance(kernel._function, CompiledFunction)
    return kernel._function.entry


def from_stub(host: Host, configuration: Sequence[int], arguments: Sequence[bytes]) -> None:
    """For `kernel<<<...>>>(...)`. The first site of the host's stack is in the kernel's stub."""
    site, *host.stack = host.stack
    stub = host.executable.sites[site]
    host.call = stub.function.partition("<")[0]
    if not configuration:
        hint = f"launch it as {host.call}<<<blocks, 0, stream>>>(...)"
        raise host.refusal(Fault("operand", f"the kernel {host.call} is called like a function", hint))
    blocks, stream, *grid = configuration
    kernel = _find(host, host.executable.kernels[host.executable.sources[site]](), stub, len(arguments))
    shapes = tuple(grid[:3]), tuple(grid[3:6]), grid[6]
    start(host, kernel, shapes if isinstance(kernel, SimtKernel) else blocks - (blocks >> 63 << 64), stream, arguments)


def by_name(host: Host, configuration: Sequence[int], arguments: Sequence[bytes]) -> None:
    """For `ACLRT_LAUNCH_KERNEL(name)(...)`, whose arguments have yet to be converted."""
    blocks, stream, pointer = configuration
    name = host.call = host.string(pointer).decode()
    if len(sources := host.executable.functions.get(name, [])) > 1:
        announce_choice(name, sources)
        del sources[1:]  # so that it is said once
    kernels = host.executable.kernels[sources[0]]() if sources else []
    found = next((kernel for entry, kernel in kernels if entry.name == name), None)
    if found is None:
        raise host.refusal(Fault("compile", f"no source has a kernel named {name}", "add the source that defines it"))
    if len(parameters := entry_of(found).parameters) != len(arguments):
        message = f"{name} takes {plural(len(parameters), 'argument')}, but is given {len(arguments)}"
        raise host.refusal(Fault("operand", message, "pass the block count, the stream, and then its arguments"))
    start(host, found, blocks, stream, list(map(partial(_converted, host), parameters, arguments)))


def _converted(host: Host, parameter: Parameter, tagged: bytes) -> bytes:
    if (kind := chr(tagged[0])) == "s":
        return tagged[1:]
    number = np.frombuffer(tagged, kind, offset=1)
    if parameter.kind in ("struct", "empty"):  # the generated function takes a struct by its address
        return host.take(int(number[0]), parameter.size)
    number = number != 0 if parameter.kind == "bool" else number
    return number.astype(_dtype(parameter) if parameter.kind in ("number", "bool") else np.uint64).tobytes()


def start(host: Host, kernel: Kernel, blocks: Any, handle: int, arguments: Sequence[bytes]) -> None:
    stream, watcher = host.stream(handle), BufferWatcher(host)
    values = list(map(partial(_value, host), entry_of(kernel).parameters, arguments))
    try:
        with configured(watcher, device=host.device, caller=host.here.stack):
            report = kernel[blocks](*values)
    except KernelError as error:
        first = error.diagnostics[0]
        if any(site.core for site in first.sites):
            raise
        hint = re.sub(r"launch it as kernel\[.*", "launch it with one block or more", first.hint)
        raise host.refusal(Fault(first.code, first.message, hint)) from None
    failed = any(diagnostic.severity == "error" for diagnostic in report.diagnostics)
    host.whole_launches &= host.options.blocks is None and not failed
    host.check(Task(kernel.__name__, host.here, stream, watcher.touches))


def _plain(name: str) -> str:
    """A kernel's name with its template arguments, as both passes spell it."""
    bare, bracket, rest = name.partition("<")
    return re.sub(r"__attribute__\(\(address_space\(1\)\)\)|\s", "", bare.rpartition("::")[2] + bracket + rest)


def _find(host: Host, kernels: list[tuple[Entry, Kernel]], stub: HostSite, count: int) -> Kernel:
    found = [pair for pair in kernels if _plain(pair[0].name) == _plain(stub.function)]
    found = [pair for pair in found if len(pair[0].parameters) == count]
    if len(found) > 1:
        found = [pair for pair in found if pair[0].where.line == stub.function_line]
    if len(found) == 1:
        return found[0][1]
    if found:
        message = f"{len(found)} kernels named {stub.function} are defined on one line"
        raise host.refusal(Fault("unsupported", message, "give them different names"))
    hint = "both passes must see its definition and this launch, with the same template arguments: check each #if"
    raise host.refusal(Fault("compile", f"the device pass did not build the kernel {stub.function}", hint))


def _dtype(parameter: Parameter) -> np.dtype[Any]:
    return (DTYPES.get(parameter.type) or as_dtype(parameter.type)).dtype


def _value(host: Host, parameter: Parameter, data: bytes) -> Any:
    if parameter.kind in ("number", "bool") and len(data) == parameter.size:
        dtype = DTYPES.get(parameter.type) or as_dtype(parameter.type)
        return dtype.from_storage(np.frombuffer(data, dtype.storage)[0])
    if parameter.kind != "pointer" or len(data) != parameter.size:
        return np.void(data)
    if not (address := int(np.frombuffer(data, np.uint64)[0])):
        return None
    if isinstance(buffer := host.buffers.at(address), DeviceBuffer) and buffer.address == address:
        buffer.allocation.label = parameter.name
        if len(buffer.made.stack) > 1 or buffer.label == "buffer":  # a helper has one name for all that it allocates
            buffer.label = parameter.name
    return Pointer("gm", DTYPES.get(parameter.type, uint8), address)
