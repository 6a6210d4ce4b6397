"""The flags that `cceinterp run` and the pytest plugin share, for files about the whole run."""

from __future__ import annotations

import os
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager
from typing import TYPE_CHECKING

from cceinterp._cli.output_file import output_file
from cceinterp._cli.terminal import UsageError
from cceinterp._diagnostics.finding import Diagnostic

if TYPE_CHECKING:
    from cceinterp._reports.baseline import Baseline
    from cceinterp._reports.document import Document, Parts

FLAGS = {
    "sarif": "write the findings as SARIF 2.1.0",
    "html": "write one page with the findings, the buffers and the profile",
    "coverage": "write how often each line of the kernels ran, as LCOV",
    "baseline": "accept the findings that this file lists",
    "write-baseline": "accept every finding, and list them in this file",
}


class Documents:
    """Those that `paths` asks for, by flag. Each is imported only then."""

    def __init__(self, paths: Mapping[str, str | None], title: str, root: str) -> None:
        self._named = {flag: path for flag, path in paths.items() if path is not None}
        self._documents: dict[str, Document] = {}
        self._baseline: Baseline | None = None
        if "write-baseline" in self._named:
            self._named.pop("baseline", None)  # so that a command which always names it can write it anew
        self.paths = {flag: os.path.abspath(path) for flag, path in self._named.items()}
        for flag in self.paths.keys() & {"baseline", "write-baseline"}:
            from cceinterp._reports.baseline import Baseline

            try:
                self._baseline = self._documents[flag] = Baseline(self._named[flag], writing=flag != "baseline")
            except ValueError as error:
                raise UsageError(str(error)) from None
        if "sarif" in self.paths:
            from cceinterp._reports.sarif import Sarif

            self._documents["sarif"] = Sarif(root)
        if "html" in self.paths:
            from cceinterp._reports.page.page import Page

            self._documents["html"] = Page(title)
        if "coverage" in self.paths:
            from cceinterp._reports.coverage.lcov import Coverage

            self._documents["coverage"] = Coverage()

    def outputs(self, prefix: str) -> dict[str, str]:
        """The paths to be written, by their flags."""
        return {prefix + flag: path for flag, path in self._named.items() if flag != "baseline"}

    @contextmanager
    def watching(self) -> Iterator[None]:
        with ExitStack() as stack:
            for document in self._documents.values():
                stack.enter_context(document.watching())
            yield

    def add(self, diagnostic: Diagnostic) -> None:
        for document in self._documents.values():
            document.add(diagnostic)

    def take_parts(self) -> dict[str, Parts]:
        """For another process to merge."""
        taken = {}
        for flag, document in self._documents.items():
            taken[flag], document.parts = document.parts, {}
        return taken

    def merge(self, parts: Mapping[str, Parts]) -> None:
        for flag, document in self._documents.items():
            document.merge(parts.get(flag, {}))

    @property
    def failed(self) -> bool:
        """Whether the run fails, though no launch did."""
        return bool(self._baseline and self._baseline.exceeded)

    def write(self, *, whole_run: bool) -> list[str]:
        """Gives lines for the user. A part of a run must not replace a baseline, nor be held against one."""
        for flag, document in self._documents.items():
            if flag != "baseline" and (whole_run or flag != "write-baseline"):
                with output_file(self.paths[flag]) as stream:
                    stream.write(document.text())
        if self._baseline and whole_run:
            return list(self._baseline.summary())
        return ["the baseline was not written, as the run was cut short"] * ("write-baseline" in self.paths)
