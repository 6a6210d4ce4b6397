"""What recording keeps of a launch: each commit, with a copy of what it read. What it wrote is computed again.

A tape holds no array of the host, and nothing that it holds refers back to it. It lives while an array that it wrote
does, or a later tape that used such an array.
"""

from __future__ import annotations

import weakref
from collections.abc import Iterable
from dataclasses import dataclass, field
from itertools import count
from typing import Any, NamedTuple

from cceinterp._diagnostics.sources import Stack
from cceinterp._machine.effect import Effect
from cceinterp._machine.state import Plan
from cceinterp._memory.dtypes import Array, DType
from cceinterp._memory.region import Region

_serials = count()
REGISTERS = "a register"  # the label of the Space that has those of one vector function


@dataclass(slots=True, eq=False)
class Space:
    """One buffer of one core, for the length of a block."""

    label: str
    zeroed: bool = False  # whether it starts as zeros


@dataclass(slots=True, eq=False, kw_only=True)
class GmSpace(Space):
    """One GM array. Its bytes are addressed as the host sees them, so that arrays which share memory meet."""

    location: int
    size: int
    address: int  # as kernels see it
    dtype: DType
    shape: tuple[int, ...]
    blank: bool  # whether it started unwritten
    owner: weakref.ref[Any] | None  # what keeps its bytes alive
    earlier: tuple[Written, ...]  # the latest launches to write it before this one

    @property
    def is_raw(self) -> bool:
        """Whether it is only bytes, as a workspace or what aclrtMalloc gives."""
        return self.dtype.size == 1 and self.dtype.kind != "f" and len(self.shape) == 1


class Written(NamedTuple):
    """A launch, and an array that it wrote."""

    tape: Tape
    array: GmSpace


class TapeOperand(NamedTuple):
    space: Space
    region: Region
    start: int  # of its first active byte


@dataclass(slots=True, eq=False)
class TapeStep:
    """One commit."""

    effect: Effect
    plan: Plan
    args: tuple[Any, ...]  # a GM pointer is only an address
    stack: Stack
    core: str
    pipe: str
    number: int
    scalar: Any
    operands: list[TapeOperand]  # reads, then writes
    values: list[Array]  # a copy of what each read operand held
    cost: int  # in bytes


@dataclass(eq=False)
class Tape:
    kernel: str
    target: str
    blocks: int
    cap: int
    complete: bool  # whether recording began with the launch
    serial: int = field(default_factory=lambda: next(_serials))
    steps: list[TapeStep] = field(default_factory=list)
    kinds: dict[str, str] = field(default_factory=dict)  # the kind of each core, by its name
    arrays: list[GmSpace] = field(default_factory=list)
    outputs: list[GmSpace] = field(default_factory=list)  # the arrays that the launch wrote
    forgotten: int = 0  # how many steps came before those that are kept
    cost: int = 0
    inside: tuple[Tape, int] | None = None  # of a vector function: its launch's tape, and its position there
    store: TapeStore | None = None
    index: Any = None  # made by the first question, and again when the tape has grown (writers.py)

    @property
    def launch(self) -> Tape:
        return self.inside[0] if self.inside else self

    @property
    def end(self) -> int:
        return self.forgotten + len(self.steps)

    def forget(self, size: int) -> int:
        """Drops the oldest steps, and returns how many bytes they took: `size` or more, unless that was all."""
        freed = dropped = 0
        while freed < size and dropped < len(self.steps):
            freed += self.steps[dropped].cost
            dropped += 1
        del self.steps[:dropped]
        self.forgotten, self.cost, self.index = self.forgotten + dropped, self.cost - freed, None
        for array in self.arrays:  # older still, so they have gone already
            array.earlier = ()
        return freed

    def __del__(self) -> None:
        if self.store is not None:
            self.store.cost -= self.cost


class TapeStore:
    """The tapes of this process, which share one cap on memory."""

    def __init__(self) -> None:
        self.cost = 0
        self._tapes: weakref.WeakValueDictionary[int, Tape] = weakref.WeakValueDictionary()  # oldest first
        self._latest: dict[tuple[int, int], tuple[Written, object]] = {}  # by location and size

    def add(self, tape: Tape) -> None:
        self._tapes[tape.serial], tape.store = tape, self

    def note_write(self, tape: Tape, array: GmSpace, owner: object) -> None:
        """`tape` now explains `array`, until `owner` is gone."""
        tape.outputs.append(array)
        if array.owner is not None:
            latest, key = self._latest, (array.location, array.size)
            latest[key] = Written(tape, array), weakref.ref(owner, lambda _: latest.pop(key, None))

    @property
    def outputs(self) -> list[Written]:
        """The latest launch to write each live array."""
        return [written for written, _ in list(self._latest.values())]

    def writers(self, start: int, end: int) -> tuple[Written, ...]:
        """Those of `outputs` that meet these bytes of the host."""
        return meeting(self.outputs, start, end)

    def make_room(self, cap: int) -> None:
        """Forgets the oldest steps, and enough of them that this is seldom needed."""
        for tape in list(self._tapes.values()):
            if (excess := self.cost - cap * 7 // 8) <= 0:
                break
            self.cost -= tape.forget(excess)


def meeting(writes: Iterable[Written], start: int, end: int) -> tuple[Written, ...]:
    return tuple(each for each in writes if each.array.location < end and start < each.array.location + each.array.size)


TAPES = TapeStore()
