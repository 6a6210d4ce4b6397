"""The part of the pytest plugin that writes files about a whole session, merged across xdist's workers."""

from __future__ import annotations

from collections.abc import Generator, Mapping
from typing import Any

import pytest

from cceinterp._cli.documents import Documents
from cceinterp._cli.output_file import check_outputs
from cceinterp._cli.terminal import UsageError
from cceinterp._diagnostics.finding import KernelError
from cceinterp._diagnostics.render import printable

_KEY = "cceinterp"


class SessionDocuments:
    def __init__(self, config: pytest.Config, paths: Mapping[str, str | None]) -> None:
        self._to_controller: dict[str, Any] | None = getattr(config, "workeroutput", None)
        self._lines: list[str] = []
        self._whole = True
        try:
            self._documents = Documents(paths, f"Tests of {config.rootpath.name}", str(config.invocation_params.dir))
            check_outputs(self._documents.outputs("--cce-"), {"--cce-baseline": self._documents.paths.get("baseline")})
        except UsageError as error:
            raise pytest.UsageError(str(error)) from None

    @pytest.hookimpl(wrapper=True)
    def pytest_collection(self) -> Generator[None, object, object]:
        """A test module may build or launch a kernel when it is imported."""
        with self._documents.watching():
            return (yield)

    @pytest.hookimpl(wrapper=True)
    def pytest_runtestloop(self) -> Generator[None, object, object]:
        with self._documents.watching():
            return (yield)

    def pytest_runtest_makereport(self, call: pytest.CallInfo[None]) -> None:
        """A source that does not build has had no launch."""
        if call.excinfo and isinstance(error := call.excinfo.value, KernelError):
            for diagnostic in error.diagnostics:
                self._documents.add(diagnostic)

    @pytest.hookimpl(optionalhook=True)
    def pytest_testnodedown(self, node: Any, error: object) -> None:
        self._whole &= error is None
        self._documents.merge(getattr(node, "workeroutput", {}).get(_KEY, {}))

    def pytest_sessionfinish(self, session: pytest.Session, exitstatus: int) -> None:
        if self._to_controller is not None:
            self._to_controller[_KEY] = self._documents.take_parts()
            return
        ended = exitstatus in (pytest.ExitCode.OK, pytest.ExitCode.TESTS_FAILED)
        cut_short = session.shouldfail or session.shouldstop or session.config.option.collectonly
        try:
            self._lines = self._documents.write(whole_run=self._whole and ended and not cut_short)
        except UsageError as error:
            self._lines, session.exitstatus = [str(error)], pytest.ExitCode.USAGE_ERROR
        if self._documents.failed and session.exitstatus == pytest.ExitCode.OK:
            session.exitstatus = pytest.ExitCode.TESTS_FAILED

    def pytest_terminal_summary(self, terminalreporter: Any) -> None:
        if self._lines:
            terminalreporter.write_sep("-", "cceinterp")
            terminalreporter.write_line(printable("\n".join(self._lines)))
