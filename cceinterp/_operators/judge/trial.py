"""Judges one operator, in the process that it has to itself."""

from __future__ import annotations

import signal
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from cceinterp._diagnostics.finding import Diagnostic, KernelError
from cceinterp._diagnostics.sources import display_path
from cceinterp._machine.report import Report
from cceinterp._machine.settings import configured
from cceinterp._machine.state import Launch
from cceinterp._machine.watcher import Watcher
from cceinterp._operators.judge.binding import ADVICE, binding_for
from cceinterp._operators.judge.comparison import difference
from cceinterp._operators.judge.reference import Reference, UsersCodeError, seeded
from cceinterp._operators.judge.verdict import Judgement, Verdict, decide
from cceinterp._operators.operator import operator

_UNLIMITED = 1 << 60  # the time is limited instead


@dataclass(frozen=True)
class Terms:
    """What holds for every operator. `memory` is in GiB, and `build` has the options of `ci.operator`."""

    atol: float = 1e-2
    rtol: float = 1e-2
    seed: int = 0
    timeout: float = 120
    memory: float = 4
    build: dict[str, Any] = field(default_factory=dict)


class _OutOfTime(BaseException):
    """Not an Exception, so that a binding's own handlers let it pass."""


class _Clerk(Watcher):
    """Keeps the findings of every launch, and how far one got that did not end."""

    shows_findings = expects_findings = True

    def __init__(self) -> None:
        self.diagnostics: list[Diagnostic] = []
        self.launched, self.unfinished = False, ""

    def launch_finished(self, launch: Launch, report: Report) -> None:
        self.diagnostics += report.diagnostics
        self.launched = True
        if not launch.completed:
            self.unfinished = f", after {launch.issued:,} instructions"
            if last := max(filter(None, (core.last for core in launch.resident)), key=_number, default=None):
                site = last.site()
                self.unfinished += f", the last at {display_path(site.file)}:{site.line}"


def _number(instruction: Any) -> int:
    return instruction.number


@contextmanager
def _time_limit(seconds: float) -> Iterator[None]:
    def expire(*_: object) -> None:
        raise _OutOfTime

    signal.signal(signal.SIGALRM, expire)
    signal.setitimer(signal.ITIMER_REAL, seconds)
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_REAL, 0)


def _is_wrong_call(error: KernelError, clerk: _Clerk) -> bool:
    return not clerk.launched and error.diagnostics[0].code in ("operand", "dtype")


def try_operator(folder: str, reference: Reference, terms: Terms) -> Judgement:
    clerk, differs, cut_short = _Clerk(), None, ""
    try:
        with (
            _time_limit(terms.timeout),
            configured(clerk, keep_going=True, debug=False, max_instructions=_UNLIMITED),
            seeded(terms.seed),
        ):
            outputs = binding_for(Path(folder).absolute(), operator(folder, **terms.build), reference)()
        if not clerk.launched:
            raise UsersCodeError("its binding launches no kernel")
        differs = None if clerk.unfinished else difference(outputs, reference.expected, terms.atol, terms.rtol)
    except KernelError as error:
        if _is_wrong_call(error, clerk):
            return Judgement(folder, Verdict.NOT_JUDGED.value, f"{error.diagnostics[0].message}; {ADVICE}")
        clerk.diagnostics += [found for found in error.diagnostics if found not in clerk.diagnostics]
    except UsersCodeError as error:
        if not any(found.severity == "error" for found in clerk.diagnostics):
            return Judgement(folder, Verdict.NOT_JUDGED.value, str(error))
    except _OutOfTime:
        cut_short = f"it had not ended in {terms.timeout:g} s{clerk.unfinished}"
    except MemoryError:
        cut_short = f"it needs more than {terms.memory:g} GiB of memory"
    return decide(folder, clerk.diagnostics, differs, cut_short)
