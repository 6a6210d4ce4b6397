"""Helpers for the tests of kernels."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from re import search
from typing import Any

import numpy as np

from cceinterp._diagnostics.finding import CODES, Diagnostic, KernelError, brief, suggestion
from cceinterp._machine.settings import configured
from cceinterp._machine.watcher import Watcher

__all__ = ["assert_close", "raises_finding"]


class _Listener(Watcher):
    shows_findings = expects_findings = True

    def __init__(self) -> None:
        self.seen: list[Diagnostic] = []

    def found(self, diagnostic: Diagnostic) -> None:
        self.seen.append(diagnostic)


@contextmanager
def raises_finding(code: str, *, match: str | None = None, line: int | None = None) -> Iterator[list[Diagnostic]]:
    """Asserts that the block draws a finding of this code, as an error or a warning, and no error of another code.

    `match` is searched for in its message, and `line` must be that of one of its sites. The list that it yields holds
    the matching findings once the block has ended.
    """
    __tracebackhide__ = True
    if code not in CODES:
        raise ValueError(f"there is no finding {brief(code)}.{suggestion(str(code), CODES)}")
    listener = _Listener()
    matching: list[Diagnostic] = []
    try:
        with configured(listener, debug=False):
            yield matching
    except KernelError as error:
        listener.seen += [new for new in error.diagnostics if new not in listener.seen]
    matching += [
        found
        for found in listener.seen
        if found.code == code
        and (match is None or search(match, found.message))
        and (line is None or any(site.line == line for site in found.sites))
    ]
    if not matching or any(found.severity == "error" and found.code != code for found in listener.seen):
        wanted = f"a `{code}` finding" + f" matching {match!r}" * (match is not None) + f" on line {line}" * bool(line)
        got = "\n\n".join(map(str, listener.seen)) or "no finding"
        raise AssertionError(f"expected {wanted}, but got:\n{got}")


def assert_close(
    got: Any, want: Any, rtol: float = 1e-7, atol: float = 0, equal_nan: bool = True, err_msg: str = ""
) -> None:
    """NumPy's `assert_allclose`, which also takes tensors and bfloat16.

    A failure gives the pattern of the wrong elements and a map of them and, if the launch that wrote `got` was
    recorded, `ci.why` for the first.
    """
    __tracebackhide__ = True
    from cceinterp._host.why import as_array
    from cceinterp._mismatch.comparison import Comparison, as_numpy_numbers
    from cceinterp._mismatch.message import describe

    got, want = as_array(got, "got"), as_numpy_numbers(as_array(want, "want"))
    numbers = as_numpy_numbers(got)
    if want.shape in ((), got.shape) and numbers.dtype.kind in "biuf" and want.dtype.kind in "biuf":
        compared = Comparison(np.atleast_1d(got), np.broadcast_to(want, got.shape or 1), rtol, atol, equal_nan)
        with np.errstate(invalid="ignore"):
            if compared.wrong.any():
                raise AssertionError(f"{err_msg}\n{describe(compared)}")
    else:
        np.testing.assert_allclose(numbers, want, rtol, atol, equal_nan, err_msg)
