"""Where a launch with ci.options(timing=True) gets its observer."""

from __future__ import annotations

from cceinterp._machine.watcher import Observer
from cceinterp._timing.model.recorder import Output, Recorder


def with_timing(observers: tuple[Observer, ...]) -> tuple[Observer, ...]:
    """The recorder comes first, so that the others find the cycles in the report."""
    return Recorder([observer for observer in observers if isinstance(observer, Output)]), *observers
