"""A change to a kernel, and what it saves."""

from __future__ import annotations

from typing import NamedTuple

from cceinterp._timing.model.steps import Line


class Suggestion(NamedTuple):
    kind: str
    title: str
    lines: list[tuple[Line, list[str]]]  # each with what to do there
    share: float | None  # of the launch's time; None where no change is known
