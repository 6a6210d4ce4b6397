"""Which files are the user's own, to be edited."""

from __future__ import annotations

import os
import sysconfig
from collections.abc import Iterable
from pathlib import Path

from cceinterp._cxx.build.toolkit import SETTING
from cceinterp._diagnostics.finding import Diagnostic
from cceinterp._diagnostics.sources import is_ours
from cceinterp._mending.model.trace import Trace


def files_in(findings: Iterable[Diagnostic], traces: Iterable[Trace]) -> list[str]:
    """Those on any of their stacks."""
    stacks = [site.stack for finding in findings for site in finding.sites]
    stacks += {step.origin.stack for trace in traces for core in trace.cores for step in core.steps}
    return sorted({where.file for stack in stacks for where in stack})


class EditableFiles:
    """Those under the working directory, or beside the program or its kernels, that belong to no library."""

    def __init__(self, sources: Iterable[str], toolkit: str | None) -> None:
        named = (Path(source).resolve() for source in sources)
        self._named = {path if path.is_dir() else path.parent for path in named}
        self._folders = {*self._named, Path.cwd().resolve()}
        libraries = [toolkit, os.environ.get(SETTING), os.environ.get("ASCEND_HOME_PATH")]
        libraries += map(sysconfig.get_path, ("purelib", "stdlib"))
        self._libraries = [Path(os.path.expanduser(folder)).resolve() for folder in libraries if folder]

    def add_kernels(self, faults: Iterable[Diagnostic]) -> None:
        files = (site.stack[-1].file for fault in faults for site in fault.sites if site.stack)
        self._folders |= {Path(file).resolve().parent for file in files if os.path.isfile(file)}

    def holds(self, file: str) -> bool:
        """A checkout of the toolkit also has examples, which are the user's once they are named."""
        path = Path(os.path.realpath(file))
        homes = [library for library in self._libraries if library in path.parents]
        folders = (f for f in self._named if all(home in f.parents for home in homes)) if homes else self._folders
        return path.is_file() and not is_ours(str(path)) and any(folder in path.parents for folder in folders)
