"""The records of the timeline: an instruction, its source line, and a time together with its cause."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from typing import Any, NamedTuple

from cceinterp._diagnostics.sources import display_path
from cceinterp._timing.model.prices import Price, Transfer

_CHAIN = 2048  # a longer chain of causes is summed up, which bounds its memory


class Line(NamedTuple):
    file: str
    number: int

    def __str__(self) -> str:
        return f"{display_path(self.file)}:{self.number}"


class Call(NamedTuple):
    """An intrinsic at a line of the user's source."""

    line: Line
    name: str
    direct: bool  # whether the line asks for this very instruction, and not for something that a library builds from it


class PhysicalCore(NamedTuple):
    """A physical core."""

    slot: int
    kind: str
    subblock: int | None  # of the vector cores in a mix launch

    def __str__(self) -> str:
        kind = "" if self.kind == "coupled" else f"{self.kind} "
        return f"{kind}core {self.slot}" + ("" if self.subblock is None else f".{self.subblock}")


class Instant:
    """A time, with the chain of work that keeps it from being earlier."""

    __slots__ = ("before", "blame", "depth", "time")

    before: Instant | None
    blame: Any  # the (Call, pipe) that took the time since `before`; at the start of a chain, their sums
    depth: int

    def __init__(self, time: int = 0, before: Instant | None = None, blame: Any = None) -> None:
        if before is not None and before.depth > _CHAIN:
            before.blame, before.before, before.depth = before.causes(), None, 0
        self.time, self.before, self.blame = time, before, blame
        self.depth = before.depth + 1 if before else 0

    def causes(self) -> Counter[tuple[Call, int]]:
        """The cycles of each call and pipe on the critical path to this instant. They add up to its time."""
        totals: Counter[tuple[Call, int]] = Counter()
        instant = self
        while instant.before is not None:
            totals[instant.blame] += instant.time - instant.before.time
            instant = instant.before
        totals.update(instant.blame)
        return totals


class TimedStep:
    __slots__ = ("after", "arrows", "call", "done", "known", "number", "operands", "pipe", "price", "spot", "transfer")

    operands: str  # for the trace
    known: Any  # for the search for idle synchronisation

    def __init__(self, call: Call, pipe: int, number: int) -> None:
        self.call, self.pipe, self.number = call, pipe, number
        self.price: Price | None = None  # once the machine has executed it
        self.after: Sequence[TimedStep] = ()  # the steps that it waits for
        self.transfer: Transfer | None = None
        self.done: Instant | None = None  # once it has its place in time
        self.spot: str | None = None  # where the trace has drawn it
        self.arrows: tuple[int, ...] = ()  # the arrows that start at it, kept until the trace has drawn it


class Listener:
    """Hears of each TimedStep when it gets its place in time. Those of one pipe come in order."""

    def placed(self, physical: PhysicalCore, block: int, step: TimedStep, start: int, end: int) -> None:
        raise NotImplementedError
