"""Finds accesses to common bytes that happens-before does not order.

It proves that on the path that a run takes, no legal order of the pipes and cores lets two accesses meet. It can miss
what lies on a path not taken, and what docs/machine.md lists under polling.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence

from cceinterp._checks.clocks import REMOTE, Exported, PipeClock, clocks_of, exported, join
from cceinterp._checks.conflict import Conflict, Record, Side, is_register
from cceinterp._checks.races import on_chip
from cceinterp._checks.races.in_gm import GlobalAccesses
from cceinterp._checks.races.on_chip import RECENT, BufferLogs, PipeLog
from cceinterp._checks.races.report import report_races
from cceinterp._diagnostics.finding import Fault
from cceinterp._machine.report import Report
from cceinterp._machine.state import Core, Instruction, Launch, Pipe
from cceinterp._machine.watcher import Watcher
from cceinterp._memory.buffers import Access, Memory
from cceinterp._memory.footprint import common_bytes
from cceinterp._spec.pipes import S


class RaceChecker(Watcher):
    """With the checks off it still keeps the clocks and follows GM, since polls have to be recognised."""

    turn = -1  # it may change what a read sees

    def launch_started(self, launch: Launch) -> None:
        self._launch, self._enabled = launch, launch.options.checks
        self._clocks: dict[Pipe, PipeClock] = {}
        self._buffers: defaultdict[Memory, BufferLogs] = defaultdict(BufferLogs)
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
                    if (logs := self._buffers.pop(memory, None)) is not None:
                        logs.close()

    def launch_finished(self, launch: Launch, report: Report) -> None:
        self._gm.close()
        for logs in self._buffers.values():
            logs.close()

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
        pipe = instruction.pipe
        own, core = self._clocks[pipe], pipe.core
        if own.inherited:
            own.catch_up(instruction.number)
        record = Record()
        record.instruction = instruction
        record.done = number = instruction.number
        record.clock = clock = own.clock
        record.ordinal = own.accesses = own.accesses + 1
        found: list[Conflict] = []
        for access in instruction.accesses:
            memory = access.memory
            if access.kind != "read":
                log = own.writes.get(memory)
            elif access.region.kind:  # the read half of an update is ordered as its write is
                continue
            else:
                log = own.reads.get(memory)
            if log is None:
                if memory.space == "gm":
                    found += self._gm.add(record, access, instruction.effect.cached)
                    continue
                if not self._enabled:
                    continue
                log = self._buffers[memory].add(pipe, access.kind == "read")
                (own.reads if access.kind == "read" else own.writes)[memory] = log
            start, end = access.start, access.end
            for rival in log.rivals:
                known = clock[rival.index] if rival.core is core else clock[REMOTE].get(rival.pipe, 0)
                entries, n = rival.entries, -1
                while (entry := entries[n])[0] > known:
                    if entry[1] < end and start < entry[2] and entry[0] != number and _may_race(access, entry[3]):
                        found += self._races(record, access, rival, known)
                        break
                    n -= 1
                else:
                    if rival.older > known:
                        found += self._races(record, access, rival, known)
            log.entries.append((number, start, end, access, record))
            if len(log.entries) > RECENT:
                log.shorten(on_chip.passed_by_all(pipe, self._able_to_reach(core)))
        if self._mirrors and core in self._mirrors:
            self._gm.polls.follow(record)
        if found and self._enabled:
            report_races(self._launch, on_chip.distinct(found), self._gm.polls.explain)

    def _able_to_reach(self, core: Core) -> list[PipeClock]:
        """The pipes that may yet touch a core's buffers."""
        shared = "set_intra_block" in core.launch.target.intrinsics  # there, a core writes into its peers' buffers
        return [self._clocks[pipe] for peer in (core.peers if shared else (core,)) for pipe in peer.pipes]

    def _races(self, record: Record, access: Access, rival: PipeLog, known: int) -> list[Conflict]:
        if is_register(access):  # only CMPMASK is known to want a barrier between setting and using it
            if access.memory.space != "cmpmask" or access.kind != "read" or rival.pipe is not record.instruction.pipe:
                return []
        now = Side(record, on_chip.touched(access))
        return [Conflict(now, side, access) for side in rival.rivals_of(access, record, known)]


def _may_race(one: Access, other: Access) -> bool:
    if one.kind == other.kind != "write":
        return False
    return common_bytes(one.region.footprint, other.region.footprint, other.start - one.start) > 0
