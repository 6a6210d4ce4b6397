"""Runs the user's program on a draft of its sources, in a process of its own."""

from __future__ import annotations

import gc
import multiprocessing
import os
import sys
import tempfile
from collections.abc import Callable
from dataclasses import dataclass, field
from importlib.machinery import SourceFileLoader
from multiprocessing.connection import Connection
from pathlib import Path
from types import CodeType

from cceinterp._diagnostics.finding import Diagnostic
from cceinterp._diagnostics.source_files import UNSAVED, plain_text
from cceinterp._diagnostics.sources import register_source
from cceinterp._machine.report import Report
from cceinterp._machine.settings import configured
from cceinterp._machine.state import Launch
from cceinterp._machine.watcher import Watcher
from cceinterp._mending.model.recorder import TraceRecorder
from cceinterp._mending.model.trace import Trace
from cceinterp._mending.model.wait_skipper import WaitSkipper

# It runs the program, hands over the findings that belong to no launch, and says how the program failed, if it did.
Program = Callable[[Callable[[Diagnostic], None]], str]
_OUTPUT_KEPT = 2000  # bytes


@dataclass
class Outcome:
    findings: list[Diagnostic] = field(default_factory=list)
    failure: str = ""  # an exception, or an exit status
    output: str = ""  # the end of what it printed
    launches: int = 0
    cycles: int = 0  # an estimate, of the launches that have one
    traces: list[Trace] = field(default_factory=list)  # if there are findings


class _OutcomeWatcher(Watcher):
    shows_findings = True

    def __init__(self) -> None:
        self.outcome = Outcome()

    def add(self, diagnostic: Diagnostic) -> None:
        if not any(diagnostic is known for known in self.outcome.findings):
            self.outcome.findings.append(diagnostic)

    def launch_finished(self, launch: Launch, report: Report) -> None:
        self.outcome.launches += report.blocks_run != []
        self.outcome.cycles += report.cycles or 0
        for diagnostic in report.diagnostics:
            self.add(diagnostic)


def rerun(program: Program, edited: dict[str, bytes], schedule: str, first: bool, skip_waits: bool = False) -> Outcome:
    """The `first` run of a draft is recorded, and timed if it has edits. With `skip_waits`, it cannot hang."""
    context = multiprocessing.get_context("fork" if sys.platform == "linux" else "spawn")
    receiving, sending = context.Pipe(duplex=False)
    with tempfile.TemporaryDirectory() as folder, receiving:
        log = Path(folder, "output")
        log.touch()
        arguments = sending, log, program, edited, schedule, first, skip_waits
        child = context.Process(target=_child, args=arguments)  # type: ignore[attr-defined]
        with sending:
            child.start()
        try:
            outcome: Outcome = receiving.recv()
        except EOFError:
            child.join()
            outcome = Outcome(failure=f"its process ended abruptly, with status {child.exitcode}")
        finally:
            child.join(timeout=1)
            child.kill()
            child.join()
        with log.open("rb") as stream:
            stream.seek(max(log.stat().st_size - _OUTPUT_KEPT, 0))
            outcome.output = stream.read().decode(errors="replace")
    return outcome


def _child(
    result: Connection,
    log: Path,
    program: Program,
    edited: dict[str, bytes],
    schedule: str,
    first: bool,
    skip_waits: bool,
) -> None:
    gc.freeze()  # or each collection would copy the pages that it shares with its parent
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    sys.stdout = sys.stderr = stream = log.open("a", buffering=1, errors="backslashreplace")
    for descriptor in (1, 2):
        os.dup2(stream.fileno(), descriptor)
    UNSAVED.update(edited)
    _import_unsaved_modules()
    listener, recorder = _OutcomeWatcher(), TraceRecorder()
    watchers = [listener, *[recorder] * first, *[WaitSkipper()] * skip_waits]
    timing = first and bool(edited) and not skip_waits
    with configured(*watchers, whole_process=True, keep_going=True, schedule=schedule, timing=timing):
        listener.outcome.failure = program(listener.add)
    listener.outcome.traces = recorder.traces() if listener.outcome.findings or skip_waits else []
    result.send(listener.outcome)


def _import_unsaved_modules() -> None:
    """No bytecode is read or written for them."""
    saved = SourceFileLoader.get_code

    def get_code(loader: SourceFileLoader, name: str) -> CodeType | None:
        if (source := UNSAVED.get(os.path.realpath(loader.path))) is None:
            return saved(loader, name)
        register_source(loader.path, plain_text(source))
        return compile(source, loader.path, "exec", dont_inherit=True)

    SourceFileLoader.get_code = get_code  # type: ignore[method-assign, assignment]
