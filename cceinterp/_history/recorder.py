"""Turns what the machine does into moments."""

from __future__ import annotations

import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from traceback import walk_tb
from types import FrameType
from typing import Any

from cceinterp._diagnostics.finding import Diagnostic
from cceinterp._diagnostics.sites import SourceLocation
from cceinterp._diagnostics.sources import Stack, resolve
from cceinterp._history.frames import COMPILED_CALLS, Tracker, is_users, located, snapshot
from cceinterp._history.function_steps import FunctionStep, frozen, is_function
from cceinterp._history.journal import CorePosition, CoreState, Journal, Moment, MomentKind
from cceinterp._history.register_lanes import TRACED, FunctionRecord
from cceinterp._history.replay import Replay
from cceinterp._history.storage import Patch, Store, owner_of
from cceinterp._history.why.recording import recording_of
from cceinterp._machine.functions.function import VectorFunction
from cceinterp._machine.report import Report
from cceinterp._machine.state import Core, Instruction, Launch
from cceinterp._memory.buffers import OnChipMemory
from cceinterp._memory.current import CURRENT
from cceinterp._semantics.sync.cross_core import Signal

# Bytes that Python spends on each, as measured with tracemalloc.
_MOMENT_COST = 600
_INSTRUCTION_COST = 900
_STATE_COST = 400
_CORE_COST = 8000
_TAPE_SHARE = 4  # one part in so many of the cap is for the tape that `why` reads
_STEP_COST = 1200  # of the registers that a step of a vector function makes, and the bytes that it moves


