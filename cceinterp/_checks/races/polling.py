"""Reads of GM that wait for another core's write. Those bytes are a signal: seeing the write orders the reader."""

from __future__ import annotations

from collections import Counter, defaultdict

from cceinterp._checks.conflict import Side
from cceinterp._checks.races.clocks import REMOTE, finished
from cceinterp._checks.races.poll_loops import Verdict, classify
from cceinterp._diagnostics.sources import Stack, identity, resolve
from cceinterp._machine.core import Core
from cceinterp._machine.instruction import Awaited, Instruction
from cceinterp._memory.buffers import Access
from cceinterp._spec.pipes import S

MAX_POLLED_BYTES = 8192
_PATIENCE = 1024  # fruitless rounds that show a loop to be a poll when its source does not
_CACHED_ROUNDS = 64  # rereads from the data cache that count as one poll, as long arithmetic loops make those too


class Polls:
    def __init__(self) -> None:
        self._verdicts: dict[object, tuple[Verdict, Stack]] = {}
        self.rounds: defaultdict[Core, Counter[object]] = defaultdict(Counter)  # since the core last touched new GM
        self._latest: dict[Core, tuple[Instruction, Access]] = {}

    def verdict(self, read: Instruction) -> Verdict:
        key = identity(read.stack)
        if key not in self._verdicts:
            self._verdicts[key] = classify(resolve(read.stack), read.pipe.index == S), read.stack
        return self._verdicts[key][0]

    def is_poll(self, side: Side) -> bool:
        return side.reads and side.cell.footprint.size <= MAX_POLLED_BYTES and self.verdict(side.instruction).polls

    def reread(self, read: Instruction, previous: Instruction, access: Access, from_cache: bool) -> None:
        """Makes a core that repeats a read give way to the others."""
        verdict, core, key = self.verdict(read), read.core, identity(read.stack)
        if verdict is Verdict.NO or (read.pipe.index != S and core.pipes[S].latest < previous.number):
            return
        rounds = self.rounds[core]
        rounds[key, access.start] = count = rounds[key, access.start] + 1
        if from_cache and verdict in (Verdict.MAYBE, Verdict.POLLS):
            if count >= _PATIENCE and verdict is Verdict.POLLS:
                self._verdicts[key] = Verdict.POLLS_WITHOUT_FLUSH, read.stack
            waiting = count >= _PATIENCE and count % _CACHED_ROUNDS == 0
        else:
            rounds[key, access.start] *= verdict is not Verdict.POLLS
            if verdict is Verdict.MAYBE and count >= _PATIENCE:
                self._verdicts[key] = (verdict := Verdict.POLLS_AND_FLUSHES), read.stack
            waiting = verdict.polls
        if waiting:
            core.polling = True
            self._latest[core] = read, access

    def awaited(self, core: Core) -> tuple[Instruction, Awaited] | None:
        if core not in self._latest:
            return None
        read, access = self._latest[core]
        budget = core.launch.options.max_polls
        hint = (
            f"no core changed these bytes in {budget:,} polls: check the writer's address and value, "
            "and that it does not wait for this core first"
        )
        return read, Awaited(f"{access} to change", hint)


def observe(read: Instruction, write: Side) -> None:
    """Orders a poll after a write that it sees, and after all that had finished when that write started."""
    writer = write.instruction
    clock = finished(writer.clock, S, int(writer.done)) if writer.pipe.index == S else writer.clock
    read.pipe.acquire({**writer.core.export(clock), (write.cell, writer.pipe): writer.number}, read.number)
    read.after = (*read.after, writer)


def observed(write: Side, by: Instruction) -> bool:
    """Whether a poll that saw this write is ordered before `by`."""
    return bool(by.pipe.clock[REMOTE].get((write.cell, write.instruction.pipe), 0) >= write.instruction.number)
