"""What is in force for the next launch: its options, its watchers and its device."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import TYPE_CHECKING, Any, NamedTuple

from cceinterp._diagnostics.sites import SourceLocation
from cceinterp._machine.options import Options, changed

if TYPE_CHECKING:  # the machine is loaded by the first launch, not by the import
    from cceinterp._machine.device import Device
    from cceinterp._machine.watcher import Watcher


class Settings(NamedTuple):
    options: Options = Options()
    watchers: tuple[Watcher, ...] = ()
    device: Device | None = None  # None: the one that Python programs share
    caller: tuple[SourceLocation, ...] = ()  # the stack of a host that is not Python


_scoped: ContextVar[Settings | None] = ContextVar("cceinterp.settings", default=None)
_process = [Settings()]  # for threads, which inherit no context


def settings() -> Settings:
    return _scoped.get() or _process[-1]


@contextmanager
def configured(
    *watchers: Watcher,
    device: Device | None = None,
    caller: tuple[SourceLocation, ...] = (),
    whole_process: bool = False,
    **changes: Any,
) -> Iterator[None]:
    """Sets options, watchers or the device for the launches inside. `whole_process` reaches new threads too."""
    outer = settings()
    inner = Settings(changed(outer.options, changes), (*outer.watchers, *watchers), device or outer.device, caller)
    token = _scoped.set(inner)
    if whole_process:
        _process.append(inner)
    try:
        yield
    finally:
        _scoped.reset(token)
        if whole_process:
            _process.remove(inner)
