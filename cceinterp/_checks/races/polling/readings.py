"""What one core has seen of the bytes that it reads more than once, or that another core writes with no ordering."""

from __future__ import annotations

from dataclasses import dataclass, field

from cceinterp._checks.clocks import REMOTE, Clock, Exported
from cceinterp._checks.conflict import Record, Side, Touched
from cceinterp._checks.races.small_writes import SmallWrite, WriteLog, without
from cceinterp._machine.state import Core
from cceinterp._memory.buffers import Access
from cceinterp._memory.dtypes import Array


class Reading:
    """One core's reads of one set of bytes. A read counts as a *look* once its value reaches the scalar unit."""

    def __init__(self, log: WriteLog, cell: Touched, record: Record, access: Access) -> None:
        self.log, self.cell = log, cell
        self.record, self.access = record, access  # of the latest read
        self.hidden: list[SmallWrite] = []  # other cores' writes that it is not ordered after, and has not been given
        self.given: list[SmallWrite] = []  # writes that the core may now see, but that do not order it yet
        self.needed: list[SmallWrite] = []  # the given writes that will order the core at its next look
        self.common: Exported = {}  # what else that look proves
        self.own: list[SmallWrite] = []  # this core's own latest write to these bytes
        self.arrived: dict[Core, None] = {}  # the cores whose writes it has been given in its latest wait
        self.checked: tuple[int, object] = -1, None  # the count of writes and the call site at its latest read
        self.shown = self.seen = b""  # the bytes that the latest read got, and those that the latest look got
        # Looks in a row that saw one value; that also made no progress; that came from the data cache.
        self.looks = self.idle = self.cached = 0
        self.last = self.previous = 0  # the instruction numbers of the latest two looks
        self.progress = 0  # Waiter.progress at the latest look
        self.site: object = None  # the call site of the latest look
        self.changed = False  # whether a look has seen a new value since the wait began
        self.given_at = 0  # how many instructions the launch had issued when it was last given a write
        self.ended = False  # whether the latest wait has ended
        self._order = 0  # how many writes the log had when `shown` was worked out
        self._basis: object = None  # what was known of other cores when `shown` was worked out

    @property
    def side(self) -> Side:
        return Side(self.record, self.cell)

    def _present(self) -> Array:
        return self.access.memory.data[self.access.start : self.access.end]

    def update(self, clock: Clock) -> bytes:
        """What a read with this clock sees."""
        if self._order != self.log.count or self._basis is not clock[REMOTE]:
            pipe = self.record.instruction.pipe
            recent = self.log.since(self._order, self.cell.start, self.cell.footprint)
            self.own = [write for write in recent if write.core is pipe.core][-1:] or self.own
            others = (*self.hidden, *(write for write in recent if write.core is not pipe.core))
            self.hidden = [write for write in others if not write.started_before(pipe, clock)]
            self._order, self._basis = self.log.count, clock[REMOTE]
            present = self._present()
            self.shown = without(self.hidden, self.cell.start, present) if self.hidden else present.tobytes()
        return self.shown

    @property
    def misled(self) -> bool:
        """Whether its latest read was shown something other than what GM holds."""
        return bool(self.hidden) and self.shown != self._present().tobytes()

    def give(self, writes: list[SmallWrite]) -> None:
        self.hidden = [write for write in self.hidden if write not in writes]
        self.given += writes
        self.given_at, self._basis = self.record.instruction.core.launch.issued, None
        if self.ended:
            self.arrived, self.ended = {}, False
        self.arrived.update(dict.fromkeys(write.core for write in writes))


@dataclass
class Trial:
    """A paused core has been given a write. Did it wait for that, or does its loop go on as before?"""

    trigger: Reading  # the reading at which the core was paused
    readings: list[Reading]  # all that its loop looks at
    site: object
    period: int  # instructions in a round of that loop
    looks: int = 0  # looks since the core was given the write
    left: bool = False

    @property
    def ended_the_wait(self) -> bool:
        return self.left or self.looks <= 2


@dataclass(eq=False)
class Waiter:
    """The readings of one core."""

    core: Core
    readings: dict[Touched, Reading] = field(default_factory=dict)  # the latest to be looked at is last
    unlooked: set[Reading] = field(default_factory=set)  # copied to chip since their latest look
    progress: int = 0  # how often it has written GM, or read bytes that are new to it
    fruitless: int = 0  # looks since it last made progress or saw a new value
    grace: int = 0  # looks before it may be paused again
    trigger: Reading = field(init=False)  # the reading at which the core was last paused
    trial: Trial | None = None

    def in_its_loop(self) -> list[Reading]:
        """What it has looked at in the latest round of the loop in which it is paused, and before that too."""
        found = []
        for reading in reversed(self.readings.values()):
            if 0 < reading.last <= self.trigger.previous:
                break
            if reading.previous and (reading.looks > 1 or reading is self.trigger):
                found.append(reading)
        return found[::-1]
