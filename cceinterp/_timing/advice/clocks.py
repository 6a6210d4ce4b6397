"""What each pipe of a core knows to have finished, if barriers on all pipes are left out."""

from __future__ import annotations

from collections.abc import Sequence

from cceinterp._spec.pipes import PIPES, S
from cceinterp._timing.advice.hazards import Predecessor
from cceinterp._timing.model.prices import BARRIER, BARRIER_ALL, SET, SIGNAL

Clock = tuple[int, ...]
_START: Clock = (0,) * len(PIPES)


def _with(clock: Clock, pipe: int, number: int) -> Clock:
    return (*clock[:pipe], max(number, clock[pipe]), *clock[pipe + 1 :])


def _join(one: Clock, other: Clock) -> Clock:
    return one if other is one or other is _START else tuple(map(max, one, other))


class FlagClocks:
    def __init__(self) -> None:
        self.barrier = 0  # the number of the latest barrier on all pipes
        self._clocks = [_START] * len(PIPES)
        self._at_barrier = list(self._clocks)
        self._issued: dict[int, Clock] = {}  # what the scalar unit knew when it issued each
        self._released: dict[int, Clock] = {}
        self._known: dict[int, Clock] = {}  # at the start of each, for exact flags

    def issue(self, number: int) -> None:
        self._issued[number] = self._clocks[S]

    def drain(self, number: int) -> None:
        """For a barrier on all pipes that is not left out."""
        self._clocks = [(number,) * len(PIPES)] * len(PIPES)

    def run(
        self,
        number: int,
        pipe: int,
        role: int,
        after: Sequence[int],
        earlier: Sequence[Predecessor],
        exact: bool = False,
    ) -> list[Predecessor]:
        """Those of `earlier` that it does not follow.

        If a barrier lies between, a flag is taken to mend that: one at the barrier, or an `exact` one after the other.
        """
        clock = _join(self._clocks[pipe], self._issued.pop(number, self._clocks[S]))
        for other in after:
            clock = _join(clock, self._released.pop(other, _START))
        if role in (BARRIER, SIGNAL):
            clock = _with(clock, pipe, number)
        unordered = []
        for needed in sorted(earlier, key=lambda each: -each.number) if len(earlier) > 1 else earlier:
            if clock[needed.pipe] < needed.number:
                unordered.append(needed)
                if needed.number < self.barrier and exact:
                    clock = _join(clock, _with(self._known[needed.number], needed.pipe, needed.number))
                elif needed.number < self.barrier:
                    clock = _join(clock, _with(self._at_barrier[needed.pipe], needed.pipe, self.barrier))
        self._clocks[pipe] = clock
        if exact:
            self._known[number] = clock
        if role == SET:
            self._released[number] = _with(clock, pipe, number)
        elif role == BARRIER_ALL:
            self.barrier, self._at_barrier = number, list(self._clocks)
        return unordered
