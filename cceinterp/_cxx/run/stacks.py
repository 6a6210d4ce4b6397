"""The call stacks of compiled code."""

from __future__ import annotations

from dataclasses import astuple

from cceinterp._cxx.errors import location
from cceinterp._cxx.program import Program
from cceinterp._diagnostics.sites import PollingLocation, SourceLocation

_FRAMES_KEPT = 48


class _UnflushedPoll(PollingLocation):
    flushes = False


def stack_of(program: Program, sites: bytes) -> tuple[SourceLocation, ...]:
    numbers = memoryview(sites).cast("I").tolist()
    known = [program.sites[site - 1] for site in reversed(numbers) if 0 < site <= len(program.sites)]
    if len(known) > _FRAMES_KEPT:
        known[_FRAMES_KEPT // 8 : -1] = []
    stack = [location(*position) for position in known]
    if flushes := [program.polls[site] for site in numbers if site in program.polls]:
        stack[0] = (PollingLocation if any(flushes) else _UnflushedPoll)(*astuple(stack[0]))
    return tuple(stack)
