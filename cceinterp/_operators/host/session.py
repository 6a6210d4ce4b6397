"""The process that runs an operator's host functions. main.cpp is the other end."""

from __future__ import annotations

import json
import os
import signal
import struct
import threading
import weakref
from collections.abc import Iterator, Sequence
from enum import IntEnum
from typing import Any

from cceinterp._cxx.errors import decode, remember_source
from cceinterp._cxx.runtime.calls.platform import description
from cceinterp._cxx.runtime.process import HostEnded, HostProcess, HostRequest, Order
from cceinterp._diagnostics.finding import Fault, KernelError
from cceinterp._diagnostics.sites import Site, SourceLocation
from cceinterp._machine.settings import settings
from cceinterp._memory.current import host_error
from cceinterp._operators.arguments import OperatorCall
from cceinterp._operators.host.build import HostSide
from cceinterp._operators.numbering import DATA_TYPES, DTYPE_NUMBERS, FORMATS, NUMBERS
from cceinterp._operators.tensors import Slots
from cceinterp._spec.loader import load_target

SECONDS = 10.0  # the processor time that one host function may take
_MOST_REQUESTS = 100_000  # from one function
_LOGS_SHOWN = 6
_CRASHES = {
    signal.SIGABRT: ("aborted", "look above for a failed assertion or an uncaught exception"),
    signal.SIGFPE: ("crashed in an integer division", "check for a divisor of zero"),
    signal.SIGILL: ("ran into a trap", "look for a function that ends without returning its value"),
}
_CRASHES[signal.SIGTRAP] = _CRASHES[signal.SIGILL]
_NULLS = "a context gives null for an absent input or attribute, and for the data of an input without ValueDepend"


class HostStep(IntEnum):
    SHAPES, DTYPES, TILING = range(3)


_FUNCTIONS = ("the shape inference", "the type inference", "the tiling function")


def _words(*numbers: int) -> bytes:
    return struct.pack(f"={len(numbers)}q", *numbers)


def _run_of(data: bytes) -> bytes:
    return _words(len(data)) + data + bytes(-len(data) % 8)


def _described(slots: Slots) -> Iterator[bytes]:
    yield _words(len(slots))
    for slot in slots:
        yield _words(len(slot))
        for tensor in slot:
            shape = tensor.shape or ()
            yield _words(DTYPE_NUMBERS[tensor.dtype or "undefined"], NUMBERS[tensor.format], len(shape), *shape)
            yield _run_of(tensor.array.tobytes() if tensor.array is not None and tensor.definition.is_read else b"")


def _close(process: HostProcess, owner: int) -> None:
    if os.getpid() == owner:
        process.close()


