"""Tells the child where a __simd_vf__ function starts and ends, and how far each `for` loop has come."""

from __future__ import annotations

import re
from collections.abc import Sequence

_MARK = "cce.vector_function"
# clang names the blocks of a loop so. The numbers are those of __cce_loop in run/native/functions.c.
_ENTERED, _REPEATED, _LEFT = range(3)
_TO_CONDITION = re.compile(r"  br label %(for\.cond\d*)\b(?!\.)")
_LABEL = re.compile(r"(for\.(cond|end)\d*):")


def marked(lines: list[str], marks: Sequence[str], counted: bool) -> list[str]:
    """`lines` are an instrumented function. Its loops are reported only if `counted`."""
    if counted:
        lines = _with_loops(lines)
    if _MARK not in marks:
        return lines
    lines = ["  call void @__cce_close_function()\n" * line.startswith("  ret ") + line for line in lines]
    lines.insert(1 + (not lines[1].startswith(" ")), "  call void @__cce_open_function()")
    return lines


def _with_loops(lines: list[str]) -> list[str]:
    result, seen = [], set()
    for line in lines:
        if jump := _TO_CONDITION.match(line):
            result.append(f"  call void @__cce_loop(i32 {_REPEATED if jump[1] in seen else _ENTERED})")
        result.append(line)
        if label := _LABEL.match(line):
            seen.add(label[1])
            result += [f"  call void @__cce_loop(i32 {_LEFT})"] * (label[2] == "end")
    return result
