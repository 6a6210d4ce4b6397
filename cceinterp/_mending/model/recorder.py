"""The watcher that makes Traces."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import reduce
from operator import or_
from types import CodeType, FrameType
from typing import NamedTuple

from cceinterp._checks.conflict import LINE_SHIFT
from cceinterp._checks.races.history import Cell, History
from cceinterp._checks.repairs.placement import through_ascendc
from cceinterp._checks.repairs.spelling import EVERY_PIPE, INTRA_BLOCK, Sync
from cceinterp._diagnostics.sites import LibraryCall, Site, SourceLocation
from cceinterp._diagnostics.sources import Stack, identity, is_ours, resolve
from cceinterp._machine.report import Report
from cceinterp._machine.state import Core, Instruction, Launch
from cceinterp._machine.watcher import Watcher
from cceinterp._memory.buffers import Memory
from cceinterp._memory.footprint import Footprint
from cceinterp._mending.model.trace import CallChain, CoreTrace, Lines, Trace, TraceStep
from cceinterp._semantics.sync.cross_core import Signal, WaitForSignal
from cceinterp._semantics.sync.flags import Barrier, BarrierAll, Set, Wait
from cceinterp._semantics.sync.mutexes import Lock, Unlock
from cceinterp._spec.pipes import S

LONGEST = 20_000  # instructions in one Trace, whose memory grows with their square
_MOST_RECORDED, _MOST_KEPT = 400_000, 40_000  # limits for a whole run, in instructions
_PAGE_SHIFT = 12


class _Touch(NamedTuple):
    memory: object
    start: int
    footprint: Footprint
    kind: str


@dataclass(slots=True, eq=False)
class _Entry:
    stack: Stack
    sync: Sync
    name: str
    automatic: bool
    touches: Sequence[_Touch] = ()
    after: Sequence[_Entry | None] = ()


@dataclass
class _CoreLog:
    kind: str
    block: int
    subblock: int
    name: str
    entries: list[_Entry] = field(default_factory=list)
    dirty: list[_Touch] = field(default_factory=list)  # scalar stores to GM that no dcci has followed
    has_ffts_base: bool = True
    complete: bool = True


@dataclass
class _LaunchLog:
    target: str
    mix: bool
    cores: list[_CoreLog] = field(default_factory=list)
    entries: dict[int, _Entry] = field(default_factory=dict)  # by instruction number
    faulty: set[str] = field(default_factory=set)  # the names of the cores in findings
    racing: set[Lines] = field(default_factory=set)
    joined: bool = False  # whether its blocks depend on one another
    ended: bool = False


def _sync_of(instruction: Instruction) -> Sync:
    action, pipe = instruction.plan.action, instruction.pipe.index
    if isinstance(action, Set | Wait) and instruction.plan.name in ("set_flag", "wait_flag"):
        return Sync("set" if isinstance(action, Set) else "wait", *map(int, action.key))
    if isinstance(action, Barrier | BarrierAll):
        return Sync("barrier", pipe if isinstance(action, Barrier) else EVERY_PIPE)
    if isinstance(action, Lock | Unlock):
        return Sync("lock" if isinstance(action, Lock) else "unlock", pipe, int(action.mode), int(action.number))
    if isinstance(action, Signal):
        return Sync("signal", pipe, int(action.mode), int(action.flag))
    if isinstance(action, WaitForSignal):
        return Sync("await", pipe, INTRA_BLOCK * (action.name[0] == "intra-block"), int(action.name[1]))
    return Sync("other", pipe)


class TraceRecorder(Watcher):
    def __init__(self) -> None:
        self._launches: list[_LaunchLog] = []
        self._logs: dict[Core, tuple[_LaunchLog, _CoreLog]] = {}
        self._origins: dict[object, CallChain] = {}
        self._room = _MOST_RECORDED

    def core_started(self, core: Core) -> None:
        launch = next((log for other, (log, _) in self._logs.items() if other.launch is core.launch), None)
        if launch is None:
            self._launches.append(launch := _LaunchLog(core.launch.target.name, core.launch.kind == "mix"))
        launch.cores.append(_CoreLog(core.kind, core.block, core.subblock, core.name))
        self._logs[core] = launch, launch.cores[-1]

    def issuing(self, instruction: Instruction, frame: FrameType) -> None:
        (launch, log), plan = self._logs[instruction.core], instruction.plan
        log.complete = self._room > 0 and len(log.entries) < LONGEST
        if log.complete:
            self._room -= 1
            log.entries.append(entry := _Entry(instruction.stack, _sync_of(instruction), plan.name, plan.automatic))
            launch.entries[instruction.number] = entry
            launch.joined |= entry.sync.verb == "signal" and not (launch.mix and entry.sync.other)

    def committing(self, instruction: Instruction) -> None:
        launch, log = self._logs[instruction.core]
        if entry := launch.entries.get(instruction.number):
            accesses = (each for each in instruction.accesses if not (each.kind == "read" and each.region.kind))
            entry.touches = [_Touch(_key(a.memory, log), a.start, a.region.footprint, a.kind) for a in accesses]
            if instruction.effect.cached:
                log.dirty += [touch for touch in entry.touches if touch.kind == "write"]

    def flushed(self, instruction: Instruction, line: tuple[Memory, int] | None) -> None:
        """Stores reach GM here, so the dcci counts as making them."""
        launch, log = self._logs[instruction.core]

        def goes(touch: _Touch) -> bool:
            lines = touch.footprint.pages(touch.start, LINE_SHIFT)
            return not line or (touch.memory == _key(line[0], log) and line[1] >> LINE_SHIFT in lines)

        if entry := launch.entries.get(instruction.number):
            entry.touches, log.dirty = [*filter(goes, log.dirty)], [touch for touch in log.dirty if not goes(touch)]

    def executed(self, instruction: Instruction) -> None:
        entries = self._logs[instruction.core][0].entries
        if instruction.after and (entry := entries.get(instruction.number)) and entry.sync.verb == "other":
            entry.after = [entries.get(other.number) for other in instruction.after]

    def core_finished(self, core: Core) -> None:
        self._logs[core][1].has_ffts_base = core.registers.get("ffts_base_addr") is not None

    def launch_finished(self, launch: Launch, report: Report) -> None:
        logs = [self._logs.pop(core)[0] for core in [*self._logs] if core.launch is launch]
        for log in logs[:1]:
            log.ended = launch.completed
            for diagnostic in report.diagnostics:
                names = {site.core for site in diagnostic.sites}
                log.faulty |= names
                log.joined |= diagnostic.code == "race" and len({name.partition(",")[0] for name in names}) > 1
                if diagnostic.code == "race" and "cache" not in diagnostic.details:
                    log.racing.add(frozenset(_issuing_line(site, log) for site in diagnostic.sites[:2]))

    def traces(self) -> list[Trace]:
        """One of each shape, within a limit. Those with findings come first."""
        groups = [(launch, cores) for launch in self._launches for cores in _independent(launch)]
        groups.sort(key=lambda group: group[0].faulty.isdisjoint(core.name for core in group[1]))
        traces, shapes, room = [], set(), _MOST_KEPT
        for launch, cores in groups:
            shape = tuple((identity(e.stack), e.sync, len(e.touches)) for core in cores for e in core.entries)
            if len(shape) <= min(room, LONGEST) and all(core.complete for core in cores) and shape not in shapes:
                shapes.add(shape)
                room -= len(shape)
                traces.append(self._trace(launch, cores))
        return traces

    def _origin(self, stack: Stack) -> CallChain:
        if (key := identity(stack)) not in self._origins:
            inner = stack[0] if stack else None
            library = isinstance(inner, LibraryCall) or (type(inner) is CodeType and is_ours(inner.co_filename))
            frames = tuple(SourceLocation(f.file, f.line, f.function, f.column, f.end_column) for f in resolve(stack))
            self._origins[key] = CallChain(frames, through_ascendc(stack), not library)
        return self._origins[key]

    def _trace(self, launch: _LaunchLog, logs: list[_CoreLog]) -> Trace:
        releasing = {other for log in logs for entry in log.entries for other in entry.after}
        steps: dict[_Entry, TraceStep] = {}
        work = 0
        for entry in (entry for log in logs for entry in log.entries):
            sync = entry.sync._replace(verb="work") if entry.touches or entry in releasing else entry.sync
            sync = sync if entry.sync.verb == "other" else entry.sync
            if sync.verb != "other" or entry.after:
                steps[entry] = step = TraceStep(self._origin(entry.stack), sync, entry.name, entry.automatic)
                step.bit, step.releases = (sync.verb == "work") << work, entry in releasing
                work += sync.verb == "work"
        for entry, step in steps.items():
            step.after = [steps[other].bit for other in entry.after if other in steps]
        cores = [[(entry, steps[entry]) for entry in log.entries if entry in steps] for log in logs]
        _find_conflicts(cores)
        traces = (
            CoreTrace(log.kind, log.block, log.subblock, [step for _, step in own], log.has_ffts_base)
            for log, own in zip(logs, cores, strict=True)
        )
        return Trace(launch.target, launch.mix, [*traces], launch.ended, frozenset(launch.racing))


def _issuing_line(site: Site, launch: _LaunchLog) -> tuple[str, int]:
    """A finding names a step inside a vector function. A recording has the function, under its last step's number."""
    entry = next((entry for number, entry in launch.entries.items() if number >= site.instruction), None)
    where = resolve(entry.stack)[0] if entry else site
    return where.file, where.line


