"""The scalar unit that the running code belongs to: where its calls, loads, stores and faults go."""

from __future__ import annotations

import sys
from contextvars import ContextVar
from types import FrameType
from typing import Any, Protocol

from cceinterp._diagnostics.finding import Fault, KernelError, Site
from cceinterp._diagnostics.sources import capture, resolve


class ScalarUnit(Protocol):
    """What kernel code talks to. The debugger stands in for it while it evaluates an expression."""

    core: Any  # _machine.current gives it with its type
    auto_sync: bool  # whether the next call gets the flags and barriers that the vendor's compiler would add

    def call(self, name: str, args: tuple[Any, ...], named: dict[str, Any], frame: FrameType) -> Any: ...
    def load(self, pointer: Any, frame: FrameType) -> Any: ...
    def store(self, pointer: Any, value: Any, frame: FrameType) -> None: ...
    def peek(self, pointer: Any, size: int) -> Any: ...
    def refuse(self, fault: Fault, name: str, frame: FrameType, fatal: bool = False) -> None: ...


CURRENT: ContextVar[ScalarUnit | None] = ContextVar("cceinterp.current", default=None)


def host_error(fault: Fault, name: str) -> KernelError:
    """The error for a fault outside any launch, at the user's line."""
    place = resolve(capture(sys._getframe(1)))[0]
    return KernelError([fault.at(Site(place.file, place.line, name, "", "", stack=(place,)))])


def outside_kernel(name: str) -> KernelError:
    hint = 'call it from a function marked @ci.kernel(core="..."), and launch that with kernel[block_dim](...)'
    return host_error(Fault("wrong-core", f"{name} runs on the device, but no kernel is running", hint), name)


def running(name: str) -> ScalarUnit:
    """The running scalar unit; `name` is what needs one."""
    if (unit := CURRENT.get()) is None:
        raise outside_kernel(name)
    return unit


def report(fault: Fault, name: str) -> None:
    """Makes a finding at the user's current line. It returns under keep_going, and for a warning."""
    if (unit := CURRENT.get()) is None:
        raise host_error(fault, name)
    unit.refuse(fault, name, sys._getframe(1))


def abort(fault: Fault, name: str) -> BaseException:
    """Makes a finding after which the kernel cannot go on. Use it as `raise abort(...)`."""
    if (unit := CURRENT.get()) is not None:
        unit.refuse(fault, name, sys._getframe(1), fatal=True)
    return host_error(fault, name)
