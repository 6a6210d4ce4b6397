"""The ways into the debugger from a program that runs by itself."""

from __future__ import annotations

import sys

from greenlet import getcurrent

from cceinterp._debugger.console import StandardConsole
from cceinterp._debugger.debugger import Debugger
from cceinterp._machine.current import current_core
from cceinterp._machine.watcher import Observer

# One for the process, so that breakpoints last from one launch to the next.
_shared = Debugger(StandardConsole(), owns_program=False)


def _among(observers: tuple[Observer, ...]) -> Debugger | None:
    return next((observer for observer in observers if isinstance(observer, Debugger)), None)


def with_debugger(observers: tuple[Observer, ...]) -> tuple[Observer, ...]:
    return observers if _among(observers) else (*observers, _shared)


def breakpoint() -> None:
    """Stops the kernel here, at the debugger's prompt."""
    launch = current_core("ci.breakpoint").launch
    if (debugger := _among(launch.observers)) is None:
        debugger = _shared
        launch.observers += (debugger,)
        launch.steppers += (debugger,)
        launch.direct = False
        launcher = getcurrent().parent
        debugger.attach(launch, launcher.gr_frame if launcher is not None else None)
    if not debugger.paused and not launch.stopped:
        debugger.stop_here(sys._getframe(1))
