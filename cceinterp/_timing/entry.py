"""Where a launch with ci.options(timing=True) gets its watchers."""

from __future__ import annotations

from cceinterp._machine.watcher import Watcher
from cceinterp._timing.model.recorder import Output, TimingRecorder
from cceinterp._timing.model.skipping import Skipper


def with_timing(watchers: tuple[Watcher, ...], timing_only: bool) -> tuple[Watcher, ...]:
    """The recorder comes first, so that the others find the cycles in the report."""
    outputs = [watcher for watcher in watchers if isinstance(watcher, Output)]
    if not timing_only:
        return TimingRecorder(outputs), *watchers
    skipper = Skipper()
    return TimingRecorder(outputs, skipper.loads), skipper, *watchers
