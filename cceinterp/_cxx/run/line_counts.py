"""Collects what the children of a build for coverage have counted."""

from __future__ import annotations

import os
import tempfile
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from cceinterp._cxx.build import cache as builds
from cceinterp._cxx.build.program import counted_lines
from cceinterp._cxx.errors import remember_source
from cceinterp._cxx.instrument.line_counts import SETTING
from cceinterp._cxx.run.child import close_idle
from cceinterp._diagnostics.sources import is_ours, source_line


@contextmanager
def counting_lines(deliver: Callable[[dict[str, Counter[int]]], None]) -> Iterator[None]:
    """Kernels that are built inside count their lines. At the end, each program's counts are delivered by file."""
    if SETTING in os.environ:  # this is a worker of a process that is counting
        yield
        return
    with tempfile.TemporaryDirectory(prefix="cceinterp-") as folder:
        os.environ[SETTING] = folder
        try:
            yield
        finally:
            os.environ.pop(SETTING, None)
            close_idle()  # they would go on counting in this folder
            for path in Path(folder).iterdir():
                deliver(_counts(path))


def _counts(path: Path) -> dict[str, Counter[int]]:
    """A line of several basic blocks has run as often as the busiest; the instances of a template add up."""
    busiest: Counter[tuple[str, int, str]] = Counter()
    lines = counted_lines(builds.root() / path.name)
    for (file, line, function), count in zip(lines, memoryview(path.read_bytes()).cast("Q"), strict=False):
        busiest[file, line, function] = max(busiest[file, line, function], count)
    users = {file for file, _, _ in busiest if not (is_ours(file) or Path(file).is_relative_to(builds.root()))}
    for file in users:
        remember_source(file)
    files: defaultdict[str, Counter[int]] = defaultdict(Counter)
    for (file, line, _), count in busiest.items():
        if file in users and source_line(file, line).strip("{}; \t"):
            files[file][line] += count
    return files
