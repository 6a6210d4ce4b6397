"""The text of `cceinterp run --profile`."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterator
from threading import Lock

from cceinterp._diagnostics.finding import listing, plural
from cceinterp._diagnostics.render import Span
from cceinterp._diagnostics.sources import source_line
from cceinterp._machine.report import Report
from cceinterp._machine.state import Core, Instruction, Launch
from cceinterp._spec.pipes import PIPES, S
from cceinterp._timing.advice.bank_conflicts import BankAdviser
from cceinterp._timing.advice.idle_sync import IdleSync, Verdicts, idle_in_all
from cceinterp._timing.model.costs import Chip, chip_of
from cceinterp._timing.model.prices import Price
from cceinterp._timing.model.recorder import Follower, Output
from cceinterp._timing.model.steps import Call, Line, TimedStep
from cceinterp._timing.model.timeline import Timeline
from cceinterp._timing.model.usage import Usage

Text = Iterator[list[Span]]
BLOCK_SHADES, PLAIN_SHADES = "·▁▂▃▄▅▆▇█", ".:-=+*#"  # from idle to busy
_COLUMNS = 56
_PATH_LINES, _CONFLICT_LINES, _ADDRESS_SETS = 6, 5, 4
_SOURCE_WIDTH = 70


class Profiler(Output):
    """Shows a profile after each launch, and from `close` the advice that holds for all of them."""

    def __init__(self, show: Callable[[list[list[Span]]], None], shades: str = BLOCK_SHADES) -> None:
        self._show, self.shades, self._lock = show, shades, Lock()
        self._verdicts: list[Verdicts] = []

    def follower(self, launch: Launch) -> Follower:
        return _LaunchProfile(self, launch)

    def add(self, text: list[list[Span]], verdicts: Verdicts) -> None:
        with self._lock:
            if verdicts not in self._verdicts:
                self._verdicts.append(verdicts)
            if text:
                self._show(text)

    def close(self) -> None:
        with self._lock:
            if groups := idle_in_all(self._verdicts):
                self._show([[], *_idle_advice(groups)])


class _LaunchProfile(Usage):
    def __init__(self, profiler: Profiler, launch: Launch) -> None:
        super().__init__()
        self._profiler, self._launch, self._sync = profiler, launch, IdleSync(launch)

    def issued(self, instruction: Instruction, step: TimedStep) -> None:
        self._sync.issued(instruction, step)

    def executed(self, instruction: Instruction, step: TimedStep, price: Price) -> None:
        super().executed(instruction, step, price)
        self._sync.executed(instruction, step, price)

    def core_finished(self, core: Core) -> None:
        super().core_finished(core)
        self._sync.core_finished(core)

    def finished(self, report: Report, timeline: Timeline | None) -> None:
        self.close()
        stopped = not self._sync.whole and any(found.severity == "error" for found in report.diagnostics)
        self._profiler.add([] if stopped else [*self._text(report, timeline), []], self._sync.verdicts(report))

    def _text(self, report: Report, timeline: Timeline | None) -> Text:
        chip = chip_of(report.target)
        title = (f"Profile of {report.kernel}[{report.blocks}] on {report.target}", "bold")
        if chip and timeline:
            cycles = timeline.end.time
            estimate = f"{plural(cycles, 'cycle')}, or {cycles / chip.megahertz:,.2f} us at {chip.megahertz} MHz"
            yield [title, (f": an estimated {estimate}", "")]
        else:
            yield [title, (": counts and bytes only" + ("" if chip else ", as no timings are known for it"), "")]
        if not self._sync.whole:
            yield _plain("  The launch was cut short, so this covers only the instructions that ran.")
        if timeline and timeline.end.time:
            yield from self._picture(timeline)
            yield from _critical_path(timeline)
        yield from self._counts()
        if chip:
            yield from self._conflicts(chip)

    def _picture(self, timeline: Timeline) -> Text:
        end, shades = timeline.end.time, self._profiler.shades
        for seat in sorted({seat for seat, _ in self.activity if seat.slot == timeline.last_slot}):
            alike = {other for other, _ in self.activity if other.kind == seat.kind}
            mean = f"  mean of {len(alike)} cores" if len(alike) > 1 else ""
            yield []
            yield [(f"{seat}, from start to end".capitalize().ljust(_COLUMNS + 8) + f" busy{mean}", "bold")]
            for pipe in sorted({pipe for other, pipe in self.activity if other in alike}):
                activity = self.activity[seat, pipe]
                bar = "".join(_shade(share, shades) for share in activity.shares(end, _COLUMNS))
                total = sum(self.activity[other, pipe].total for other in alike)
                shares = f" {activity.total / end:4.0%}" + (f"  {total / end / len(alike):4.0%}" if mean else "")
                yield [(f"  {PIPES[pipe]:<6}", ""), (bar, "cyan"), (shares, "")]

    def _counts(self) -> Text:
        yield []
        counts = ", ".join(f"{count:,} on {PIPES[pipe]}" for pipe, count in sorted(self.instructions.items()))
        yield [("Instructions", "bold"), (f": {counts or 'none'}", "")]
        if self.bytes:
            yield [("Bytes moved", "bold")]
            yield from (_plain(f"  {path:<16}{size:>16,}") for path, size in self.bytes.most_common())
        if self.peaks:
            yield [("Peak use of buffers", "bold")]
        for buffer in self._launch.target.buffers.values():
            if buffer in self.peaks:
                used, top = self.peaks[buffer]
                share = f"of {buffer.bytes:,} bytes ({used / buffer.bytes:.0%}), below {top:#x}"
                yield _plain(f"  {buffer.label:<16}{used:>16,} {share}")

    def _conflicts(self, chip: Chip) -> Text:
        ub = self._launch.target.buffers["ubuf"]
        adviser = BankAdviser(chip.banks, ub.bytes, self.taken.get(ub, []))
        for call, lost in self.lost.most_common(_CONFLICT_LINES):
            prices = sorted(self.conflicts[call], key=lambda price: -price.cycles)  # a tail goes where its tile does
            cures = list(dict.fromkeys(filter(None, map(adviser.advice, prices[:_ADDRESS_SETS]))))
            yield []
            cost = f": bank conflicts cost {call.name} an estimated {plural(lost, 'cycle')} over all cores"
            yield [("advice", "bold yellow") if cures else ("note", "bold"), (cost, "")]
            yield _plain(f"  {call.line}  {_source(call.line)}")
            yield from (_plain(f"  {cure}") for cure in cures)
            if cures and len(self.conflicts[call]) > _ADDRESS_SETS:
                yield _plain("  this line has conflicts at further addresses")


def _plain(text: str) -> list[Span]:
    return [(text, "")]


def _shade(share: float, shades: str) -> str:
    """Any work at all shows."""
    return shades[0 if share < 1e-9 else max(1, min(len(shades) - 1, round(share * (len(shades) - 1))))]


def _source(line: Line) -> str:
    text = source_line(*line).strip()
    return text if len(text) <= _SOURCE_WIDTH else text[: _SOURCE_WIDTH - 3] + "..."


def _critical_path(timeline: Timeline) -> Text:
    end = timeline.end.time
    by_pipe: Counter[int] = Counter()
    by_line: Counter[tuple[Line, int]] = Counter()
    for (call, pipe), cycles in timeline.end.causes().items():
        by_pipe[pipe] += cycles
        by_line[call.line, pipe] += cycles
    pipe, cycles = by_pipe.most_common(1)[0]
    yield []
    name = "S (the scalar unit)" if pipe == S else PIPES[pipe]
    yield [(f"Bottleneck: {name}", "bold"), (f", with {cycles / end:.0%} of the critical path", "")]
    if (saturated := timeline.traffic.saturated / end) >= 0.1:
        rate = f"{timeline.traffic.shared_rate:g} bytes a cycle"
        yield _plain(f"  GM is at the limit that all cores share ({rate}) for {saturated:.0%} of the time")
    yield [("Critical path", "bold")]
    top = [(line, pipe, cycles) for (line, pipe), cycles in by_line.most_common(_PATH_LINES) if cycles >= end / 200]
    width = max((len(str(line)) for line, _, _ in top), default=0)
    for line, pipe, cycles in top:
        yield _plain(f"  {cycles / end:4.0%}  {PIPES[pipe]:<5} {line!s:<{width}}  {_source(line)}")
    if (rest := 1 - sum(cycles for _, _, cycles in top) / end) >= 0.005:
        yield _plain(f"  {rest:4.0%}  other lines")


def _idle_advice(groups: list[list[Call]]) -> Text:
    for group in groups:
        names = listing(dict.fromkeys(call.name for call in group))
        what = f"this {names} orders" if len(group) == 1 else f"these {names} calls order"
        yield [
            ("advice", "bold yellow"),
            (f": {what} nothing that is not ordered anyway, in any launch of this run", ""),
        ]
        for line in dict.fromkeys(call.line for call in group):
            yield _plain(f"  {line}  {_source(line)}")
    if len(groups) > 1:
        yield _plain("Each of these can go while the others stay: remove one at a time, and profile again.")
