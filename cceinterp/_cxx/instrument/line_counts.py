"""Counts how often each line of the user's functions runs. Only a build for coverage has this."""

from __future__ import annotations

import os

from cceinterp._cxx.instrument.debug_info import DebugInfo

SETTING = "CCEINTERP_LINE_COUNTS"  # the folder that the children count in, while coverage is on
_UNCOUNTED = frozenset(("alloca", "phi", "declare"))
RUNTIME = "declare dso_local void @__cce_count_line(i32)"


def is_counting() -> bool:
    return SETTING in os.environ


class LineCounters:
    """One for each run of instructions that have a line and a basic block in common."""

    def __init__(self, debug: DebugInfo) -> None:
        self._debug, self._counting = debug, is_counting()
        self.lines: list[tuple[str, int, str]] = []  # for each counter: file, line, and which instance of a function
        self._latest: tuple[str, int, str] | None = None

    def before(self, opcode: str, node: str, function: str) -> list[str]:
        if opcode == "label":
            self._latest = None
        elif self._counting and node and opcode not in _UNCOUNTED:
            position = self._debug.position(node)
            if position.line and self._latest != (here := (position.file, position.line, function)):
                self._latest = here
                self.lines.append(here)
                return [f"  call void @__cce_count_line(i32 {len(self.lines) - 1})"]
        return []

    def table(self) -> str:
        return f"{RUNTIME}\n@__cce_counter_count = dso_local constant i64 {len(self.lines)}\n"
