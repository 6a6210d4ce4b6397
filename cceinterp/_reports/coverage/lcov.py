"""The lines of Python and C++ kernels, with how often each has run, as LCOV."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any

from cceinterp._cxx.run.line_counts import counting_lines
from cceinterp._machine.report import Report
from cceinterp._machine.state import Launch
from cceinterp._reports.coverage.python_lines import PythonLines
from cceinterp._reports.document import Document


class Coverage(Document):
    """Each part is a file, with the count of each line."""

    def __init__(self) -> None:
        super().__init__()
        self._tracers: dict[Launch, PythonLines] = {}

    @contextmanager
    def watching(self) -> Iterator[None]:
        with super().watching(), counting_lines(self.merge):
            yield

    def launch_started(self, launch: Launch) -> None:
        self._tracers[launch] = PythonLines()

    def launch_finished(self, launch: Launch, report: Report) -> None:
        if tracer := self._tracers.pop(launch, None):
            self.merge(tracer.finish())

    def merge(self, parts: Mapping[str, Mapping[Any, int]]) -> None:
        for file, lines in parts.items():
            counts = self.parts.setdefault(file, {})
            for line, count in lines.items():
                counts[str(line)] = counts.get(str(line), 0) + count

    def text(self) -> str:
        rows = []
        for file, counts in sorted(self.parts.items()):
            rows += [f"SF:{' '.join(file.splitlines())}", *(f"DA:{n},{counts[n]}" for n in sorted(counts, key=int))]
            rows += [f"LF:{len(counts)}", f"LH:{sum(map(bool, counts.values()))}", "end_of_record"]
        return "".join(f"{row}\n" for row in rows)
