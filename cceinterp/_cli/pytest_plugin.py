"""The pytest plugin: options for every launch in a session, and findings shown as the command line shows them."""

from __future__ import annotations

from collections.abc import Generator
from typing import Any

import pytest

from cceinterp._cli.documents import FLAGS
from cceinterp._diagnostics.finding import KernelError
from cceinterp._diagnostics.sources import display_path, is_ours
from cceinterp._machine.options import Options, changed
from cceinterp._machine.settings import configured


def pytest_addoption(parser: pytest.Parser) -> None:
    group = parser.getgroup("cceinterp")
    group.addoption("--cce-debug", action="store_true", help="enter the kernel debugger at each launch")
    group.addoption("--cce-strict", action="store_true", help="make the warnings of kernels errors")
    group.addoption("--cce-ignore", action="append", default=[], metavar="CODE", help="silence a finding")
    group.addoption("--cce-schedule", default="eager", metavar="ORDER", help="eager, lazy or random:SEED")
    group.addoption("--cce-record", action="store_true", help="keep the history that ci.why and assert_close tell")
    for flag, text in FLAGS.items():
        group.addoption(f"--cce-{flag}", metavar="PATH", help=text)


def _chosen(config: pytest.Config) -> dict[str, Any]:
    option = config.option
    ignore = [code for codes in option.cce_ignore for code in codes.split(",")]
    return {"ignore": ignore} | {
        name: getattr(option, f"cce_{name}") for name in ("debug", "strict", "schedule", "record")
    }


def pytest_configure(config: pytest.Config) -> None:
    try:
        changed(Options(), _chosen(config))
    except ValueError as error:
        raise pytest.UsageError(str(error)) from None
    if config.option.cce_debug and getattr(config.option, "numprocesses", None):
        raise pytest.UsageError("--cce-debug needs the terminal, which xdist's workers lack: add -n 0")
    paths = {flag: config.getoption(f"--cce-{flag}") for flag in FLAGS}
    if any(path is not None for path in paths.values()):
        from cceinterp._cli.pytest_documents import SessionDocuments

        config.pluginmanager.register(SessionDocuments(config, paths))


@pytest.hookimpl(wrapper=True)
def pytest_runtest_protocol(item: pytest.Item) -> Generator[None, object, object]:
    with configured(whole_process=True, **_chosen(item.config)):
        return (yield)


@pytest.hookimpl(wrapper=True, trylast=True)
def pytest_runtest_call(item: pytest.Item) -> Generator[None, None, None]:
    """Gives the debugger's prompt the real terminal."""
    capture = item.config.pluginmanager.getplugin("capturemanager")
    if not item.config.option.cce_debug or capture is None:
        return (yield)
    capture.suspend_global_capture(in_=True)
    from cceinterp._debugger.engine.errors import Quit

    try:
        return (yield)
    except Quit:
        pytest.exit("quit the debugger")
    finally:
        capture.resume_global_capture()


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(call: pytest.CallInfo[None]) -> Generator[None, pytest.TestReport, pytest.TestReport]:
    """Replaces the traceback of a KernelError with its findings, as plain text, which xdist can carry."""
    report = yield
    if report.failed and call.excinfo and isinstance(error := call.excinfo.value, KernelError):
        launches = [entry for entry in call.excinfo.traceback if not is_ours(str(entry.path))]
        where = f"\n\nlaunched at {display_path(str(launches[-1].path))}:{launches[-1].lineno + 1}" if launches else ""
        ordered = sorted(error.diagnostics, key=lambda diagnostic: diagnostic.severity)
        report.longrepr = "\n\n".join(map(str, ordered)) + where
    return report
