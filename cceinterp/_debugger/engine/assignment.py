"""Changes memory and variables."""

from __future__ import annotations

import ast
import ctypes
import sys
from types import FrameType
from typing import Any

from cceinterp._debugger.engine.errors import CommandError
from cceinterp._debugger.engine.session import Session

_READ_ONLY = "the variables of C++ code are read-only; its tensors and buffers are not"


def _live_frame(session: Session, level: int) -> FrameType:
    if (host := session.frames[level].host) is not None:
        return host
    if session.frames[level].compiled:
        raise CommandError(_READ_ONLY)
    core, recorder = session.core, session.recorder
    latest = session.journal.positions.get(core)
    running = recorder and core in recorder.trackers and not core.returned
    if not (recorder and running and latest and latest.frames is session.position.frames):
        raise CommandError("the kernel has moved on from that line, so its variables are read-only")
    return recorder.trackers[core].live_frames()[level]


def _set_variable(session: Session, name: str, value: Any) -> None:
    """To the variable that an expression would find, if the program has one."""
    frames, selected = session.frames, session.frame
    level = next((n for n in range(session.level, len(frames)) if name in frames[n].variables), None)
    if selected is not None and selected.compiled and (level == session.level or name in selected.globals):
        raise CommandError(_READ_ONLY)
    if selected is not None and level != session.level and name in selected.globals:
        session.require_present()
        selected.globals[name] = value
    elif level is None:
        session.variables[name] = value
    else:
        session.require_present()
        live = _live_frame(session, level)
        live.f_locals[name] = frames[level].locals[name] = value
        if sys.version_info < (3, 13):  # until then f_locals is a copy
            ctypes.pythonapi.PyFrame_LocalsToFast(ctypes.py_object(live), ctypes.c_int(0))


def assign(session: Session, tree: ast.Module, target: ast.expr) -> None:
    """Runs the one assignment of `tree`."""
    scope = session.scope()
    if not isinstance(target, ast.Name):
        session.require_present()
        scope.may_store = True
    scope.execute(tree)
    if isinstance(target, ast.Name):
        _set_variable(session, target.id, scope.names[target.id])
