"""A SIMT function as instructions of the machine: one for all that the threads have touched from one site."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from cceinterp._cxx.wire import Use
from cceinterp._machine.actions import proceed, release
from cceinterp._machine.effect import Effect
from cceinterp._machine.state import Action, Awaited, Instruction
from cceinterp._memory.dtypes import Array, DType
from cceinterp._memory.region import Place, Region

NAMES = {Use.poll: "load", Use.load: "load", Use.store: "store", Use.signal: "store"}  # else "atomic"
_PAGES_AT_ONCE = 512  # so that a Region stays within its limit


class Piece(NamedTuple):
    """What one site has touched of one page."""

    runs: bytes  # the start and the end of each, as 64-bit offsets
    values: bytes


class ThreadTouch(Effect):
    sink = "a thread"

    def __init__(self, region: Region, use: Use, values: Array) -> None:
        if use < Use.store:
            super().__init__([region], [], lambda loaded: None)
        else:
            super().__init__([region] if use >= Use.add and use != Use.exchange else [], [region], lambda *old: values)

    def issue(self, instruction: Instruction) -> None:
        instruction.accesses = self.bind(instruction.core.bank)
        super().issue(instruction)


def touches(place: Place, use: Use, pieces: Sequence[Piece]) -> Iterator[ThreadTouch]:
    pieces = sorted(pieces, key=lambda piece: memoryview(piece.runs).cast("q")[0])
    for first in range(0, len(pieces), _PAGES_AT_ONCE):
        runs, values = map(b"".join, zip(*pieces[first : first + _PAGES_AT_ONCE], strict=True))
        region = _region(place, np.frombuffer(runs, np.int64), _kind(use, place))
        yield ThreadTouch(region, use, np.frombuffer(values, region.dtype).reshape(region.shape if values else 0))


def _kind(use: Use, place: Place) -> str:
    """A read that has a kind is no race: a poll of GM is there to see what other cores write."""
    if use in (Use.add, Use.max, Use.min):
        return f"atomic {use.name} {_as_copies_name_it(place.dtype)}"
    return "atomic update" if use >= Use.add or (use == Use.poll and place.buffer is None) else ""


def _as_copies_name_it(dtype: DType) -> str:
    """Compiled code does not tell whether an integer has a sign."""
    return str(dtype).removeprefix("u")


def _region(place: Place, bounds: Array, kind: str) -> Region:
    starts, ends, size = bounds[::2], bounds[1::2], place.dtype.size
    gaps = np.flatnonzero(starts[1:] != ends[:-1])
    starts, ends = starts[np.r_[0, gaps + 1]], ends[np.r_[gaps, -1]]
    counts, pitches = (ends - starts) // size, np.diff(starts)
    if len(starts) == 1:
        return place.region((int(counts[0]),), offset=int(starts[0]), kind=kind)
    if (counts == counts[0]).all() and (pitches == pitches[0]).all():
        return place.region((len(starts), int(counts[0])), (int(pitches[0]), size), offset=int(starts[0]), kind=kind)
    before = np.cumsum(counts) - counts
    return place.scattered(np.repeat(starts - before * size, counts) + np.arange(counts.sum()) * size, kind=kind)


class Acquire(Action):
    """Starts a function after those of other cores whose signals it may have seen."""

    def __init__(self, releases: Sequence[Instruction]) -> None:
        self._releases = releases

    def execute(self, instruction: Instruction) -> bool:
        proceed(instruction, self._releases)
        return True


class Release(Action):
    """Ends a function that has a fence. It joins the releases of each array in which it may have left a signal."""

    def __init__(self, releases: Sequence[list[Instruction]]) -> None:
        self._releases = releases

    def execute(self, instruction: Instruction) -> bool:
        release(instruction)
        for releases in self._releases:
            releases.append(instruction)
        return True


class ScalarHold(Action):
    """Holds the scalar unit, and orders nothing."""

    def __init__(self, condition: Callable[[], bool], awaited: Awaited) -> None:
        self._condition, self._awaited = condition, awaited

    def execute(self, instruction: Instruction) -> bool:
        return self._condition()

    def awaited(self, instruction: Instruction) -> Awaited:
        return self._awaited
