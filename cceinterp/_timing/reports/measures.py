"""Follows a launch, and makes its profile."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterator

from cceinterp._machine.report import Report
from cceinterp._machine.state import Core, Instruction, Launch
from cceinterp._spec.pipes import PIPES
from cceinterp._timing.model.costs import chip_of
from cceinterp._timing.model.prices import WORK, Price
from cceinterp._timing.model.steps import Call, Line, PhysicalCore, TimedStep
from cceinterp._timing.model.timeline import Timeline
from cceinterp._timing.model.usage import Usage
from cceinterp._timing.reports.data import (
    BufferUse,
    CoreUse,
    LaunchProfile,
    LineTime,
    LineWait,
    LoadBalance,
    PipeUse,
    SourceLine,
)
from cceinterp._timing.reports.throughput import WorkDone

COLUMNS = 56
_LONGEST_HANDOVER = 48  # the flags and issues between two pieces of work; behind more, the scalar unit is the cause
Station = tuple[Line, int]  # a line on a pipe


class Measures(Usage):
    def __init__(self, launch: Launch) -> None:
        super().__init__()
        self._launch, self._done = launch, WorkDone()
        self._finished = 0  # how many cores have finished
        self._working: set[tuple[Call, int]] = set()  # as the timeline blames them
        self._until: dict[tuple[PhysicalCore, int], int] = {}  # the end of each pipe's work so far
        self._busy: Counter[Station] = Counter()
        self._physical_cores: defaultdict[Station, set[PhysicalCore]] = defaultdict(set)
        self._waits: defaultdict[Station, Counter[Station]] = defaultdict(Counter)

    @property
    def complete(self) -> bool:
        return self._finished == len(self._launch.chosen) * len(self._launch.block_cores)

    def executed(self, instruction: Instruction, step: TimedStep, price: Price) -> None:
        super().executed(instruction, step, price)
        self._done.executed(instruction, price)
        self._busy.setdefault((step.call.line, step.pipe), 0)  # so that every line that ran is listed
        if price.role == WORK and instruction.accesses:
            self._working.add((step.call, step.pipe))

    def core_finished(self, core: Core) -> None:
        super().core_finished(core)
        self._finished += 1

    def placed(self, physical: PhysicalCore, block: int, step: TimedStep, start: int, end: int) -> None:
        super().placed(physical, block, step, start, end)
        if (step.call, step.pipe) not in self._working:
            return
        station, until = (step.call.line, step.pipe), self._until.get((physical, step.pipe), 0)
        self._until[physical, step.pipe] = max(until, end)
        self._busy[station] += max(end - max(start, until), 0)
        self._physical_cores[station].add(physical)
        if start > until and (cause := self._cause(step, start)) and cause[1] != step.pipe:
            self._waits[station][cause] += start - until

    def _cause(self, step: TimedStep, start: int) -> Station | None:
        """The work whose end let this one start."""
        instant = step.done
        for _ in range(_LONGEST_HANDOVER):
            if instant is None or instant.before is None:
                break
            if instant.time <= start and instant.blame in self._working:
                return instant.blame[0].line, instant.blame[1]
            instant = instant.before
        return None

    def profile(self, report: Report, timeline: Timeline | None) -> LaunchProfile:
        self.close()
        launch, chip = self._launch, chip_of(report.target)
        counts = {PIPES[pipe]: count for pipe, count in sorted(self.instructions.items())}
        peaks = ((buffer, self.peaks[buffer]) for buffer in launch.target.buffers.values() if buffer in self.peaks)
        buffers = [BufferUse(buffer.label, used, buffer.bytes, top) for buffer, (used, top) in peaks]
        ran, moved = len(launch.chosen), dict(self.bytes.most_common())
        made = LaunchProfile(report.kernel, report.target, report.blocks, ran, self.complete, counts, moved, buffers)
        made.megahertz = chip.megahertz if chip else None
        made.cycles = report.cycles if timeline else None
        if chip and timeline and report.cycles:
            stretch = report.cycles / timeline.end.time  # where some blocks stand for all
            scale = launch.blocks / ran if launch.options.blocks is None else 1
            made.cores, made.lines = list(self._cores(timeline)), self._lines(timeline, stretch)
            made.throughput = list(self._done.throughput(launch, chip, report.cycles, scale))
            made.gm_saturated = round(timeline.traffic.saturated / timeline.end.time, 3)
            made.balance = self._balance() if ran == launch.blocks else None
        return made

    def _cores(self, timeline: Timeline) -> Iterator[CoreUse]:
        end = timeline.end.time
        for physical in sorted({physical for physical, _ in self.activity if physical.slot == timeline.last_slot}):
            alike = {other for other, _ in self.activity if other.kind == physical.kind}
            pipes = []
            for pipe in sorted({pipe for other, pipe in self.activity if other in alike}):
                activity = self.activity[physical, pipe]
                mean = sum(self.activity[other, pipe].total for other in alike) / len(alike)
                over_time = [float(f"{share:.3g}") for share in activity.shares(end, COLUMNS)]
                pipes.append(PipeUse(PIPES[pipe], round(activity.total / end, 4), round(mean / end, 4), over_time))
            yield CoreUse(str(physical), len(alike), pipes)

    def _balance(self) -> LoadBalance | None:
        ends: Counter[int] = Counter()
        for (physical, _), until in self._until.items():
            ends[physical.slot] = max(ends[physical.slot], until)
        if not (times := list(ends.values())):
            return None
        return LoadBalance(len(times), self._launch.capacity, min(times), round(sum(times) / len(times)), max(times))

    def _lines(self, timeline: Timeline, stretch: float) -> list[LineTime]:
        critical: Counter[Station] = Counter()
        for (call, pipe), cycles in timeline.end.causes().items():
            critical[call.line, pipe] += cycles
        lines = []
        for station in sorted({*critical, *self._busy}, key=lambda station: (-critical[station], station)):
            each, wait = stretch / max(len(self._physical_cores[station]), 1), None
            for (line, pipe), cycles in self._waits[station].most_common(1):
                wait = LineWait(SourceLine.of(line), PIPES[pipe], round(cycles * each))
            times = round(critical[station] * stretch), round(self._busy[station] * each)
            lines.append(LineTime(SourceLine.of(station[0]), PIPES[station[1]], *times, wait))
        return lines
