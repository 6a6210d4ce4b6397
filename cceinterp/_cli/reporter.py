"""Shows the launches and findings of `cceinterp run`, and keeps them for its exit status and its files."""

from __future__ import annotations

import os
import pickle
import sys
from dataclasses import asdict
from pathlib import Path

from cceinterp._cli.documents import Documents
from cceinterp._cli.terminal import flush_output
from cceinterp._diagnostics.finding import Diagnostic
from cceinterp._diagnostics.render import printable, styled_lines
from cceinterp._diagnostics.styled import write_styled
from cceinterp._diagnostics.whole_file import whole_file
from cceinterp._machine.report import Report, summary, tiling_text
from cceinterp._machine.state import Launch
from cceinterp._machine.watcher import Watcher, expects_findings


class Reporter(Watcher):
    """In a worker of `multiprocessing`, it leaves each launch in the folder `mailbox`, for the process `owner`."""

    shows_findings = True
    turn = 1000  # called after the watchers that write documents, since it passes on what they made

    def __init__(self, documents: Documents, mailbox: str, owner: int) -> None:
        self.reports: list[Report] = []
        self.diagnostics: list[Diagnostic] = []
        self._documents, self._mailbox, self._owner = documents, mailbox, owner
        self._shown: set[int] = set()
        self._process = os.getpid()

    def show(self, diagnostics: list[Diagnostic]) -> None:
        flush_output()
        for diagnostic in diagnostics:
            if id(diagnostic) not in self._shown:
                self._shown.add(id(diagnostic))
                self.diagnostics.append(diagnostic)
                write_styled([*styled_lines(diagnostic), []], sys.stderr)

    def found_outside_a_launch(self, *diagnostics: Diagnostic) -> None:
        self.show(list(diagnostics))
        for diagnostic in diagnostics:
            self._documents.add(diagnostic)

    def launch_started(self, launch: Launch) -> None:
        if self._process != os.getpid():  # a fork has copied what the owner has already
            self._process = os.getpid()
            self._documents.take_parts()

    def launch_finished(self, launch: Launch, report: Report) -> None:
        if self._process != self._owner and expects_findings(launch):
            return
        self.reports.append(report)
        self.show(report.diagnostics)
        if launch.completed or report.diagnostics:  # otherwise an exception ended it, whose traceback follows
            print(*map(printable, (summary(report) + tiling_text(report)).split("\n")), sep="\n", file=sys.stderr)
        if self._process != self._owner and os.path.isdir(self._mailbox):
            with whole_file(f"{self._mailbox}/{self._process}-{len(self.reports):09}.launch", "wb") as file:
                pickle.dump((report, self._documents.take_parts()), file)

    def collect_from_workers(self) -> None:
        """They have shown their findings themselves."""
        for path in sorted(Path(self._mailbox).glob("*.launch")):
            report, parts = pickle.loads(path.read_bytes())
            path.unlink()
            self.reports.append(report)
            self.diagnostics += report.diagnostics
            self._documents.merge(parts)

    def as_json(self) -> dict[str, object]:
        return {
            "launches": [asdict(report) for report in self.reports],
            "diagnostics": [asdict(diagnostic) for diagnostic in self.diagnostics],
        }
