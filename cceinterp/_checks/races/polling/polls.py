"""Follows the small reads and writes of GM, and pauses a core that keeps looking.

It proves that a read which follows a poll is ordered after what the poll has seen written. docs/machine.md lists, under
polling, the protocols that it can miss.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Mapping
from math import inf

from cceinterp._checks.clocks import Exported, PipeClock, merged
from cceinterp._checks.conflict import Conflict, Record, Side, Touched
from cceinterp._checks.races.data_cache import DataCaches, Fill
from cceinterp._checks.races.history import Cell
from cceinterp._checks.races.polling.explanation import broken_protocol
from cceinterp._checks.races.polling.mirrors import Mirrors
from cceinterp._checks.races.polling.readings import Reading, Waiter
from cceinterp._checks.races.polling.stalls import LONG_PATIENCE, resume
from cceinterp._checks.races.polling.suspects import Suspects, bytes_of
from cceinterp._checks.races.small_writes import SmallWrite, WriteLog, is_small, told_by
from cceinterp._diagnostics.sources import identity
from cceinterp._machine.state import Awaited, Core, Launch, Pipe
from cceinterp._memory.buffers import Access, Memory
from cceinterp._spec.pipes import S

MAX_READ = 8192  # bytes from the first to the last; a larger read is never a poll
PATIENCE = 64  # looks in a row that make a wait; a loop that ends sooner has only glanced
_KNOWN_PATIENCE = 4  # PATIENCE, for a call site that has waited before
_CACHED_LOOKS = 4  # this many looks from the cache count as one towards max_polls: long arithmetic loops make them too
_PAUSED = Awaited("other cores to run")


class Polls:
    def __init__(self, launch: Launch, clocks: Mapping[Pipe, PipeClock], caches: DataCaches) -> None:
        self._launch, self._clocks, self._caches = launch, clocks, caches
        self._alone = len(launch.chosen) * len(launch.block_cores) == 1
        self._logs: defaultdict[Memory, WriteLog] = defaultdict(WriteLog)
        self.waiters: dict[Core, Waiter] = {}
        self._suspects = Suspects(launch)
        self._waiting_sites: set[object] = set()
        self._told: dict[frozenset[SmallWrite], Exported] = {}
        self.waited_on: set[Touched] = set()  # the cells of the reads whose waits have ended
        self.mirrors: dict[Core, Mirrors] = {}  # only for the cores that have a mirror
        launch.at_end.append(lambda: self._suspects.report(self.explain))
        launch.findings.before_stop = self.cut_short

    def _log(self, access: Access) -> WriteLog:
        return self._logs[access.memory.shares or access.memory]  # type: ignore[attr-defined]

    def progress(self, core: Core) -> None:
        """A core writes GM, or reads bytes that are new to it."""
        if (waiter := self.waiters.get(core)) is not None:
            waiter.progress += 1
            waiter.fruitless = 0
            self.mirrors.pop(core, None)

    def _certain(self, log: WriteLog, conflicts: list[Conflict], misled: bool = False) -> list[Conflict]:
        """The conflicts that no poll could excuse. The others become suspects."""
        certain = []
        for conflict in sorted(conflicts, key=lambda conflict: -conflict.before.record.instruction.number):
            read, write = (conflict.now, conflict.before) if conflict.now.reads else (conflict.before, conflict.now)
            small = read.reads and read.cell.footprint.span <= MAX_READ and is_small(write.cell)
            if self._alone or not small or conflict.cache in ("stale", "line") or conflict.issued_in_order:
                certain.append(conflict)
            elif self._launch.options.checks:
                self._suspects.add(log, conflict, self.explain, misled)
        return certain

    def written(self, record: Record, access: Access, cell: Cell, conflicts: list[Conflict]) -> list[Conflict]:
        """Before a write; returns those of its conflicts that are races whatever follows."""
        log = self._log(access)
        log.add(access, None if self._alone or not is_small(cell) else Side(record, cell))
        if self.waiters:
            self.progress(record.instruction.core)
        return self._certain(log, conflicts) if conflicts else conflicts

    def has_checked(self, record: Record, cell: Cell) -> bool:
        """Whether this read was made before, with no write to its array since, so that it has no new conflicts."""
        waiter = self.waiters.get(record.instruction.core)
        reading = waiter and waiter.readings.get(cell)
        return bool(reading and reading.checked == (reading.log.count, identity(record.instruction.stack)))

    def read(
        self, record: Record, access: Access, cell: Cell, conflicts: list[Conflict], fill: Fill | None
    ) -> list[Conflict]:
        """Before a read, which it may show an old value. Returns as `written` does."""
        instruction = record.instruction
        core, repeated = instruction.core, instruction.pipe in cell.records
        if not (repeated or conflicts or cell in self.waited_on) or cell.footprint.span > MAX_READ:
            if self.waiters:
                self.progress(core)
            return conflicts
        if not repeated:
            self.progress(core)
        waiter = self.waiters.get(core) or self.waiters.setdefault(core, Waiter(core))
        if (reading := waiter.readings.get(cell)) is None:
            reading = waiter.readings[cell] = Reading(self._log(access), cell, record, access)
        reading.record, reading.access = record, access
        reading.checked = reading.log.count, identity(instruction.stack)
        reading.update(record.clock)
        if reading.hidden and self._suspects.is_silenced(instruction.stack):
            reading.give([write for write in reading.hidden if write.side.record.done != inf])
            reading.needed, reading.hidden = reading.given.copy(), []
            self._order(reading, record, reading.needed)
            reading.update(record.clock)
        if reading.hidden:
            access.show(reading.shown)
        if instruction.pipe.index == S:
            self._look(waiter, reading, record, fill is None or fill.number > reading.last)
            self._order(reading, record, reading.needed)
        else:
            self.mirrors.setdefault(core, Mirrors()).copied(reading)
            waiter.unlooked.add(reading)
        return self._certain(reading.log, conflicts, reading.misled) if conflicts else conflicts

    def _order(self, reading: Reading, record: Record, writes: list[SmallWrite]) -> None:
        """Orders the instruction of `record` after writes that it has seen."""
        if not (writes or reading.common):
            return
        instruction, seen = record.instruction, set(writes)
        reading.needed = [write for write in reading.needed if write not in seen]
        reading.given = [write for write in reading.given if write not in seen]
        own, known = self._clocks[instruction.pipe], reading.common
        if writes:  # with a count's own share, every core that passes a barrier learns the same
            key = frozenset((*writes, *(write for write in reading.own if write.atomic and writes[0].atomic)))
            if key not in self._told:
                self._told[key] = told_by(list(key))
            known = merged(known, self._told[key]) if known else self._told[key]
        own.acquire(known, instruction.number)
        reading.common = {}
        instruction.after = (*instruction.after, *(write.side.instruction for write in writes))
        if reading.record is record and instruction.effect.cached:
            self._caches.renew(reading.access, instruction.core, own.clock)

    def follow(self, record: Record) -> None:
        """Before an instruction of a core that has mirrors."""
        instruction = record.instruction
        waiter, sources = self.waiters[instruction.core], self.mirrors[instruction.core].follow(record)
        for reading, (start, end) in sources.items() if instruction.pipe.index == S else ():
            if reading in waiter.unlooked:
                waiter.unlooked.remove(reading)
                self._look(waiter, reading, record, True)
            if (reading.needed or reading.common) and reading.record.instruction.number > reading.given_at:
                cells = ((write, write.side.cell) for write in reading.needed)
                self._order(
                    reading, record, [w for w, c in cells if c.start < end and start < c.start + c.footprint.span]
                )

    def _look(self, waiter: Waiter, reading: Reading, record: Record, fresh: bool) -> None:
        """The value of a reading reaches the scalar unit, in the instruction of `record`."""
        site, number = reading.checked[1], record.instruction.number
        if (trial := waiter.trial) is not None and trial.trigger is reading:
            trial.looks += 1
            trial.left |= site != trial.site or (trial.looks > 1 and number - reading.last != trial.period)
        if reading.shown != reading.seen:
            reading.changed |= site == reading.site
            reading.seen, reading.looks, reading.idle, waiter.fruitless = reading.shown, 0, 0, 0
        if reading.progress != waiter.progress:
            reading.progress, reading.idle = waiter.progress, 0
        reading.looks += 1
        reading.idle += 1
        reading.cached = 0 if fresh else reading.cached + 1
        reading.previous, reading.last, reading.site = reading.last, number, site
        waiter.readings[reading.cell] = waiter.readings.pop(reading.cell)
        waiter.fruitless += fresh or reading.cached % _CACHED_LOOKS == 0
        if waiter.grace:
            waiter.grace -= 1
        elif reading.idle >= _KNOWN_PATIENCE or reading.looks >= LONG_PATIENCE:
            known = site in self._waiting_sites or self._suspects.is_declared(reading.record.instruction.stack)
            if fresh and reading.idle >= (_KNOWN_PATIENCE if known else PATIENCE):
                self._waiting_sites.add(site)
            elif reading.looks < LONG_PATIENCE:
                return
            self._judge(waiter)
            waiter.trigger, waiter.core.paused = reading, (reading.record.instruction, _PAUSED)

    def _judge(self, waiter: Waiter) -> None:
        """If the writes that a core was given have ended its wait, the bytes that it saw change are signals."""
        trial, waiter.trial = waiter.trial, None
        for reading in trial.readings if trial is not None and trial.ended_the_wait else ():
            if reading.changed:
                self._suspects.signals.add(bytes_of(reading.log, reading.cell))
                self._suspects.signal_sites.add(reading.site)
                reading.changed, reading.ended = False, True
                self.waited_on.add(reading.cell)

    def stalled(self) -> None:
        paused = [waiter for waiter in self.waiters.values() if waiter.core.paused is not None]
        self._told.clear()
        for waiter in paused:
            for reading in waiter.in_its_loop():
                reading.update(self._clocks[waiter.core.pipes[S]].clock)
        resume(self._launch, paused, self.explain)

    def explain(self, conflict: Conflict) -> tuple[str, str] | None:
        return broken_protocol(conflict, self.waiters)

    def core_finished(self, core: Core) -> None:
        self.mirrors.pop(core, None)
        if (waiter := self.waiters.get(core)) is not None:
            self._judge(waiter)
            if not any(reading.hidden or reading.given for reading in waiter.readings.values()):
                del self.waiters[core]

    def cut_short(self) -> None:
        """The launch is about to end early. An old value may be the cause, so the races that stand go first."""
        waited_on = []
        for waiter in self.waiters.values():
            if waiter.core.paused is not None or waiter.trial is not None:
                readings = waiter.trial.readings if waiter.trial else waiter.in_its_loop()
                waited_on += [bytes_of(r.log, r.cell) for r in readings if waiter.trial is None or r.changed]
        self._suspects.report(self.explain, waited_on)

    def close(self) -> None:
        self.waiters.clear()
