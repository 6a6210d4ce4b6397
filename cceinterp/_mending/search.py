"""Looks for a draft that runs clean.

It proves a draft by running the whole program under three schedules: no error, and the program's own checks pass. That
holds for the paths that the program's inputs take, and for no others.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from cceinterp._diagnostics.finding import Diagnostic
from cceinterp._diagnostics.sources import source_line
from cceinterp._mending.draft import Draft
from cceinterp._mending.editable_files import EditableFiles, files_in
from cceinterp._mending.planner import MENDABLE, Proposal, proposals
from cceinterp._mending.rerun import Outcome, Program, rerun

SCHEDULES = ("eager", "lazy", "random:1")
MOST_DRAFTS = 40
_WORTH_MORE_CALLS = 0.99  # a mend with more calls wins only if it takes less than this share of the other's time


class Attempt(NamedTuple):
    draft: Draft
    outcome: Outcome  # under the first schedule that shows a fault, or else under the first
    notes: tuple[str, ...] = ()

    @property
    def errors(self) -> list[Diagnostic]:
        return [finding for finding in self.outcome.findings if finding.severity == "error"]

    @property
    def faults(self) -> list[Diagnostic]:
        """The findings that are about synchronisation, warnings too."""
        return [finding for finding in self.outcome.findings if finding.code in MENDABLE]

    @property
    def hangs(self) -> bool:
        return any(finding.code == "deadlock" for finding in self.outcome.findings)

    @property
    def passes(self) -> bool:
        return not self.errors and not self.outcome.failure

    @property
    def clean(self) -> bool:
        """Bytes that nothing wrote may be the sign of a wait for the wrong thing."""
        return self.passes and not self.faults and all(each.code != "uninitialized" for each in self.outcome.findings)

    @property
    def files(self) -> list[str]:
        return files_in(self.outcome.findings, self.outcome.traces)


class Search:
    def __init__(self, program: Program, reach: EditableFiles, schedule: str = SCHEDULES[0]) -> None:
        self._program, self.reach = program, reach
        self.schedules = [*dict.fromkeys((schedule, *SCHEDULES))]
        self.start = self._attempt(Draft({}, {}))
        self.attempts = [self.start]

    def best(self) -> Attempt | None:
        """A clean draft; failing that, the one that passes with the fewest warnings."""
        passing = (attempt for attempt in self.attempts if attempt.passes)
        found = self.start if self.start.clean else self._from(self.start)
        return found or min(passing, key=lambda each: (len(each.faults), len(each.outcome.findings)), default=None)

    def _attempt(self, draft: Draft, notes: tuple[str, ...] = ()) -> Attempt:
        attempt = Attempt(draft, rerun(self._program, draft.edited, self.schedules[0], first=True), notes)
        for schedule in self.schedules[1:] if attempt.passes else ():
            other = attempt._replace(outcome=rerun(self._program, draft.edited, schedule, first=False))
            if not other.passes or (attempt.clean and not other.clean):
                recorded = attempt._replace(outcome=rerun(self._program, draft.edited, schedule, first=True))
                return other if recorded.clean or (recorded.passes and not other.passes) else recorded
        return attempt

    def _from(self, attempt: Attempt) -> Attempt | None:
        if not attempt.faults:
            return None
        recorded = attempt
        if attempt.hangs:
            recorded = attempt._replace(
                outcome=rerun(self._program, attempt.draft.edited, "eager", True, skip_waits=True)
            )
        files = sorted({*attempt.files, *recorded.files})
        self.reach.add_kernels(attempt.faults)
        attempt.draft.show(files)
        for rivals in proposals(attempt.faults, recorded.outcome.traces, [*filter(self.reach.holds, files)]):
            tried = [*self._try(attempt, rivals)]
            if clean := [each for each in tried if each.clean]:
                fastest = min(clean, key=lambda each: each.outcome.cycles)
                return fastest if fastest.outcome.cycles < _WORTH_MORE_CALLS * clean[0].outcome.cycles else clean[0]
            ahead = [each for each in tried if _is_ahead(each, attempt, files)]
            if ahead and (found := self._from(min(ahead, key=lambda each: len(each.outcome.findings)))):
                return found
            attempt.draft.show(files)
            if len(self.attempts) >= MOST_DRAFTS:
                break
        return None

    def _try(self, attempt: Attempt, rivals: Sequence[Proposal]) -> Iterator[Attempt]:
        proved = False
        for edits, note, may_be_faster, *_ in rivals:
            needless = len(self.attempts) >= MOST_DRAFTS or (proved and not may_be_faster)
            if needless or not all(self.reach.holds(edit.file) for edit in edits):
                continue
            try:
                draft = attempt.draft.with_edits(edits)
            except ValueError:
                continue
            if all(draft.edited != earlier.draft.edited for earlier in self.attempts):
                self.attempts.append(self._attempt(draft, (*attempt.notes, *[note] * bool(note))))
                proved |= self.attempts[-1].clean
                yield self.attempts[-1]


def _is_ahead(new: Attempt, old: Attempt, files: Sequence[str]) -> bool:
    """Whether it gets to a further launch, or is rid of a fault and does not hang."""
    gone = _signatures(old, files) - _signatures(new, files)
    return new.outcome.launches > old.outcome.launches or (bool(gone) and not new.hangs)


def _signatures(attempt: Attempt, files: Sequence[str]) -> set[object]:
    """Its faults, in a form that stays when lines move."""
    attempt.draft.show(files)
    return {
        (fault.code, *(source_line(w.file, w.line).strip() for site in fault.sites[:2] for w in site.stack))
        for fault in attempt.faults
    }
