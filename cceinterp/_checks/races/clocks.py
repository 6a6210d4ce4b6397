"""Vector clocks: which instructions are known to have finished.

A clock is a sequence that is never changed once shared.
Entry i says that every instruction of this core's pipe i, up to that number, has finished. The
last entry says the same of other cores' pipes. It changes only at cross-core events, so flags pass it on untouched.
"""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any

REMOTE = 7


class Remote(dict[object, int]):
    """Never changed once shared. Of two that the same `pipe` acquired, the later includes the earlier."""

    __slots__ = ("number", "pipe")

    def __init__(self, known: Mapping[object, int], pipe: object = None, number: int = 0) -> None:
        super().__init__(known)
        self.pipe, self.number = pipe, number


Clock = Sequence[Any]
ZERO: Clock = (0, 0, 0, 0, 0, 0, 0, Remote({}))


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


def _join_remote(a: Remote, b: Remote) -> Remote:
    if not a or not b:
        return a or b
    if a.pipe is b.pipe and a.pipe is not None:
        return a if a.number > b.number else b
    for big, small in ((a, b), (b, a)):
        if all(big.get(key, 0) >= number for key, number in small.items()):
            return big
    return Remote(merged(a, b))


def merged(a: Mapping[object, int], b: Mapping[object, int]) -> dict[object, int]:
    return {**a, **{key: number for key, number in b.items() if number > a.get(key, 0)}}


def finished(clock: Clock, pipe: int, number: int) -> Clock:
    """`clock`, with all work of `pipe` up to instruction `number` finished."""
    entries = [*clock]
    entries[pipe] = number
    return entries
