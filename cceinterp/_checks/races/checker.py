"""Finds accesses to common bytes that happens-before does not order.

It proves that on the path that a run takes, no legal order of the pipes and cores lets two accesses meet. It can miss
what lies on a path not taken, and what docs/machine.md lists under polling.
"""

from __future__ import annotations

from collections.abc import Sequence

from cceinterp._checks.clocks import REMOTE, Exported, PipeClock, clocks_of, exported, join
from cceinterp._checks.conflict import Conflict, Record
from cceinterp._checks.races.in_gm import GlobalAccesses
from cceinterp._checks.races.on_chip import BufferAccesses, RecurringAccess
from cceinterp._checks.races.pipe_logs import distinct, passed_by_all
from cceinterp._checks.races.report import report_races
from cceinterp._diagnostics.finding import Fault
from cceinterp._machine.report import Report
from cceinterp._machine.state import Core, Instruction, Launch, Pipe
from cceinterp._machine.watcher import Watcher
from cceinterp._memory.buffers import Access, Memory
from cceinterp._spec.pipes import S, V


class RaceChecker(Watcher):
    """With the checks off it still keeps the clocks and follows GM, since polls have to be recognised."""

    turn = -1  # called before other watchers, since it may change what a read sees

    def launch_started(self, launch: Launch) -> None:
        self._launch, self._enabled = launch, launch.options.checks
        self._vector_in_order = launch.target.vector_in_order
        self._clocks: dict[Pipe, PipeClock] = {}
        self._buffers: dict[Memory, BufferAccesses] = {}
        self._settled: dict[Access, RecurringAccess] = {}
        self._gm = GlobalAccesses(launch, self._clocks)
        self._mirrors = self._gm.polls.mirrors
        self._met: tuple[object, Exported] = None, {}  # the latest signals of other cores, and what they tell

    def core_started(self, core: Core) -> None:
        self._clocks.update(zip(core.pipes, clocks_of(core.pipes), strict=True))

    def core_finished(self, core: Core) -> None:
        self._gm.polls.core_finished(core)
        self._gm.caches.forget(core)
        if all(peer.done for peer in core.peers):
            for peer in core.peers:
                for pipe in peer.pipes:
                    del self._clocks[pipe]
                for memory in peer.bank.memories.values():
                    if memory in self._buffers:
                        self._buffers[memory].clear()

    def launch_finished(self, launch: Launch, report: Report) -> None:
        self._gm.close()
        while self._buffers:
            self._buffers.popitem()[1].close()

    def released(self, instruction: Instruction) -> None:
        own = self._clocks[instruction.pipe]
        if own.inherited:
            own.catch_up(instruction.number)
        instruction.carried["clock"] = clock = [*own.clock]  # clocks.finished, inlined
        clock[instruction.pipe.index] = instruction.number

    def waited(self, instruction: Instruction) -> None:
        own, after = self._clocks[instruction.pipe], instruction.after
        if len(after) == 1 and after[0].core is instruction.core and not own.siblings:
            own.clock = join(own.clock, after[0].carried["clock"])
        elif all(release.core is instruction.core for release in after):
            for release in after:
                own.learn(join(own.clock, release.carried["clock"]), instruction.number)
        else:
            own.acquire(self._told_by(after), instruction.number)

    def _told_by(self, signals: Sequence[Instruction]) -> Exported:
        if self._met[0] is not signals:
            self._met = signals, exported((signal, signal.carried["clock"]) for signal in signals)
        return self._met[1]

    def drained(self, instruction: Instruction, every_pipe: bool) -> None:
        own, number = self._clocks[instruction.pipe], instruction.number
        if not every_pipe:
            own.clock = clock = [*own.clock]
            clock[instruction.pipe.index] = number
            return
        known = own.clock
        for other in own.siblings:
            if other.clock[REMOTE] is not known[REMOTE]:
                known = join(known, other.clock)
        own.clock = known = (*[number] * REMOTE, known[REMOTE])
        for other in own.siblings:
            other.clock, other.inherited = known, []

    def flushed(self, instruction: Instruction, line: tuple[Memory, int] | None) -> None:
        if instruction.plan.name == "dci" and (stores := self._gm.caches.held_back(instruction.core)):
            message = "dci drops a scalar store that may not have reached GM"
            fault = Fault("race", message, "use dcci, which writes the cache back first")
            self._launch.fault(fault, instruction, (stores[0], "this store may be only in the data cache"))
        self._gm.caches.flush(instruction, line)

    def presumed(self, wait: Instruction, signals: Sequence[Instruction], fault: Fault) -> None:
        # Whatever a core issues after a wait on its scalar pipe starts after that wait.
        pipes, known = wait.core.pipes if wait.pipe.index == S else (wait.pipe,), self._told_by(signals)
        if not any(known.get(pipe, 0) >= wait.number for pipe in pipes):
            self._launch.fault(fault, signals[-1], label="this one may overflow it")

    def stalled(self, launch: Launch) -> None:
        self._gm.polls.stalled()

    def raised(self, core: Core, error: BaseException) -> None:
        self._gm.polls.cut_short()

    def committing(self, instruction: Instruction) -> None:
        own = self._clocks[instruction.pipe]
        if own.inherited:
            own.catch_up(instruction.number)
        if self._vector_in_order and instruction.pipe.index == V:
            self.drained(instruction, False)
        record = Record()
        record.instruction = instruction
        record.done = instruction.number
        record.clock = clock = own.clock
        record.ordinal = own.accesses = own.accesses + 1
        found: Sequence[Conflict] = ()
        for access in instruction.accesses:
            if (regular := self._settled.get(access)) is not None:
                for other, index in regular.neighbours:
                    if other.record.done > clock[index] and other.record is not record:
                        break
                else:
                    regular.record = record
                    continue
            if access.kind == "read" and access.region.kind:  # the read half of an update is ordered as its write is
                continue
            if access.memory.space == "gm":
                conflicts: Sequence[Conflict] = self._gm.add(record, access, instruction.effect.cached)
            elif self._enabled:
                conflicts = (self._buffers.get(access.memory) or self._new_buffer(access.memory)).add(record, access)
            else:
                continue
            if conflicts:
                found = [*found, *conflicts]
        if self._mirrors and instruction.core in self._mirrors:
            self._gm.polls.follow(record)
        if found and self._enabled:
            report_races(self._launch, distinct(found), self._gm.polls.explain)

    def _new_buffer(self, memory: Memory) -> BufferAccesses:
        self._buffers[memory] = BufferAccesses(self._settled, self._passed)
        return self._buffers[memory]

    def _passed(self, pipe: Pipe) -> int:
        """Up to which instruction of a pipe nothing can race with its on-chip accesses any more."""
        core = pipe.core
        shared = "set_intra_block" in core.launch.target.intrinsics  # there, a core writes into its peers' buffers
        cores = core.peers if shared else (core,)
        return passed_by_all(pipe, [self._clocks[each] for peer in cores for each in peer.pipes])
