"""One page about a run, with no script and nothing to load. page.html has the markup, and escapes all text."""

from __future__ import annotations

from collections import deque
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from types import FrameType
from typing import Any

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from cceinterp import __version__
from cceinterp._diagnostics.finding import Diagnostic, plural
from cceinterp._diagnostics.render import Span, printable, styled_lines
from cceinterp._diagnostics.sources import display_path, source_line
from cceinterp._machine.report import Report, summary, tiling_text
from cceinterp._machine.settings import configured
from cceinterp._machine.state import Instruction, Launch
from cceinterp._machine.watcher import Watcher, expects_findings, subscribe
from cceinterp._reports.document import Document, finding_key
from cceinterp._reports.page.buffers import Writes
from cceinterp._reports.page.races import DrawnInstruction, Picture, picture
from cceinterp._timing.reports.profile import Profiler

_INSTRUCTIONS_KEPT = 50_000
_LAUNCHES_SHOWN = 50
_CONTEXT = 4  # source lines on either side of a site


@cache
def _macros() -> Any:
    environment = Environment(
        loader=FileSystemLoader(Path(__file__).parent),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters["plural"] = plural
    return environment.get_template("page.html").module


class _LaunchRecord(Watcher):
    def __init__(self) -> None:
        self.writes = Writes()
        self.pictures: dict[int, Picture | None] = {}  # by the id of the finding
        self._log: deque[DrawnInstruction] = deque(maxlen=_INSTRUCTIONS_KEPT)

    def issuing(self, instruction: Instruction, frame: FrameType) -> None:
        where = instruction.core.name, instruction.pipe.name
        self._log.append(DrawnInstruction(instruction.number, *where, instruction.plan.name, instruction.stack, []))

    def waited(self, instruction: Instruction) -> None:
        if wait := next((each for each in reversed(self._log) if each.number == instruction.number), None):
            wait.after.extend(release.number for release in instruction.after)

    def committing(self, instruction: Instruction) -> None:
        self.writes.note(instruction)

    def found(self, diagnostic: Diagnostic) -> None:
        if diagnostic.code == "race":
            self.pictures[id(diagnostic)] = picture(diagnostic, self._log)


def _launch_key(report: Report) -> str:
    return f"launch {'with' if report.diagnostics else 'without'} findings: {report.kernel} {report.target}"


class Page(Document):
    """Each part is the markup of a finding or of a kernel. A kernel is shown by its first launch of each outcome."""

    def __init__(self, title: str) -> None:
        super().__init__()
        self._title = title
        self._records: dict[Launch, _LaunchRecord] = {}
        self._profile: list[list[Span]] = []

    @contextmanager
    def watching(self) -> Iterator[None]:
        profiler = Profiler(self._keep_profile, at_once=lambda report: _launch_key(report) not in self.parts)
        with configured(profiler, whole_process=True, timing=True), super().watching():
            yield

    def _keep_profile(self, lines: list[list[Span]]) -> None:
        self._profile = lines

    def launch_started(self, launch: Launch) -> None:
        self._profile = []
        if not expects_findings(launch):
            subscribe(launch, self._records.setdefault(launch, _LaunchRecord()))

    def launch_finished(self, launch: Launch, report: Report) -> None:
        if (record := self._records.pop(launch, None)) is None:
            return
        for diagnostic in report.diagnostics:
            self.add(diagnostic, record.pictures.get(id(diagnostic)))
        if (key := _launch_key(report)) not in self.parts:
            maps = list(record.writes.maps(report.diagnostics))
            self.parts[key] = str(_macros().launch(summary(report), tiling_text(report), maps, self._profile))

    def add(self, diagnostic: Diagnostic, drawn: Picture | None = None) -> None:
        if (key := finding_key(diagnostic)) not in self.parts:
            lines, sources = list(styled_lines(diagnostic)), list(_sources(diagnostic))
            self.parts[key] = str(_macros().finding(diagnostic, lines[1:], drawn, sources))

    def text(self) -> str:
        errors, warnings, launches = (
            [markup for key, markup in sorted(self.parts.items()) if key.startswith(kind)]
            for kind in ("error", "warning", "launch")
        )
        shown, more = launches[:_LAUNCHES_SHOWN], len(launches[_LAUNCHES_SHOWN:])
        page = printable(str(_macros().page(self._title, __version__, errors, warnings, shown, more)))
        return page.encode(errors="replace").decode()  # a file's name need not be Unicode


def _sources(diagnostic: Diagnostic) -> Iterable[tuple[str, list[tuple[int, str, bool]]]]:
    """For each file, the lines around the sites: their numbers, their text, and whether a site is there."""
    for file in dict.fromkeys(site.file for site in diagnostic.sites):
        marked = {site.line for site in diagnostic.sites if site.file == file}
        near = sorted({n for line in marked for n in range(max(line - _CONTEXT, 1), line + _CONTEXT + 1)})
        if lines := [(n, text.expandtabs(4), n in marked) for n in near if (text := source_line(file, n))]:
            yield display_path(file), lines
