"""Kernels that a program compiles as it runs. Their binary is only a ticket, which is good within this run."""

from __future__ import annotations

import os
import re
import struct
from dataclasses import dataclass, field
from pathlib import Path

from cceinterp._cxx.build import cache as builds
from cceinterp._cxx.module import Module
from cceinterp._cxx.runtime.calls.table import acl, int32
from cceinterp._cxx.runtime.host import Host, Refused
from cceinterp._cxx.runtime.launches import entry_of, start
from cceinterp._diagnostics.finding import Fault, brief
from cceinterp._host.kernel import Kernel

_TICKET = struct.Struct("=16sQ")
_MAGIC = b"cceinterp binary"


@dataclass(eq=False)
class RuntimeSource:
    files: dict[str, bytes] = field(default_factory=dict)  # the first is the source, and the rest its headers
    binary: int = 0  # the handle of its Module


def _strings(host: Host, address: int, count: int) -> list[bytes]:
    return [host.string(word) for (word,) in struct.iter_unpack("=Q", host.take(address, 8 * max(int32(count), 0)))]


def _source(host: Host, handle: int) -> RuntimeSource:
    return host.named(handle, RuntimeSource, "program", "aclrtcCreateProg")


@acl("aclrtcCreateProg")
def create(host: Host, result: int, text: int, name: int, count: int, headers: int, names: int) -> None:
    stem = re.sub(r"[^\w.-]", "_", os.fsdecode(host.string(name)) if name else "")[:100].removesuffix(".asc")
    files = {f"{stem or 'program'}.asc": host.string(text)}
    files |= zip(map(os.fsdecode, _strings(host, names, count)), _strings(host, headers, count), strict=True)
    for file in files:
        if not re.fullmatch(r"(?:\w[\w.+-]{0,200}/){0,9}[\w.+-]{0,200}\w", file):
            message = f"{host.call} is given a header named {brief(file)}"
            raise host.refusal(Fault("unsupported", message, "give it a plain, relative name"))
    host.give(result, "Q", host.handle(RuntimeSource(files)))


@acl("aclrtcAddNameExpr", "aclrtcGetCompileLog")
def leave(host: Host, program: int, text: int) -> None:
    """An instance of a template is built when it is asked for; and the log is empty, since an error ends the run."""
    _source(host, program)
    if host.call == "aclrtcGetCompileLog":
        host.give(text, "B", 0)


@acl("aclrtcGetCompileLogSize")
def log_size(host: Host, program: int, result: int) -> None:
    host.give(result, "Q", 1)


@acl("aclrtcCompileProg")
def compile_program(host: Host, program: int, count: int, options: int) -> None:
    source = _source(host, program)

    def write(into: Path) -> None:
        for name, text in source.files.items():
            into.joinpath(name).parent.mkdir(parents=True, exist_ok=True)
            into.joinpath(name).write_bytes(text + b"\n")

    key = builds.digest("at run time", *(part for pair in source.files.items() for part in pair))
    folder = builds.entry(key, tuple(source.files), write)
    given = [os.fsdecode(option) for option in _strings(host, options, count)]
    kept = [option for option in given if re.fullmatch(r"-D.+", option)]
    kept += [f"-I{os.path.abspath(option[2:])}" for option in given if re.fullmatch(r"-I.+", option)]
    like = host.executable.like._replace(path=folder / next(iter(source.files)), options=(f"-I{folder}", *kept))
    source.binary = host.handle(Module([like], auto_sync=False if "--cce-auto-sync=off" in given else None))


@acl("aclrtcGetLoweredName")
def lowered_name(host: Host, program: int, expression: int, result: int) -> None:
    host.give(result, "Q", host.text(host.string(expression).decode(errors="replace")))


@acl("aclrtcGetBinDataSize")
def binary_size(host: Host, program: int, result: int) -> None:
    host.give(result, "Q", _TICKET.size)


@acl("aclrtcGetBinData")
def binary(host: Host, program: int, data: int) -> None:
    if not (handle := _source(host, program).binary):
        raise Refused("the program has not been compiled")
    host.give(data, f"{_TICKET.size}s", _TICKET.pack(_MAGIC, handle))


@acl("aclrtcDestroyProg")
def destroy(host: Host, pointer: int) -> None:
    (handle,) = struct.unpack("=Q", host.take(pointer, 8))
    _source(host, handle)
    host.handles[handle] = None


@acl("aclrtBinaryLoadFromData")
def load(host: Host, data: int, size: int, options: int, result: int) -> None:
    magic, handle = _TICKET.unpack(host.take(data, size)) if size == _TICKET.size else (b"", 0)
    if magic != _MAGIC or not isinstance(module := host.handles.get(handle), Module):
        message = f"{host.call} is given a binary that aclrtcCompileProg did not make in this run"
        raise host.refusal(Fault("unsupported", message, "machine code cannot be run: give the kernel's source"))
    host.give(result, "Q", host.handle(module))


@acl("aclrtBinaryUnLoad")
def unload(host: Host, handle: int) -> None:
    host.named(handle, Module, "binary", "aclrtBinaryLoadFromData")
    host.handles[handle] = None


@acl("aclrtBinaryGetFunction")
def function(host: Host, handle: int, name: int, result: int) -> None:
    module = host.named(handle, Module, "binary", "aclrtBinaryLoadFromData")
    wanted = host.string(name).decode(errors="replace")
    try:
        kernel = module[wanted]
    except KeyError:
        message = f"{host.call} finds no one kernel named {brief(wanted)}"
        raise host.refusal(Fault("operand", message, f"the binary has: {', '.join(module) or 'none'}")) from None
    host.give(result, "Q", host.handle(kernel))


@acl("aclrtLaunchKernelWithArgsArray")
def launch(host: Host, handle: int, blocks: int, stream: int, settings: int, array: int) -> None:
    kernel = host.named(handle, Kernel, "function", "aclrtBinaryGetFunction")
    parameters = entry_of(kernel).parameters
    addresses = struct.unpack(f"={len(parameters)}Q", host.take(array, 8 * len(parameters)))
    arguments = [host.take(address, parameter.size) for address, parameter in zip(addresses, parameters, strict=True)]
    start(host, kernel, int32(blocks), stream, arguments)
