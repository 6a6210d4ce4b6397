"""Vector clocks: which instructions are known to have finished.

A clock is a sequence that is never changed once shared.
Entry i says that every instruction of this core's pipe i, up to that number, has finished. The
last entry says the same of other cores' pipes. It changes only at cross-core events, so flags pass it on untouched.
"""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from cceinterp._machine.state import Instruction, Pipe
from cceinterp._spec.pipes import S

REMOTE = 7
Exported = dict[object, int]  # a clock as other cores take it: by Pipe, and by the token of a write that a poll saw


class RemoteClock(Exported):
    """Never changed once shared. Of two that the same `pipe` acquired, the later includes the earlier.

    It is `base` with the entries of `extra`. The cores that have passed one barrier share their base.
    """

    __slots__ = ("base", "extra", "number", "pipe")

    def __init__(self, base: Exported, own: Exported | None = None, pipe: object = None, number: int = 0) -> None:
        super().__init__(base)
        self.base, self.pipe, self.number = base, pipe, number
        self.extra = {key: n for key, n in own.items() if n > base.get(key, 0)} if own else {}
        self.update(self.extra)


Clock = Sequence[Any]
ZERO: Clock = (0, 0, 0, 0, 0, 0, 0, RemoteClock({}))


def join(a: Clock, b: Clock) -> Clock:
    a0, a1, a2, a3, a4, a5, a6, ar = a
    b0, b1, b2, b3, b4, b5, b6, br = b
    return (  # unrolled, as every wait comes here
        a0 if a0 > b0 else b0,
        a1 if a1 > b1 else b1,
        a2 if a2 > b2 else b2,
        a3 if a3 > b3 else b3,
        a4 if a4 > b4 else b4,
        a5 if a5 > b5 else b5,
        a6 if a6 > b6 else b6,
        ar if ar is br else _join_remote(ar, br),
    )


def _join_remote(a: RemoteClock, b: RemoteClock) -> RemoteClock:
    if not a or not b:
        return a or b
    if a.pipe is b.pipe and a.pipe is not None:
        return a if a.number > b.number else b
    for big, small in ((a, b), (b, a)):
        if all(big.get(key, 0) >= number for key, number in small.items()):
            return big
    return RemoteClock(a, b)


def merged(a: Mapping[object, int], b: Mapping[object, int]) -> Exported:
    return {**a, **{key: number for key, number in b.items() if number > a.get(key, 0)}}


def finished(clock: Clock, pipe: int, number: int) -> Clock:
    """`clock`, with all work of `pipe` up to instruction `number` finished."""
    entries = [*clock]
    entries[pipe] = number
    return entries


def exported(clocks: Iterable[tuple[Instruction, Clock]], but: Exported | None = None) -> Exported:
    """All that these clocks know, each given with an instruction of its core. `but` is a base to leave out."""
    known: Exported = {}
    bases = {id(but)}
    for instruction, clock in clocks:
        remote = clock[REMOTE]
        others = remote.extra if id(remote.base) in bases else remote
        bases.add(id(remote.base))
        for key, number in (*zip(instruction.core.pipes, clock, strict=False), *others.items()):
            if number > known.get(key, 0):
                known[key] = number
    return known


def finished_on(pipe: Pipe, observer: Pipe, clock: Clock) -> int:
    """Up to which instruction a clock of `observer` knows the work of `pipe` to have finished."""
    return clock[pipe.index] if pipe.core is observer.core else clock[REMOTE].get(pipe, 0)


class PipeClock:
    """The clock of one pipe: what has finished before its next instruction starts."""

    __slots__ = ("accesses", "clock", "inherited", "pipe", "siblings")

    def __init__(self, pipe: Pipe) -> None:
        self.pipe = pipe
        self.clock = ZERO
        # What the scalar unit has learnt at some instruction, which holds for whatever it has issued since.
        self.inherited: list[tuple[int, Clock]] = []
        self.siblings: Sequence[PipeClock] = ()  # on the scalar unit's clock, the clocks of the core's other pipes
        self.accesses = 0  # memory instructions so far

    def catch_up(self, number: int) -> None:
        """Before the instruction of this number."""
        inherited = self.inherited
        while inherited and inherited[0][0] < number:
            self.clock = join(self.clock, inherited.pop(0)[1])

    def learn(self, clock: Clock, number: int) -> None:
        """Moves on to `clock` at the instruction of this number."""
        self.clock = clock
        for other in self.siblings:
            if other.pipe.queue:
                other.inherited.append((number, clock))
            else:
                other.inherited = [(number, clock)]

    def acquire(self, known: Exported, number: int) -> None:
        """Learns what other cores have exported."""
        clock, pipe = self.clock, self.pipe
        own = (*[known.get(each, 0) for each in pipe.core.pipes], clock[REMOTE])
        remote = RemoteClock(known, clock[REMOTE], pipe, number)
        self.learn((*join(clock, own)[:REMOTE], remote), number)


def clocks_of(pipes: Sequence[Pipe]) -> list[PipeClock]:
    clocks = [PipeClock(pipe) for pipe in pipes]
    clocks[S].siblings = [clock for clock in clocks if clock.pipe.index != S]
    return clocks
