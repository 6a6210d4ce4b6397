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
from cceinterp._timing.model.prices import Price, Prices, charged_bytes
from cceinterp._timing.model.steps import Call, Line, Listener, Seat, TimedStep, Transfer
from cceinterp._timing.model.timeline import CoreRecord, Timeline

_BATCH = 1024  # instructions between two replays
_BARE_WRAPPERS = ("PipeBarrier", "SetFlag", "WaitFlag")  # of Ascend C: each stands for one instruction


class Follower(Listener):
    """Something that is made from one launch's timeline."""

    def issued(self, instruction: Instruction, step: TimedStep) -> None: ...

    def executed(self, instruction: Instruction, step: TimedStep, price: Price) -> None:
        """In the machine's order, before the TimedStep has a time."""

    def core_finished(self, core: Core) -> None: ...

    def finished(self, report: Report, timeline: Timeline | None) -> None:
        """`timeline` is None where there is no estimate."""


class Output(Watcher):
    """Asks for a Follower of every timed launch, on whichever thread that runs."""

    def follower(self, launch: Launch) -> Follower:
        raise NotImplementedError


class Timekeeper(Watcher):
    def __init__(self, outputs: Sequence[Output]) -> None:
        self._outputs = outputs
        self._followers: list[Follower] = []
        self._timeline: Timeline | None = None
        self._records: dict[Core, CoreRecord] = {}
        self._calls: dict[object, tuple[Call, Stack]] = {}  # the stack keeps its identity valid
        self._executed = 0

    def launch_started(self, launch: Launch) -> None:
        self._chip = chip = chip_of(launch.target.name)
        self._prices = Prices(launch, chip)
        self._followers = [output.follower(launch) for output in self._outputs]
        self._timeline = Timeline(launch, chip, self._followers) if chip else None

    def core_started(self, core: Core) -> None:
        if self._timeline and core is core.peers[0]:
            records = [CoreRecord(peer.block, peer.kind, _subblock(peer)) for peer in core.peers]
            self._records.update(zip(core.peers, records, strict=True))
            self._timeline.add_block(records)

    def issuing(self, instruction: Instruction, frame: FrameType) -> None:
        stack, name = instruction.stack, instruction.plan.name
        key = name, identity(stack), instruction.plan.automatic
        if (known := self._calls.get(key)) is None:
            where = resolve(stack)[0]
            direct = _is_direct(stack) and not instruction.plan.automatic
            known = self._calls[key] = Call(Line(where.file, where.line), name, direct), stack
        instruction.step = step = TimedStep(known[0], instruction.pipe.index, instruction.number)
        for follower in self._followers:
            follower.issued(instruction, step)
        if self._timeline:
            self._records[instruction.core].steps.append(step)

    def executed(self, instruction: Instruction) -> None:
        step: TimedStep = instruction.step
        price = self._prices.of(instruction)
        if instruction.after:
            step.after = [other.step for other in instruction.after]
        if price.through_gm is not None and self._chip:
            access = instruction.accesses[price.through_gm]
            tile = access.memory, access.start, access.region.footprint
            step.transfer = Transfer(tile, charged_bytes(access, price.bytes, self._chip), access.kind != "read")
        for follower in self._followers:
            follower.executed(instruction, step, price)
        step.price = price
        self._executed += 1
        if self._timeline is None:  # the order of execution stands in for time
            core = instruction.core
            seat = Seat(core.slot, core.kind, _subblock(core))
            for follower in self._followers:
                follower.placed(seat, core.block, step, self._executed - 1, self._executed)
            step.after = ()
        elif self._executed % _BATCH == 0:
            self._timeline.advance()

    def core_finished(self, core: Core) -> None:
        for follower in self._followers:
            follower.core_finished(core)
        if self._timeline:
            self._records.pop(core).complete = True

    def launch_finished(self, launch: Launch, report: Report) -> None:
        timeline = None
        try:
            if self._timeline and self._timeline.close():
                timeline = self._timeline
                report.cycles = timeline.end.time
        finally:  # the replay can be long enough to be interrupted
            for follower in self._followers:
                follower.finished(report, timeline)


def _subblock(core: Core) -> int | None:
    return core.subblock if core.kind == "vector" and core.launch.kind == "mix" else None


def _is_direct(stack: Stack) -> bool:
    library = list(takewhile(lambda code: type(code) is CodeType and is_ours(code.co_filename), stack[::2]))
    return not library or any(code.co_name in _BARE_WRAPPERS for code in library)
