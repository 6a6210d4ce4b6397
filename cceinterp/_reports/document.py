"""What the files about a run have in common."""

from __future__ import annotations

from contextlib import AbstractContextManager
from typing import Any

from cceinterp._diagnostics.finding import Diagnostic
from cceinterp._machine.report import Report
from cceinterp._machine.settings import configured
from cceinterp._machine.state import Launch
from cceinterp._machine.watcher import Watcher, expects_findings

Parts = dict[str, Any]  # plain JSON values, so that they can come from another process


class Document(Watcher):
    """Gathers parts while a program runs, and then gives its text. A part that comes again is kept once."""

    def __init__(self) -> None:
        self.parts: Parts = {}

    def watching(self) -> AbstractContextManager[None]:
        """It hears of the launches inside."""
        return configured(self, whole_process=True)

    def launch_finished(self, launch: Launch, report: Report) -> None:
        if not expects_findings(launch):
            for diagnostic in report.diagnostics:
                self.add(diagnostic)

    def add(self, diagnostic: Diagnostic) -> None:
        """A finding, which may be from outside any launch."""

    def merge(self, parts: Parts) -> None:
        """Takes in what another process has gathered."""
        self.parts = parts | self.parts

    def text(self) -> str:
        raise NotImplementedError


def finding_key(diagnostic: Diagnostic) -> str:
    """The same for a finding in any launch. It sorts errors first, and then by place."""
    places = [f"{site.file}:{site.line:09}" for site in diagnostic.sites]
    return f"{diagnostic.severity} {sorted(set(places)) or diagnostic.message} {diagnostic.code}"
