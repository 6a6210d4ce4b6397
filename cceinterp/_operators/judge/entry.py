"""ci.judge"""

from __future__ import annotations

import os
from collections.abc import Iterator, Sequence
from inspect import signature
from numbers import Integral, Real
from pathlib import Path
from typing import Any

from cceinterp._diagnostics.finding import brief, suggestion
from cceinterp._operators.judge.reference import load_reference
from cceinterp._operators.judge.trial import JudgeSettings
from cceinterp._operators.judge.verdict import Judgement
from cceinterp._operators.judge.workers import judgements
from cceinterp._operators.operator import operator

_RANGES = {"atol": (0, 1e30), "rtol": (0, 1e30), "timeout": (0.001, 1e6), "memory": (0.01, 1e6), "seed": (0, 2**32 - 1)}


def checked_terms(**given: Any) -> JudgeSettings:
    for name, value in given.items():
        if name in _RANGES:
            (least, most), (kind, noun) = (
                _RANGES[name],
                (Integral, "an integer") if name == "seed" else (Real, "a number"),
            )
            if not isinstance(value, kind) or not least <= float(value) <= most:
                raise ValueError(f"{name} is {noun} from {least:g} to {most:g}, not {brief(value)}")
        elif name not in (known := [*_RANGES, *list(signature(operator).parameters)[1:]]):
            raise TypeError(f"there is no option {name!r}.{suggestion(name, known)}")
    build = {name: given.pop(name) for name in list(given) if name not in _RANGES}
    return JudgeSettings(**given, build=build)


def judge_all(
    folders: Sequence[str], reference: str, terms: JudgeSettings, jobs: int
) -> Iterator[dict[int, Judgement]]:
    """The reference has run by the time that this returns."""
    return judgements(folders, load_reference(Path(reference).absolute(), terms.seed), terms, jobs)


def judge(folder: str | os.PathLike[str], reference: str | os.PathLike[str], **options: Any) -> Judgement:
    """The verdict on an operator project against a KernelBench-style reference.

    It takes `atol`, `rtol`, `seed`, `timeout` (seconds), `memory` (GiB), and the options of `ci.operator`.
    """
    news = judge_all([os.fspath(folder)], os.fspath(reference), checked_terms(**options), 1)
    (judgement,) = [judgement for each in news for judgement in each.values()]
    return judgement
