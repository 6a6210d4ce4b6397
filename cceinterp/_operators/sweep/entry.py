"""ci.sweep"""

from __future__ import annotations

import inspect
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from itertools import islice
from numbers import Integral
from typing import Any

import numpy as np

from cceinterp._diagnostics.finding import KernelError, brief, plural
from cceinterp._diagnostics.sources import users_traceback
from cceinterp._machine.settings import configured
from cceinterp._operators.sweep.reach import ReachedLines
from cceinterp._operators.sweep.search import ShapeSearch
from cceinterp._operators.sweep.shrink import shrink
from cceinterp._operators.sweep.space import Point, ShapeSpace

_PROPOSALS_PER_RUN = 50  # a search that keeps repeating itself has little left to try


class SweepError(AssertionError):
    """A check fails at the shape in `smallest`. Its own exception is the `__cause__`."""

    __module__ = "cceinterp"
    smallest: dict[str, Any]


@dataclass
class SweepReport:
    """The shapes at which a check has passed, in the order tried, and what they reached."""

    tried: list[dict[str, Any]] = field(default_factory=list)
    tiling_keys: set[int] = field(default_factory=set)
    lines: set[tuple[str, int]] = field(default_factory=set)  # the kernel lines that led to an access to memory

    def __repr__(self) -> str:
        keys = f", {plural(len(self.tiling_keys), 'tiling key')}" * bool(self.tiling_keys)
        return f"{plural(len(self.tried), 'shape')} passed{keys}, {plural(len(self.lines), 'kernel line')}"


class _Attempts:
    """Calls the check once for each shape."""

    def __init__(self, check: Callable[..., object], space: ShapeSpace, search: ShapeSearch) -> None:
        self._check, self._space, self._search = check, space, search
        self.report = SweepReport()
        self.failed: dict[Point, bool] = {}
        self.smallest: tuple[Point, BaseException] | None = None

    def _error(self, arguments: dict[str, Any]) -> BaseException | None:
        try:
            result = self._check(**arguments)
        except BaseException as error:
            if not isinstance(error, Exception) and type(error).__name__ != "Failed":  # which pytest.fail raises
                raise
            if isinstance(error, KernelError) and error.diagnostics[-1].code == "compile":
                raise
            return error.with_traceback(users_traceback(error.__traceback__))
        return AssertionError("it returned False") if isinstance(result, bool | np.bool_) and not result else None

    def fails(self, point: Point) -> bool:
        if point not in self.failed:
            with configured(reach := ReachedLines()):
                error = self._error(arguments := self._space.arguments(point))
            self.failed[point] = error is not None
            if error is None:
                self._search.learn(point, reach)
                self.report.tried.append(arguments)
                self.report.tiling_keys |= reach.keys
                self.report.lines |= reach.lines
            elif self.smallest is None or self._space.order(point) < self._space.order(self.smallest[0]):
                self.smallest = point, error
        return self.failed[point]


def _spelt(value: object) -> str:
    return getattr(value, "__name__", None) or brief(value)


def _failure(check: object, shape: dict[str, Any], cause: BaseException, proved: bool) -> SweepError:
    call = f"{_spelt(check)}({', '.join(f'{name}={_spelt(value)}' for name, value in shape.items())})"
    standing = "every smaller shape passes" if proved else "it is the smallest failing shape that was found"
    error = SweepError(f"{call} fails, and {standing}:\n{type(cause).__name__}: {cause}")
    error.smallest = shape
    return error


def _check_call(check: Callable[..., object], seed: object, runs: object, names: Iterable[str]) -> None:
    if not callable(check):
        raise TypeError(f"ci.sweep takes a function to call, not {brief(check)}")
    if not isinstance(seed, Integral) or not isinstance(runs, Integral) or int(runs) < 1:
        raise ValueError(f"seed is an integer and runs a positive one, not {brief(seed)} and {brief(runs)}")
    if not names:
        raise TypeError("ci.sweep needs something to vary, as in ci.sweep(check, rows=range(1, 5000))")
    try:
        inspect.signature(check).bind(**dict.fromkeys(names))
    except TypeError as error:
        raise TypeError(f"ci.sweep cannot call {_spelt(check)} with {', '.join(names)}: {error}") from None


def sweep(check: Callable[..., object], /, *, seed: int = 0, runs: int = 300, **dimensions: Any) -> SweepReport:
    """Calls `check` at up to `runs` awkward shapes, and raises SweepError with the smallest at which it fails.

    Each keyword names an argument of `check` and lists its values. To fail is to raise, or to return False.
    """
    __tracebackhide__ = True
    _check_call(check, seed, runs, dimensions)
    space = ShapeSpace(dimensions)
    search = ShapeSearch(space, int(seed), runs)
    attempts = _Attempts(check, space, search)
    for point in space.rising() if space.count <= runs else islice(search, runs * _PROPOSALS_PER_RUN):
        if attempts.fails(point):
            proved = shrink(space, point, attempts.fails, runs)
            assert attempts.smallest
            point, cause = attempts.smallest
            raise _failure(check, space.arguments(point), cause, proved) from cause
        if len(attempts.failed) >= runs:
            break
    return attempts.report
