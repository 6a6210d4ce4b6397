"""The state of a core: its pipes, registers, flags and memories."""

from __future__ import annotations

from collections import deque
from collections.abc import Callable, Mapping
from typing import TYPE_CHECKING, Any

from cceinterp._checks.races.clocks import REMOTE, ZERO, Clock, Remote, finished, join, merged
from cceinterp._memory.buffers import Bank
from cceinterp._spec.pipes import PIPES

if TYPE_CHECKING:
    from cceinterp._machine.instruction import Instruction
    from cceinterp._machine.launch import Launch


class Pipe:
    __slots__ = ("accesses", "armed", "barrier", "clock", "core", "index", "issue_clock", "latest", "name", "queue")

    def __init__(self, core: Core, index: int) -> None:
        self.core, self.index, self.name = core, index, f"PIPE_{PIPES[index]}"
        self.queue: deque[Instruction] = deque()
        self.clock = ZERO  # what has finished before its next instruction starts
        self.issue_clock = ZERO  # the scalar unit's clock, as last merged into `clock`
        self.accesses = 0  # memory instructions so far
        self.latest = 0  # the number of the last of them
        self.barrier: Instruction | None = None  # its latest
        self.armed: tuple[Instruction, ...] = ()  # hset_flags that wait for its next access to some memory

    def released(self, number: int) -> Clock:
        """What is known once its work up to instruction `number` has finished."""
        return finished(self.clock, self.index, number)

    def acquire(self, known: Mapping[object, int], number: int) -> None:
        """Learns, at instruction `number`, what another core exported."""
        own = (*(known.get(pipe, 0) for pipe in self.core.pipes), self.clock[REMOTE])
        self.clock = (*join(self.clock, own)[:REMOTE], Remote(merged(self.clock[REMOTE], known), self, number))


class Flag:
    """One event id from one pipe to another."""

    __slots__ = ("balance", "fired", "last_set", "last_wait")

    def __init__(self) -> None:
        self.balance = 0  # sets issued less waits issued
        self.fired: deque[tuple[Instruction, Clock]] = deque()  # sets that have executed and that no wait has taken
        self.last_set: Instruction | None = None  # as issued
        self.last_wait: Instruction | None = None


class Core:
    """One core for the length of one block."""

    def __init__(self, launch: Launch, kind: str, block: int, subblock: int, slot: int, bank: Bank) -> None:
        self.launch, self.kind, self.block, self.subblock, self.bank = launch, kind, block, subblock, bank
        self.slot = slot  # the physical core, or for a mix kernel the group of three, that it runs on
        self.peers: tuple[Core, ...] = (self,)  # the cores of its block: cube, vector 0, vector 1
        self.pipes = tuple(Pipe(self, index) for index in range(len(PIPES)))
        self.queued = 0
        self.registers: dict[str, Any] = dict(launch.reset_registers)
        self.flags: dict[tuple[int, int, int], Flag] = {}  # by (source pipe, waiting pipe, id); hset ids count from 8
        self.sync: dict[str, Any] = {}  # the SyncStates of the other mechanisms, by name (_semantics/sync/)
        self.fences: list[int] = []  # the numbers of its dsb instructions
        self.front_end: dict[str, Any] = {}  # for layers above the intrinsics
        self.at_exit: list[Callable[[], None]] = []  # called on the scalar unit when the kernel function returns
        self.returned = False  # its kernel function has, though its pipes may still hold work
        self.done = False
        self.polling = False  # its latest read found a polled word unchanged, so it should let the others run
        self.last: Instruction | None = None  # the latest that it issued

    @property
    def name(self) -> str:
        if self.kind == "coupled":
            return f"block {self.block}"
        number = f" {self.subblock}" if self.kind == "vector" and len(self.peers) > 1 else ""
        return f"block {self.block}, {self.kind} core{number}"

    def shed(self) -> None:
        """Drops what an ended block no longer needs. The access history keeps its cores for the rest of the launch."""
        self.flags.clear()
        self.registers.clear()
        self.front_end.clear()
        self.last = None
        for pipe in self.pipes:
            pipe.queue, pipe.barrier, pipe.clock, pipe.issue_clock = self.pipes[0].queue, None, ZERO, ZERO

    def export(self, clock: Clock) -> dict[object, int]:
        """One of this core's clocks in the form that other cores acquire."""
        return merged(clock[REMOTE], dict(zip(self.pipes, clock[:REMOTE], strict=True)))


class SyncState:
    """The state of one synchronisation mechanism on one core, kept in `Core.sync`."""

    def rows(self) -> tuple[str, ...]:
        """What is pending now, for the debugger."""
        return ()

    def at_exit(self) -> None:
        """Reports what the core has left behind."""
