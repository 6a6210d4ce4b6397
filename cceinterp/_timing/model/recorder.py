"""The watcher that turns one launch's instructions into Steps."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import takewhile
from types import CodeType, FrameType

from cceinterp._diagnostics.sources import Stack, identity, is_ours, resolve
from cceinterp._machine.report import Report
from cceinterp._machine.state import Core, Instruction, Launch
from cceinterp._machine.watcher import Watcher
from cceinterp._timing.model.costs import chip_of
from cceinterp._timing.model.prices import Price, Prices, transfer_of
from cceinterp._timing.model.sampling import Sampler, sample_of
from cceinterp._timing.model.steps import Call, Line, Listener, PhysicalCore, TimedStep
from cceinterp._timing.model.timeline import CoreRecord, Timeline

_BATCH = 1024  # instructions between two replays
_BARE_WRAPPERS = ("PipeBarrier", "SetFlag", "WaitFlag")  # of Ascend C: each stands for one instruction


class TimelineReader(Listener):
    """Something that is made from one launch's timeline."""

    def issued(self, instruction: Instruction, step: TimedStep) -> None: ...

    def executed(self, instruction: Instruction, step: TimedStep, price: Price) -> None:
        """In the machine's order, before the TimedStep has a time."""

    def core_finished(self, core: Core) -> None: ...

    def finished(self, report: Report, timeline: Timeline | None) -> None:
        """`timeline` is None where there is no estimate."""


class Output(Watcher):
    """Asks for a TimelineReader of every timed launch, on whichever thread that runs."""

    def reader(self, launch: Launch) -> TimelineReader:
        raise NotImplementedError


class TimingRecorder(Watcher):
    def __init__(self, outputs: Sequence[Output], loads: dict[int, set[object]] | None = None) -> None:
        """With `loads`, the values that have steered each block, it may time only some of the blocks."""
        self._outputs, self._loads = outputs, loads
        self._sampler: Sampler | None = None
        self._held: list[list[CoreRecord]] = []  # until it is known which blocks stand for the launch
        self._readers: list[TimelineReader] = []
        self._timeline: Timeline | None = None
        self._records: dict[Core, CoreRecord] = {}
        self._calls: dict[object, tuple[Call, Stack]] = {}  # the stack keeps its identity valid
        self._executed = 0

    def launch_started(self, launch: Launch) -> None:
        self._chip = chip = chip_of(launch.target.name)
        self._prices = Prices(launch, chip)
        self._readers = [output.reader(launch) for output in self._outputs]
        if chip and self._loads is not None and launch.blocks > 1 and launch.options.blocks is None:
            self._sampler = Sampler(launch, self._loads)
        elif chip:
            self._timeline = Timeline(launch, chip, self._readers)

    def core_started(self, core: Core) -> None:
        if self._chip and core is core.peers[0]:
            records = [CoreRecord(peer.block, peer.kind, _subblock(peer)) for peer in core.peers]
            self._records.update(zip(core.peers, records, strict=True))
            (self._timeline.add_block if self._timeline else self._held.append)(records)

    def issuing(self, instruction: Instruction, frame: FrameType) -> None:
        stack, name = instruction.stack, instruction.plan.name
        key = name, identity(stack), instruction.plan.automatic
        if (known := self._calls.get(key)) is None:
            where = resolve(stack)[0]
            direct = _is_direct(stack) and not instruction.plan.automatic
            known = self._calls[key] = Call(Line(where.file, where.line), name, direct), stack
        instruction.step = step = TimedStep(known[0], instruction.pipe.index, instruction.number)
        for reader in self._readers:
            reader.issued(instruction, step)
        if self._chip:
            self._records[instruction.core].steps.append(step)

    def executed(self, instruction: Instruction) -> None:
        step: TimedStep = instruction.step
        price = self._prices.of(instruction)
        if instruction.after:
            step.after = [other.step for other in instruction.after]
        if price.through_gm is not None and self._chip:
            access = instruction.accesses[price.through_gm]
            step.transfer = transfer_of(access, price.bytes, self._chip, access.memory in instruction.core.uncached)
        for reader in self._readers:
            reader.executed(instruction, step, price)
        step.price = price
        self._executed += 1
        if self._chip is None:  # the order of execution stands in for time
            core = instruction.core
            physical = PhysicalCore(core.slot, core.kind, _subblock(core))
            for reader in self._readers:
                reader.placed(physical, core.block, step, self._executed - 1, self._executed)
            step.after = ()
        elif self._executed % _BATCH == 0 and self._timeline:
            self._timeline.advance()

    def core_finished(self, core: Core) -> None:
        for reader in self._readers:
            reader.core_finished(core)
        if self._chip:
            self._records.pop(core).complete = True
        if self._sampler:
            self._sampler.core_finished(core)

    def _timeline_of_held(self, launch: Launch) -> Timeline:
        assert self._sampler and self._chip
        steps = (step for records in self._held for record in records for step in record.steps)
        self._sampler.weigh(step.transfer for step in steps if step.transfer)
        timeline = Timeline(launch, self._chip, self._readers)
        for records in sorted(self._held, key=lambda records: records[0].block):
            timeline.add_block(records)
        return timeline

    def launch_finished(self, launch: Launch, report: Report) -> None:
        timeline = None
        try:
            if self._sampler:
                self._timeline = self._timeline_of_held(launch)
            if self._chip and self._timeline and self._timeline.close():
                timeline = self._timeline
                report.cycles = round(timeline.end.time * sample_of(launch).rounds)
                cores = min(launch.blocks, launch.capacity) * len(launch.block_cores)
                report.microseconds = round(self._chip.microseconds(report.cycles, cores), 2)
        finally:  # the replay can be long enough to be interrupted
            for reader in self._readers:
                reader.finished(report, timeline)


def _subblock(core: Core) -> int | None:
    return core.subblock if core.kind == "vector" and core.launch.kind == "mix" else None


def _is_direct(stack: Stack) -> bool:
    library = list(takewhile(lambda code: type(code) is CodeType and is_ours(code.co_filename), stack[::2]))
    return not library or any(code.co_name in _BARE_WRAPPERS for code in library)
