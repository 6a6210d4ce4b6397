"""Where a launch with ci.options(timing=True) gets its watcher."""

from __future__ import annotations

from cceinterp._machine.watcher import Watcher
from cceinterp._timing.model.recorder import Output, Timekeeper


def with_timing(watchers: tuple[Watcher, ...]) -> tuple[Watcher, ...]:
    """The recorder comes first, so that the others find the cycles in the report."""
    return Timekeeper([watcher for watcher in watchers if isinstance(watcher, Output)]), *watchers
