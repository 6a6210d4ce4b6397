"""Gives the findings of `cceinterp run` the edits of `cceinterp fix`, which a single finding cannot tell."""

from __future__ import annotations

import os
from collections.abc import Sequence
from typing import TYPE_CHECKING

from cceinterp._diagnostics.edits import as_fixes
from cceinterp._diagnostics.finding import Diagnostic
from cceinterp._diagnostics.sources import display_path
from cceinterp._machine.report import Report
from cceinterp._machine.state import Launch
from cceinterp._machine.watcher import Watcher, expects_findings

if TYPE_CHECKING:
    from cceinterp._mending.planner import Proposal

_MOST_LAUNCHES = 3  # that are repeated in one run


class Hints(Watcher):
    turn = -1  # before any finding is shown or written

    def __init__(self, sources: Sequence[str], toolkit: str | None) -> None:
        self._sources, self._toolkit = [*map(os.path.abspath, sources)], toolkit
        self._mends: dict[object, Proposal | None] = {}  # by the places of a launch's findings

    def launch_finished(self, launch: Launch, report: Report) -> None:
        if not any(finding.severity == "error" for finding in report.diagnostics) or expects_findings(launch):
            return
        from cceinterp._mending.editable_files import EditableFiles
        from cceinterp._mending.planner import MENDABLE
        from cceinterp._mending.relaunch import likely_mend

        faults = [finding for finding in report.diagnostics if finding.code in MENDABLE]
        key = tuple((fault.code, *((site.file, site.line) for site in fault.sites)) for fault in faults)
        if faults and key not in self._mends and len(self._mends) < _MOST_LAUNCHES:
            self._mends[key] = likely_mend(launch, EditableFiles(self._sources, self._toolkit))
        if mend := self._mends.get(key):
            faults.sort(key=lambda fault: fault.severity != "error")
            if mended := [fault for fault in faults if fault.code != "queue"] if mend.weighed else faults[:1]:
                _show(mend, *mended)


def _show(mend: Proposal, first: Diagnostic, *others: Diagnostic) -> None:
    if mend.edits != first.edits:
        first.hint = f"{_reason(first)}make {_naming(mend, first.sites[0].file)}, or run `cceinterp fix`"
        first.edits, first.fixes = mend.edits, as_fixes(mend.edits)
        first.notes += [mend.note] * bool(mend.note)
    for other in others:
        other.hint = f"the edits for the `{first.code}` finding at line {first.sites[0].line} mend this too"
        other.edits, other.fixes = [], []


def _reason(finding: Diagnostic) -> str:
    """The part of its own hint that still holds when its edits are replaced."""
    if not finding.edits:
        return f"{finding.hint.partition('; `cceinterp fix`')[0]}. Here, "
    queues, separator, _ = finding.hint.partition(", or insert ")
    return f"{queues}; or " * bool(separator)


def _naming(mend: Proposal, file: str) -> str:
    """Several edits are each shown with their place."""
    edit, *more = mend.edits
    if more:
        return "these edits" + ", which cover the whole launch" * mend.weighed
    elsewhere = f" of {display_path(edit.file)}" * (edit.file != file)
    return f"this edit {'before' if edit.inserts_lines else 'at'} line {edit.line}{elsewhere}"
