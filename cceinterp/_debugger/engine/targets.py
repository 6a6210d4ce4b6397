"""Makes breakpoints and watchpoints from what the user names."""

from __future__ import annotations

import linecache
import os
import re
import sys
from collections.abc import Iterator

from cceinterp._debugger.engine.breakpoints import OnLine, OnName, OnNonFinite, Watchpoint
from cceinterp._debugger.engine.errors import CommandError
from cceinterp._debugger.engine.lines import line_count, stretch_at
from cceinterp._debugger.engine.session import Session
from cceinterp._diagnostics.finding import brief, suggestion
from cceinterp._diagnostics.sources import is_ours
from cceinterp._history.journal import core_number
from cceinterp._memory.pointer import Pointer
from cceinterp._spec.index import INTRINSICS
from cceinterp._spec.pipes import PIPES

BREAKABLE = (*(f"PIPE_{pipe}" for pipe in PIPES), "load", "store", "nan", *INTRINSICS)


def _known_files(session: Session) -> Iterator[str]:
    """The likeliest first: those on the stack, those that the history passes through, and the imported ones."""
    yield from (frame.file for frame in session.frames)
    yield from {frame.file: None for moment in session.journal.backwards() for frame in moment.position.frames}
    modules = (getattr(module, "__dict__", {}).get("__file__") for module in list(sys.modules.values()))
    yield from (file for file in modules if isinstance(file, str) and not is_ours(file))


def find_file(session: Session, name: str) -> str:
    if not name:
        if session.frame is None:
            raise CommandError("there is no current file: write FILE:LINE")
        return session.frame.file
    real, ending = os.path.realpath(name), os.sep + os.path.normpath(name)
    for file in _known_files(session):
        if (
            file == name
            or file.endswith(ending)
            or (file.endswith(os.path.basename(real)) and os.path.realpath(file) == real)
        ):
            return file
    folders = ("", *(os.path.dirname(frame.file) for frame in session.frames))
    for path in (os.path.abspath(os.path.join(folder, name)) for folder in folders):
        if os.path.isfile(path):
            return path
    raise CommandError(f"there is no file {brief(name)}")


def on_line(file: str, line: int) -> OnLine:
    return OnLine(stretch_at(file, line))


def on_name(session: Session, name: str) -> OnName | OnNonFinite:
    if name == "nan":
        if session.launch and not session.launch.options.checks:
            raise CommandError("`break nan` needs the checks, which are off")
        return OnNonFinite()
    called = re.compile(rf"\b{re.escape(name)}\s*[(<]")
    files = (frame.file for frame in session.frames if line_count(frame.file))
    if name not in BREAKABLE and not any(called.search("".join(linecache.getlines(file))) for file in files):
        if not callable(session.scope().names.get(name)):
            raise CommandError(f"there is no intrinsic, pipe or function {brief(name)}.{suggestion(name, BREAKABLE)}")
    return OnName(name)


def on_access(session: Session, pointer: Pointer, count: int, writing: bool) -> Watchpoint:
    """An on-chip pointer is into the selected core's buffer."""
    window = session.scope().window(pointer)
    window.require(count)
    core = window.core
    return Watchpoint(
        pointer, count, writing, core_number(core) if core else None, window.name(), core.name if core else ""
    )
