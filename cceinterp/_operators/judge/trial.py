"""Judges one operator, in the process that it has to itself."""

from __future__ import annotations

import copy
import signal
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from cceinterp._cxx.run.constants import ConstantArrays, NotConstant
from cceinterp._diagnostics.finding import Diagnostic, KernelError
from cceinterp._diagnostics.sources import display_path
from cceinterp._machine.report import Report
from cceinterp._machine.settings import configured
from cceinterp._machine.state import Instruction, Launch
from cceinterp._machine.watcher import Watcher
from cceinterp._operators.judge.binding import ADVICE, binding_for
from cceinterp._operators.judge.comparison import difference
from cceinterp._operators.judge.lost_stores import LostStores
from cceinterp._operators.judge.reference import Reference, UsersCodeError, seeded
from cceinterp._operators.judge.verdict import Judgement, Verdict, decide
from cceinterp._operators.operator import Operator, operator

_UNLIMITED = 1 << 60  # the time is limited instead
_WORTH_OPTIMISING = 30_000_000  # instructions, which only scalar loops reach in time


@dataclass(frozen=True)
class JudgeSettings:
    """What holds for every operator. `memory` is in GiB, and `build` has the options of `ci.operator`."""

    atol: float = 1e-2
    rtol: float = 1e-2
    seed: int = 0
    timeout: float = 120
    memory: float = 4
    build: dict[str, Any] = field(default_factory=dict)


class _OutOfTime(BaseException):
    """Not an Exception, so that a binding's own handlers let it pass."""


class _LongLoops(BaseException):
    """The kernel would end sooner if it were built again, optimised."""


class _LoopGauge(Watcher):
    def committing(self, instruction: Instruction) -> None:
        if instruction.number > _WORTH_OPTIMISING:
            raise _LongLoops


class _FindingsKeeper(Watcher):
    """Keeps the findings of every launch, and how far one got that did not end."""

    shows_findings = expects_findings = True

    def __init__(self) -> None:
        self.diagnostics: list[Diagnostic] = []
        self.launched, self.unfinished = False, ""
        self._earlier: list[Diagnostic] = []

    def start_again(self) -> None:
        self._earlier, self.diagnostics = self.all_found(), []
        self.launched, self.unfinished = False, ""

    def all_found(self) -> list[Diagnostic]:
        """With what only an earlier start has found: this one may not get so far, or have fewer checks."""
        known = [*map(_identity, self.diagnostics)]
        return self.diagnostics + [found for found in self._earlier if _identity(found) not in known]

    def launch_finished(self, launch: Launch, report: Report) -> None:
        self.diagnostics += report.diagnostics
        self.launched = True
        if not launch.completed:
            self.unfinished = f", after {launch.issued:,} instructions"
            if last := max(filter(None, (core.last for core in launch.resident)), key=_number, default=None):
                site = last.site()
                self.unfinished += f", the last at {display_path(site.file)}:{site.line}"


def _identity(found: Diagnostic) -> object:
    return found.code, found.severity, [(site.file, site.line) for site in found.sites]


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


def _is_wrong_call(error: KernelError, keeper: _FindingsKeeper) -> bool:
    return not keeper.launched and error.diagnostics[0].code in ("operand", "dtype")


def _outputs(folder: Path, op: Operator, reference: Reference, seed: int, keeper: _FindingsKeeper) -> list[Any]:
    """It starts again to change the means by which scalar loops run, and so works on copies of what it is given."""
    aids = {_LongLoops: _LoopGauge(), NotConstant: ConstantArrays()}
    while True:
        model, inputs = copy.deepcopy((reference.model, reference.inputs))
        try:
            with configured(keeper, LostStores(), *aids.values()), seeded(seed):
                return binding_for(folder, op, replace(reference, model=model, inputs=inputs))()
        except (_LongLoops, NotConstant) as reason:
            del aids[type(reason)]
            keeper.start_again()
            if isinstance(reason, _LongLoops):
                op._optimise()


def try_operator(folder: str, reference: Reference, terms: JudgeSettings) -> Judgement:
    keeper, differs, cut_short = _FindingsKeeper(), None, ""
    try:
        with _time_limit(terms.timeout), configured(keep_going=True, debug=False, max_instructions=_UNLIMITED):
            outputs = _outputs(Path(folder).absolute(), operator(folder, **terms.build), reference, terms.seed, keeper)
        if not keeper.launched:
            raise UsersCodeError("its binding launches no kernel")
        differs = None if keeper.unfinished else difference(outputs, reference.expected, terms.atol, terms.rtol)
    except KernelError as error:
        if _is_wrong_call(error, keeper):
            return Judgement(folder, Verdict.NOT_JUDGED.value, f"{error.diagnostics[0].message}; {ADVICE}")
        keeper.diagnostics += [found for found in error.diagnostics if found not in keeper.diagnostics]
    except UsersCodeError as error:
        if not any(found.severity == "error" for found in keeper.diagnostics):
            return Judgement(folder, Verdict.NOT_JUDGED.value, str(error))
    except _OutOfTime:
        cut_short = f"it had not ended in {terms.timeout:g} s{keeper.unfinished}"
    except MemoryError:
        cut_short = f"it needs more than {terms.memory:g} GiB of memory"
    return decide(folder, keeper.all_found(), differs, cut_short)