class HostSession:
    """The process stays for the next call, unless it crashes."""

    def __init__(self, side: HostSide, target: str) -> None:
        self._side, self._target, self._lock = side, load_target(target), threading.Lock()
        self._doing, self._logs, self._failed_at = "", list[str](), tuple[int, ...]()
        self.notes, self.layouts = self._start()

    def _start(self) -> Any:
        """The tiling library remembers the chip, so the process is good for one count of cores."""
        try:
            self._process = HostProcess(self._side.path, ["op_host"], has_input=False)
        except OSError as error:
            hint = "if the cache allows no programs, move it with CCEINTERP_CACHE"
            raise host_error(Fault("limit", f"the host side could not start: {error.strerror}", hint), "") from None
        self._end = weakref.finalize(self, _close, self._process, os.getpid())
        self._setting = os.getpid(), settings().options.cores
        self._texts: dict[str, int] = {}
        self._room = self._inbox = 0
        self._doing = "the definition of the operator"
        return self._result()[0]

    def ask(self, step: HostStep, call: OperatorCall) -> tuple[Any, bytes]:
        """What follows the function's status, and any tiling data. None if there is no such function."""
        pieces = [_words(step, round(1000 * SECONDS)), _run_of(call.definition.name.encode() + b"\0")]
        pieces += [*_described(call.inputs), *_described(call.outputs)]
        request = b"".join([*pieces, _words(len(call.attributes)), *map(_run_of, call.attributes), bytes(8)])
        with self._lock:
            if self._setting != (os.getpid(), settings().options.cores) or not self._delivered(request):
                self._end()
                self._start()
                self._delivered(request)
            self._doing = f"{_FUNCTIONS[step]} of {call.definition.name}"
            result, data = self._result()
            if result and result[0]:
                status = "GRAPH_FAILED" if result[0] == 0xFFFFFFFF else f"the status {result[0]}"
                hint = "it does not take these shapes, types or attributes"
                raise self._error(f"returned {status}", hint, self._failed_at)
            return result and result[1:], data

    def _delivered(self, request: bytes) -> bool:
        """The process may have ended since the last call: it does so with the thread that started it."""
        try:
            if not self._end.alive:
                return False
            if len(request) > self._room:
                self._room = 2 * len(request)
                self._inbox = self._process.order(Order.MAP, 0, self._room)
            self._process.store(self._inbox, request)
            self._process.answer(self._inbox)
        except HostEnded:
            return False
        return True

    def _result(self) -> tuple[Any, bytes]:
        self._logs, self._failed_at, data = [], (), b""
        try:
            for _ in range(_MOST_REQUESTS):
                request = self._process.receive()
                if request.name == "result":
                    return json.loads(decode(request.pieces[0]), strict=False), data
                data = request.pieces[0] if request.name == "data" else data
                self._process.answer(self._answer(request))
            raise self._error("does not end", "look for a loop that makes no progress", request.sites)
        except BaseException as error:
            status = self._process.status() if isinstance(error, HostEnded) else None
            self._end()
            if not isinstance(error, HostEnded):
                raise
        how = f"was ended by a signal ({signal.strsignal(-status)})" if status and status < 0 else "ended the process"
        raise self._error(how, "look for a call of exit, a write past a local array, or a use of all memory", ())

    def _text(self, value: object) -> int:
        """The address of a C string that lasts."""
        if value is not None and (text := str(value)) not in self._texts:
            self._texts[text] = self._process.order(Order.MAP, 0, len(text) + 1)
            self._process.store(self._texts[text], text.encode())
        return 0 if value is None else self._texts[text]

    def _answer(self, request: HostRequest) -> int:
        if request.name == "platform":
            return self._text(description(self._target, self._setting[1]).get(decode(request.pieces[0])))
        if request.name in ("dtype", "format"):
            names = DATA_TYPES if request.name == "dtype" else FORMATS
            return self._text(names.get(int(request.pieces[0]), "UNDEFINED").removeprefix("FORMAT_"))
        if request.name == "log":
            self._logs.append(decode(request.pieces[0]).strip())
        elif request.name == "failing":  # a caller that only hands a failure on is not its cause
            is_handed_on = len(request.sites) < len(self._failed_at)
            self._failed_at = self._failed_at if is_handed_on else request.sites
        elif request.name == "overtime":
            raise self._error(f"did not end in {SECONDS:g} s", "look for a loop that makes no progress", request.sites)
        elif request.name == "division":
            raise self._error(*_CRASHES[signal.SIGFPE], request.sites)
        elif request.name == "signal":
            number, address = request.words
            stray = (f"crashed on an access at {address:#x}", "look for an index past an array, or endless recursion")
            crash = _CRASHES.get(signal.Signals(number), stray if address >> 12 else ("used a null pointer", _NULLS))
            raise self._error(*crash, request.sites)
        elif request.name != "data":
            raise self._error(f"calls {request.name}", "the host side has no device", request.sites, "unsupported")
        return 0

    def _error(self, what: str, hint: str, stack: Sequence[int], code: str = "tiling") -> KernelError:
        error = host_error(Fault(code, f"{self._doing} {what}", hint), "")
        sites = [site for site in map(self._side.sites.get, stack) if site]
        for file in {site.file for site in sites}:
            remember_source(file)
        if chain := tuple(SourceLocation(site.file, site.line, site.function.partition("<")[0]) for site in sites):
            error.diagnostics[0].sites[:] = [Site(chain[0].file, chain[0].line, "", "", "host", stack=chain)]
        error.diagnostics[0].notes += [f"it logged: {text}" for text in self._logs[-_LOGS_SHOWN:]]
        return error
