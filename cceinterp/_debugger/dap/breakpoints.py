"""The editor's breakpoints. Each request replaces a whole set of them."""

from __future__ import annotations

import copy
from collections.abc import Callable

from cceinterp._debugger.dap.channel import Json
from cceinterp._debugger.engine.breakpoints import Breakpoint, OnLine
from cceinterp._debugger.engine.errors import CommandError
from cceinterp._debugger.engine.session import Session
from cceinterp._debugger.terminal.values import one_line


class BreakpointSets:
    def __init__(self, session: Session) -> None:
        self._session = session
        self._numbers: dict[object, list[int]] = {}

    def replace(self, group: object, wanted: list[Json], make: Callable[[Json], Breakpoint]) -> list[Json]:
        """The program may be running, and going through the table, so the table is replaced and not changed."""
        draft, old = copy.copy(self._session), self._numbers.get(group, ())
        draft.breakpoints = {number: point for number, point in draft.breakpoints.items() if number not in old}
        answers: list[Json] = []
        for each in wanted:
            try:
                number = draft.add_breakpoint(point := make(each), each.get("condition") or "")
            except (CommandError, SyntaxError) as error:
                answers.append({"verified": False, "message": one_line(error)})
            else:
                line = {"line": point.stretch.line} if isinstance(point, OnLine) else {}
                answers.append({"id": number, "verified": True, **line})
        self._numbers[group] = [answer["id"] for answer in answers if answer["verified"]]
        self._session.breakpoints = draft.breakpoints
        return answers
