"""The history of one launch: a row of moments, and the machine's state at the one under the cursor."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, field
from enum import Enum, auto
from typing import Any, NamedTuple

from cceinterp._history.frames import Frame
from cceinterp._history.storage import OverlaidStore, Overlay, Patch, Store
from cceinterp._machine.state import Core, Instruction
from cceinterp._memory.buffers import OnChipMemory
from cceinterp._spec.model import Buffer


class Forgotten(Exception):
    """What is asked for has left the journal."""


class MomentKind(Enum):
    ISSUE = auto()  # just before an instruction joins its queue
    EXECUTION = auto()  # just after one has run
    QUEUING = auto()  # a vector function joins its queue. Its steps are issued when PIPE_V comes to it.
    FINDING = auto()
    EXCEPTION = auto()
    BREAKPOINT = auto()  # ci.breakpoint()
    INTERRUPT = auto()
    CORE_END = auto()
    LAUNCH_END = auto()
    PROGRAM_END = auto()  # its detail is the exception that made the program fail, if one did


class CorePosition(NamedTuple):
    """Where a core is in the user's code."""

    core: Core | None
    frames: tuple[Frame, ...]  # innermost first
    instruction: Instruction | None = None
    through: str = ""  # the function of Ascend C that issues the instruction


class CoreState(NamedTuple):
    done: bool
    registers: dict[str, Any]
    flags: dict[tuple[int, int, int], tuple[Instruction, ...]]  # the sets that have run and that no wait has taken
    rows: tuple[str, ...]  # unit flags, cross-core counters and mutexes


@dataclass(slots=True, eq=False)
class Moment:
    """A point at which the debugger can stop, with the changes that lead to it from the one before."""

    kind: MomentKind
    position: CorePosition
    detail: Any = None  # the Diagnostic, the exception or the Report
    patches: list[Patch] = field(default_factory=list)
    # The new value by table and key; None removes the key.
    changes: dict[tuple[str, Any], Any] = field(default_factory=dict)
    cost: int = 0  # in bytes
    finished: tuple[Core, ...] = ()  # the cores of a block that ends here


class Journal:
    """Moving the cursor swaps each moment's changes with the state, so one record serves both directions."""

    def __init__(self, cap: int, reserved: int = 0) -> None:
        """`reserved` bytes of the cap are left for other use."""
        self.cap, self.cost, self._room = cap, 0, cap - reserved
        self.first, self.last, self.cursor = 0, -1, -1
        self.seeking = False  # while it is, Ctrl-C has to wait
        self._moments: dict[int, Moment] = {}
        self.issues: dict[int, int] = {}  # the moment of each instruction, by its number
        self.states: dict[Core, CoreState] = {}
        self.positions: dict[Core, CorePosition] = {}  # the latest of each core
        self.queued: dict[int, CorePosition] = {}  # by instruction number
        self.overlays: dict[Core, Overlay] = {}  # on UB, of the cores that are in a vector function
        self.stores: dict[Core, dict[str, Store]] = {}
        self._tables: dict[str, dict[Any, Any]] = {
            "states": self.states,
            "positions": self.positions,
            "queued": self.queued,
            "overlays": self.overlays,
        }

    def __getitem__(self, index: int) -> Moment:
        return self._moments[index]

    @property
    def moment(self) -> Moment:
        return self._moments[self.cursor]

    @property
    def in_past(self) -> bool:
        return self.cursor < self.last

    def backwards(self) -> Iterator[Moment]:
        """The moments from the cursor to the oldest that is kept."""
        return (self._moments[index] for index in range(self.cursor, self.first - 1, -1))

    def append(self, moment: Moment) -> None:
        """Adds the present. Its patches hold the old bytes already, and its changes hold the new values."""
        assert not self.in_past
        self.cursor = self.last = self.last + 1
        self._moments[self.last] = moment
        self._swap_tables(moment)
        if moment.kind is MomentKind.ISSUE and (instruction := moment.position.instruction):
            self.issues[instruction.number] = self.last
        self.cost += moment.cost
        while self.cost > self._room and self.first < self.last:
            self._forget_oldest()

    def _forget_oldest(self) -> None:
        moment = self._moments.pop(self.first)
        self.first += 1
        self.cost -= moment.cost
        if moment.kind is MomentKind.ISSUE and (instruction := moment.position.instruction):
            del self.issues[instruction.number]
        for core in moment.finished:
            for table in (self.states, self.positions, self.stores):
                table.pop(core, None)

    def seek(self, index: int) -> None:
        self.seeking = True
        while self.cursor < index:
            self.cursor += 1
            self._swap(self.moment)
        while self.cursor > index:
            self._swap(self.moment)
            self.cursor -= 1
        self.seeking = False

    def _swap(self, moment: Moment) -> None:
        moment.patches.reverse()
        for patch in moment.patches:
            patch.swap()
        self._swap_tables(moment)

    def _swap_tables(self, moment: Moment) -> None:
        for (name, key), value in moment.changes.items():
            table = self._tables[name]
            moment.changes[name, key] = table.pop(key, None)
            if value is not None:
                table[key] = value

    def state(self, core: Core) -> CoreState:
        if core not in self.states:
            raise Forgotten(f"{core.name} is no longer in the history, which is capped at {self.cap:,} bytes")
        return self.states[core]

    def store(self, core: Core, buffer: Buffer) -> Store:
        stores = self.stores.setdefault(core, {})
        if buffer.name not in stores:
            if all(peer.done for peer in core.peers):  # it never wrote here, and its bank has passed to another block
                return Store(OnChipMemory(buffer), core.launch)
            stores[buffer.name] = Store(core.bank.memory(buffer), core.launch)
        return stores[buffer.name]

    def shown(self, core: Core, buffer: Buffer) -> Store:
        """As `store`, with what a running vector function has stored so far."""
        store = self.store(core, buffer)
        return OverlaidStore(store, self.overlays[core]) if core in self.overlays and buffer.name == "ubuf" else store

    def queues(self, core: Core) -> dict[str, list[CorePosition]]:
        """The pipes of a core that hold work, by name."""
        found: dict[str, list[CorePosition]] = {}
        for _, position in sorted(self.queued.items()):
            if position.core is core and position.instruction:
                found.setdefault(position.instruction.pipe.name, []).append(position)
        return found


def core_number(core: Core) -> int:
    """The number by which the user names a core: its block's, unless a block has three."""
    return core.block * len(core.peers) + core.peers.index(core)