class Recorder:
    """It can start in the middle of a launch. Each method that returns a Moment leaves it to be appended."""

    def __init__(self, launch: Launch) -> None:
        self.launch = launch
        cap = launch.options.max_history_bytes
        self.journal = Journal(cap, reserved=cap // _TAPE_SHARE)
        self.recording = recording_of(launch, cap // _TAPE_SHARE)
        self.trackers: dict[Core, Tracker] = {}
        self._changes: dict[tuple[str, Any], Any] = {}  # the changes that the next moment will carry
        self._patches: list[Patch] = []  # of the instruction that is storing
        self._latest = CorePosition(None, ())
        self._tracing: dict[Core, FunctionRecord] = {}
        self._functions: dict[Instruction, FunctionRecord] = {}  # those that have been issued and have not ended
        for core in launch.resident:
            self.core_started(core)
            if core.last is not None:
                self._changes["positions", core] = _unrecorded(core.last)
            for pipe in core.pipes:
                self._changes |= {("queued", waiting.number): _unrecorded(waiting) for waiting in pipe.queue}
                self._functions |= {waiting: FunctionRecord() for waiting in pipe.queue if is_function(waiting)}

    @property
    def storing(self) -> bool:
        return bool(self._patches)

    def _moment(self, kind: MomentKind, position: CorePosition, detail: Any = None, cost: int = 0) -> Moment:
        changes, self._changes = self._changes, {}
        cost += _MOMENT_COST + _STATE_COST * sum(table == "states" for table, _ in changes)
        return Moment(kind, position, detail, [], changes, cost)

    def _observe(self, cores: Iterable[Core]) -> None:
        for core in cores:
            known = self._changes.get(("states", core)) or self.journal.states.get(core)
            registers = known.registers if known and known.registers == core.registers else dict(core.registers)
            flags = {key: tuple(flag.fired) for key, flag in core.flags.items() if flag.fired}
            rows = tuple(row for state in core.sync.values() for row in state.rows())
            if (state := CoreState(core.done, registers, flags, rows)) != known:
                self._changes["states", core] = state

    def _position(self, core: Core, frame: FrameType, foreign: Stack, instruction: Instruction | None) -> CorePosition:
        tracker = self.trackers[core]
        calls = core.front_end.get(COMPILED_CALLS, tuple)
        frames, through = tracker.foreign(foreign, calls()) if foreign else tracker.python(frame)
        return CorePosition(core, frames, instruction, through)

    def core_started(self, core: Core) -> None:
        self.trackers[core] = Tracker()
        self._observe([core])

    def issuing(self, instruction: Instruction, frame: FrameType) -> Moment:
        core, stack = instruction.core, instruction.stack
        if is_function(instruction):
            self._functions[instruction] = self._tracing.pop(core, FunctionRecord())
            position = self._changes["queued", instruction.number] = _unrecorded(instruction)
            return self._moment(MomentKind.QUEUING, position)
        position = self._position(
            core, frame, stack if stack and isinstance(stack[0], SourceLocation) else (), instruction
        )
        self._latest = self._changes["positions", core] = position
        moment = self._moment(MomentKind.ISSUE, position, cost=_INSTRUCTION_COST + sum(f.cost for f in position.frames))
        # What its issue has already changed, such as a mutex's holder, belongs after this moment.
        self._changes["queued", instruction.number] = position
        return moment

    def issued(self, instruction: Instruction) -> None:
        self._observe([instruction.core])

    def traced(self, core: Core, step: int, frame: FrameType) -> None:
        if not step or core not in self._tracing:
            self._tracing[core] = FunctionRecord()
        record = core.front_end[TRACED] = self._tracing[core]
        position = self._position(core, frame, getattr(CURRENT.get(), "foreign", ()), None)
        del core.front_end[TRACED]
        for each in position.frames:
            each.locals = {name: frozen(value, record) for name, value in each.locals.items()}
        record.frames[step] = position.frames, position.through

    def _function_of(self, number: int) -> Instruction | None:
        return next((each for each in self._functions if 0 <= each.number - number <= each.plan.action.folded), None)

    def running_function(self, number: int) -> Instruction | None:
        """The vector function that has a step of this number, if it heads its queue."""
        function = self._function_of(number)
        return function if function and function.pipe.queue and function.pipe.queue[0] is function else None

    def awaits(self, number: int) -> bool:
        """Whether this is a step of a vector function that has been issued, and has yet to come to it."""
        return not self.launch.stopped and number not in self.journal.issues and bool(self._function_of(number))

    @contextmanager
    def unstored(self) -> Iterator[None]:
        """Takes back, for a while, whatever the instruction that is storing has written."""
        for patch in reversed(self._patches):
            patch.swap()
        try:
            yield
        finally:
            for patch in self._patches:
                patch.swap()

    def steps(self, function: Instruction, last: int) -> Iterator[Moment]:
        """The moments of a vector function that are still to come, as far as the issue of the step numbered `last`.

        UB has to be as the function found it.
        """
        core, record, action = function.core, self._functions[function], function.plan.action
        if record.replay is None:
            assert isinstance(action, VectorFunction)
            ub, ar = (self.journal.store(core, self.launch.target.buffers[name]).read() for name in ("ubuf", "ar"))
            record.replay = Replay(action.body, ub, int(ar.data.view("u4")[0]))
            record.first = function.number - action.folded
            self._changes["queued", function.number] = None
        while record.shown <= last - record.first:
            index, replay, before = record.shown, record.replay, record.latest
            if before and index <= replay.length:
                self._changes["overlays", core] = replay.overlay(index)
                yield self._moment(MomentKind.EXECUTION, before)
            if index > min(replay.length, action.folded):
                return
            if index not in record.frames:  # it was traced before the recording began
                record.frames[index] = located(resolve(replay.steps[index][0].stack)), ""
            frames, through = record.frames.pop(index)
            position = CorePosition(core, frames, FunctionStep(function, record, index), through)
            self._latest = record.latest = self._changes["positions", core] = position
            self._changes["overlays", core] = replay.overlay(index)
            record.shown += 1
            yield self._moment(MomentKind.ISSUE, position, cost=_STEP_COST + sum(frame.cost for frame in frames))

    def committing(self, instruction: Instruction) -> None:
        for access in instruction.accesses:
            if access.kind != "read":
                memory = access.memory
                if isinstance(memory, OnChipMemory):
                    store = self.journal.store(owner_of(access, instruction), memory.buffer)
                else:
                    store = Store(memory)
                self._patches.append(Patch(store, access.start, access.region.footprint))

    def executed(self, instruction: Instruction) -> Moment:
        launch, number = self.launch, instruction.number
        position = self._changes.pop(("queued", number), None)
        if self._functions.pop(instruction, None):
            position, self._changes["overlays", instruction.core] = _unrecorded(instruction), None
        elif position is None:
            position = self.journal.queued[number]
            self._changes["queued", number] = None
        self._observe([instruction.core])
        if isinstance(instruction.plan.action, Signal):  # it may have reached other cores
            self._observe(core for core in launch.resident if core.sync)
        moment = self._moment(MomentKind.EXECUTION, position, cost=sum(patch.cost for patch in self._patches))
        moment.patches, self._patches = self._patches, []
        return moment

    def here(self, kind: MomentKind, frame: FrameType, detail: Any = None) -> Moment:
        """A moment in the running core's own code, between two instructions."""
        unit = CURRENT.get()
        assert unit is not None
        position = self._position(unit.core, frame, getattr(unit, "foreign", ()), None)
        self._latest = self._changes["positions", unit.core] = position
        return self._moment(kind, position, detail, sum(each.cost for each in position.frames))

    def found(self, diagnostic: Diagnostic) -> Moment:
        if not diagnostic.sites:
            return self._moment(MomentKind.FINDING, self._latest, diagnostic)
        site, journal = diagnostic.sites[0], self.journal
        if site.instruction in journal.issues:
            position = journal[journal.issues[site.instruction]].position
        elif CURRENT.get() is not None and not 0 < site.instruction <= self.launch.issued:  # refused at issue
            return self.here(MomentKind.FINDING, sys._getframe(), diagnostic)
        else:
            core = next((core for core in journal.states if core.name == site.core), None)
            position = journal.queued.get(site.instruction) or CorePosition(core, located(site.stack))
        return self._moment(MomentKind.FINDING, position, diagnostic)

    def raised(self, core: Core, error: BaseException) -> Moment:
        frames = [snapshot(frame, frame.f_lasti) for frame, _ in walk_tb(error.__traceback__) if is_users(frame)]
        self._latest = CorePosition(core, tuple(reversed(frames))) if frames else self._at_rest(core)
        return self._moment(MomentKind.EXCEPTION, self._latest, error)

    def _at_rest(self, core: Core | None) -> CorePosition:
        """Where a core last was, so that its variables stay in reach."""
        latest = core and self.journal.positions.get(core)
        return CorePosition(core, latest.frames if latest else ())

    def core_finished(self, core: Core) -> Moment:
        del self.trackers[core]
        self._observe([core])
        self._latest = self._at_rest(core)
        moment = self._moment(MomentKind.CORE_END, self._latest)
        if all(peer.done for peer in core.peers):
            moment.finished = core.peers
            moment.cost += _CORE_COST * len(core.peers)
            for peer in core.peers:
                stores = self.journal.stores.setdefault(peer, {})
                for name, memory in peer.bank.memories.items():  # with any that were written before recording began
                    moment.cost += stores.setdefault(name, Store(memory, self.launch)).detach()
        return moment

    def launch_finished(self, report: Report) -> Moment:
        self.trackers.clear()
        self._patches = []
        return self._moment(MomentKind.LAUNCH_END, CorePosition(self._latest.core, self._latest.frames), report)


def _unrecorded(instruction: Instruction) -> CorePosition:
    return CorePosition(instruction.core, located(resolve(instruction.stack)), instruction)
