"""The watcher behind `cceinterp run --profile`."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from dataclasses import asdict
from threading import Lock
from typing import Any

from cceinterp._diagnostics.render import Span
from cceinterp._machine.report import Report
from cceinterp._machine.state import Core, Instruction, Launch
from cceinterp._timing.advice.adviser import Adviser, LaunchAdvice, safe_in_all
from cceinterp._timing.advice.suggestion import Suggestion
from cceinterp._timing.model.costs import chip_of
from cceinterp._timing.model.prices import Price
from cceinterp._timing.model.recorder import Output, TimelineReader
from cceinterp._timing.model.steps import TimedStep
from cceinterp._timing.model.timeline import Timeline
from cceinterp._timing.reports.data import VERSION, Advice, AdviceLine, LaunchProfile, SourceLine
from cceinterp._timing.reports.measures import Measures
from cceinterp._timing.reports.text import BLOCK_SHADES, advice_text, profile_text


class Profiler(Output):
    """Shows a profile after each launch. From `close` it shows advice for the longest launch of each kernel.

    That waits until then because another launch may need a barrier that this one does not. With `at_once`, nothing is
    kept: the launches that it chooses get advice with their profile, which holds for each alone.
    """

    def __init__(
        self,
        show: Callable[[list[list[Span]]], None],
        shades: str = BLOCK_SHADES,
        at_once: Callable[[Report], bool] | None = None,
    ) -> None:
        self.profiles: list[LaunchProfile] = []
        self._show, self._shades, self._at_once, self._lock = show, shades, at_once, Lock()
        self._all_advice: list[LaunchAdvice] = []
        self._longest: dict[str, tuple[LaunchProfile, LaunchAdvice]] = {}  # by kernel

    def reader(self, launch: Launch) -> TimelineReader:
        return _ProfiledLaunch(self, launch)

    def add(
        self, report: Report, profile: LaunchProfile | None, advice: LaunchAdvice | None, suggest: Callable[[], None]
    ) -> None:
        with self._lock:
            if advice and not self._at_once:
                self._all_advice.append(advice)
            if profile is None:
                return
            text = [*profile_text(profile, self._shades), []]
            longest = self._longest.get(profile.kernel)
            longer = not longest or (profile.cycles or 0) > (longest[0].cycles or 0)
            if advice and profile.complete and profile.cycles and (self._at_once(report) if self._at_once else longer):
                suggest()
                if self._at_once:
                    profile.advice = _priced(safe_in_all(advice, [advice]), profile.cycles)
                else:
                    self._longest[profile.kernel] = profile, advice
            self.profiles += [] if self._at_once else [profile]
            self._show([*text, *advice_text(profile)])

    def close(self) -> None:
        with self._lock:
            while self._longest:
                profile, advice = self._longest.pop(next(iter(self._longest)))
                profile.advice = _priced(safe_in_all(advice, self._all_advice), profile.cycles or 0)
                if profile.advice:
                    self._show(list(advice_text(profile)))

    def as_json(self) -> dict[str, Any]:
        return {"version": VERSION, "launches": [asdict(profile) for profile in self.profiles]}


def _priced(suggestions: Iterable[Suggestion], cycles: int) -> list[Advice]:
    found = []
    for kind, title, lines, share in suggestions:
        saves = None if share is None else max(round(share * cycles), 0)
        found.append(Advice(kind, title, saves, [AdviceLine(SourceLine.of(line), steps) for line, steps in lines]))
    return sorted(found, key=lambda advice: 1 if advice.saves is None else -advice.saves)


class _ProfiledLaunch(Measures):
    def __init__(self, profiler: Profiler, launch: Launch) -> None:
        super().__init__(launch)
        chip = chip_of(launch.target.name)
        self._profiler, self._adviser = profiler, Adviser(launch, chip) if chip else None

    def issued(self, instruction: Instruction, step: TimedStep) -> None:
        if self._adviser:
            self._adviser.issued(instruction, step)

    def executed(self, instruction: Instruction, step: TimedStep, price: Price) -> None:
        super().executed(instruction, step, price)
        if self._adviser:
            self._adviser.executed(instruction, step, price)

    def core_finished(self, core: Core) -> None:
        super().core_finished(core)
        if self._adviser:
            self._adviser.core_finished(core)

    def finished(self, report: Report, timeline: Timeline | None) -> None:
        adviser, self._adviser = self._adviser, None  # its recording holds the host's arrays
        advice = adviser.needs(report) if adviser else None
        stopped = not self.complete and any(found.severity == "error" for found in report.diagnostics)

        def suggest() -> None:
            assert adviser and advice
            adviser.suggest(advice, self)

        self._profiler.add(report, None if stopped else self.profile(report, timeline), advice, suggest)
