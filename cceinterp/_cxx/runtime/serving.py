"""Runs the `main` of an executable, and serves its calls until it ends."""

from __future__ import annotations

import signal
from collections.abc import Callable, Sequence
from contextlib import closing

from cceinterp._cxx.hostpass.build import Executable
from cceinterp._cxx.runtime import endings, launches
from cceinterp._cxx.runtime.calls import CALLS, platform
from cceinterp._cxx.runtime.host import Host, Refused, place
from cceinterp._cxx.runtime.process import HostEnded, HostProcess, HostRequest
from cceinterp._diagnostics.collector import Stop
from cceinterp._diagnostics.finding import Diagnostic, Fault, KernelError
from cceinterp._machine.settings import settings

NOT_MODELLED = "docs/programs.md lists what is modelled; leave the rest out under #ifndef __CCEINTERP__"
_NOT_SUPPORTED = 200001


def run_main(
    executable: Executable, arguments: Sequence[str], show: Callable[[Diagnostic], None], has_input: bool
) -> int:
    """Its exit status. `show` is given each finding about the host; those of a launch go to its watchers."""
    try:
        process = HostProcess(executable.path, arguments, has_input)
    except OSError as error:
        hint = "if the cache allows no programs, move it with CCEINTERP_CACHE"
        raise KernelError([Fault("limit", f"main could not start: {error.strerror}", hint).at()]) from None
    with closing(process):
        host = Host(process, executable, settings().options, show)
        try:
            return _serve(host)
        except Stop:
            raise KernelError(host.findings.diagnostics[-1:]) from None


def _serve(host: Host) -> int:
    result = None
    try:
        while True:
            request = _next_request(host, result)
            host.call, host.stack = request.name, request.sites
            try:
                result = _call(host, request) or 0
            except Refused as refusal:
                result = host.last_error = refusal.code
                host.last_message = f"{host.call}: {refusal.message}"
    except HostEnded:
        status = host.process.status()
    if status == -signal.SIGPIPE:
        raise BrokenPipeError
    if status is None or status < 0:
        endings.vanished(host, status)
    return status or 0


def _next_request(host: Host, answer: int | None) -> HostRequest:
    try:
        if answer is not None:
            host.process.answer(answer)
        return host.process.receive()
    except KeyboardInterrupt:
        interrupt = KeyboardInterrupt()  # without the frames of Python's own library
        if sites := host.process.whereabouts():
            interrupt.add_note(f"main was interrupted at {place(host.site_of(sites, ''))}")
        raise interrupt from None


def _call(host: Host, request: HostRequest) -> int | None:
    if body := CALLS.get(request.name):
        return body(host, *request.words[: body.__code__.co_argcount - 1])
    if request.name == "platform":
        host.call = ""
        return platform.describe(host, request.pieces[0].decode(errors="replace"))
    if request.name == "launch":
        launches.from_stub(host, request.words, request.pieces[1:])
    elif request.name == "ACLRT_LAUNCH_KERNEL":
        launches.by_name(host, request.words, request.pieces[1:])
    elif request.name == "division":
        endings.divided_by_zero(host)
    elif request.name == "signal":
        endings.signalled(host, *request.words)
    else:
        host.report(Fault("unsupported", message := f"{request.name} is not modelled", NOT_MODELLED))
        raise Refused(message, _NOT_SUPPORTED)
    return None