def _key(memory: Memory, log: _CoreLog) -> object:
    """Blocks that run one after another share the objects of their on-chip memories."""
    return id(memory), None if memory.space == "gm" else log.block


def _independent(launch: _LaunchLog) -> Iterator[list[_CoreLog]]:
    if launch.joined and len(launch.entries) <= LONGEST:
        yield launch.cores
        return
    blocks = defaultdict[int, list[_CoreLog]](list)
    for core in launch.cores:
        blocks[core.block].append(core)
    yield from blocks.values()


def _find_conflicts(cores: list[list[tuple[_Entry, TraceStep]]]) -> None:
    histories = defaultdict[object, History](lambda: History(_PAGE_SHIFT))
    users, cells = defaultdict[Cell, int](int), defaultdict[TraceStep, list[Cell]](list)
    for entry, step in (pair for core in cores for pair in core):
        for memory, *touch in entry.touches:
            cells[step].append(cell := histories[memory].cell(*touch))  # type: ignore[arg-type]
            users[cell] |= step.bit
    rivals = {cell: reduce(or_, (users[rival] for rival in cell.rivals), 0) for cell in users}
    plain_writes = reduce(or_, (bits for cell, bits in users.items() if cell.kind == "write"), 0)
    for core in cores:
        own = reduce(or_, (step.bit for _, step in core), 0)
        issued = scalar = 0
        for _, step in core:
            for cell in cells[step]:
                step.earlier |= rivals[cell] & issued & ~(scalar if step.sync.pipe == S else 0)
                step.remote |= rivals[cell] & ~own
                step.atomic |= cell.kind.startswith("atomic")
                if cell.kind != "write":
                    step.feeding |= rivals[cell] & ~own & (-1 if cell.kind == "read" else plain_writes)
            issued, scalar = issued | step.bit, scalar | (step.bit if step.sync.pipe == S else 0)
    for history in histories.values():
        history.close()
