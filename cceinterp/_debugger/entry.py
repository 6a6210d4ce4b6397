"""The ways into the debugger from a program that runs by itself."""

from __future__ import annotations

import sys
from collections.abc import Iterable

from greenlet import getcurrent

from cceinterp._debugger.commands.loop import CommandLoop
from cceinterp._debugger.engine.debugger import Debugger
from cceinterp._debugger.terminal.console import StandardConsole
from cceinterp._machine.current import current_core
from cceinterp._machine.watcher import Watcher

# One for the process, so that breakpoints last from one launch to the next.
_shared = CommandLoop(StandardConsole(), owns_program=False).debugger


def _among(watchers: Iterable[Watcher]) -> Debugger | None:
    return next((watcher for watcher in watchers if isinstance(watcher, Debugger)), None)


def with_debugger(watchers: tuple[Watcher, ...]) -> tuple[Watcher, ...]:
    return watchers if _among(watchers) else (*watchers, _shared)


def breakpoint() -> None:
    """Stops the kernel here, at the debugger's prompt."""
    launch = current_core("ci.breakpoint").launch
    if (debugger := _among(launch.watchers)) is None:
        debugger = _shared
        launcher = getcurrent().parent
        debugger.join(launch, launcher.gr_frame if launcher is not None else None)
    if not debugger.paused and not launch.stopped:
        debugger.stop_here(sys._getframe(1))
