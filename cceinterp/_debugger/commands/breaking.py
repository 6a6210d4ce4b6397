"""The commands that set and remove breakpoints and watchpoints."""

from __future__ import annotations

import re
from contextlib import suppress
from typing import Any

from cceinterp._debugger.commands.shell import Shell
from cceinterp._debugger.commands.table import command, misuse
from cceinterp._debugger.engine.breakpoints import Breakpoint
from cceinterp._debugger.engine.errors import CommandError
from cceinterp._debugger.engine.scope import compiled, split_expressions
from cceinterp._debugger.engine.targets import find_file, on_access, on_line, on_name
from cceinterp._debugger.engine.windows import positive
from cceinterp._debugger.terminal.stops import breakpoint_text
from cceinterp._diagnostics.finding import brief, plural


def parse_line(shell: Shell, text: str) -> tuple[str, int] | None:
    match = re.fullmatch(r"(?:(.+):)?([0-9]{1,9})", text)
    return (find_file(shell.session, match[1] or ""), int(match[2])) if match else None


def _with_condition(text: str) -> tuple[str, str]:
    subject, *rest = re.split(r"(?:^|\s+)if\b\s*", text, maxsplit=1)
    for condition in rest:
        compiled(condition)
    return subject, "".join(rest)


def _add(shell: Shell, point: Breakpoint, condition: str) -> None:
    shell.say(breakpoint_text(shell.session.add_breakpoint(point, condition), point))


@command("break LINE|FILE:LINE|INTRINSIC|PIPE|FUNCTION|nan [if EXPR]", "b")
def add_breakpoint(shell: Shell, text: str) -> None:
    """Stop before an instruction is issued.

    A line that issues nothing stops at the next instruction of its block. EXPR sees the variables and the operands.
    `break nan` stops just after an instruction has made an infinity or a NaN.
    """
    subject, condition = _with_condition(text)
    if not subject and shell.session.frame:
        subject = str(shell.session.frame.line)
    if (place := parse_line(shell, subject)) is None and not subject.isidentifier():
        raise misuse("break")
    _add(shell, on_line(*place) if place else on_name(shell.session, subject), condition)


def _watch(shell: Shell, text: str, writing: bool) -> None:
    subject, condition = _with_condition(text)
    trees, scope = split_expressions(subject), shell.session.scope()
    if len(trees) not in (1, 2):
        raise misuse("watch" if writing else "rwatch")
    pointer = scope.pointer(trees[0])
    count = positive(scope.evaluate(trees[1]), "COUNT") if trees[1:] else 1
    _add(shell, on_access(shell.session, pointer, count, writing), condition)


@command("watch POINTER [COUNT] [if EXPR]", "w")
def watch(shell: Shell, text: str) -> None:
    """Stop when a write to these elements executes, and show the old and new values.

    An on-chip pointer is into the selected core's buffer.
    """
    _watch(shell, text, writing=True)


@command("rwatch POINTER [COUNT] [if EXPR]")
def rwatch(shell: Shell, text: str) -> None:
    """Stop when a read of these elements executes."""
    _watch(shell, text, writing=False)


def remove_numbered(shell: Shell, table: dict[int, Any], text: str, noun: str) -> None:
    """Removes the entries that `text` lists, or all; none if one of them does not exist."""
    numbers = set() if text else set(table)
    for word in text.replace(",", " ").split():
        with suppress(ValueError):
            if int(word) in table:
                numbers.add(int(word))
                continue
        raise CommandError(f"there is no {noun} {brief(word)}")
    for number in numbers:
        del table[number]
    shell.say(f"Deleted {plural(len(numbers), noun)}.")


@command("delete [N...]", "d")
def delete(shell: Shell, text: str) -> None:
    """Remove these breakpoints and watchpoints, or all."""
    remove_numbered(shell, shell.session.breakpoints, text, "breakpoint")
