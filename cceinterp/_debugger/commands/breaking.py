"""The commands that set and remove breakpoints and watchpoints."""

from __future__ import annotations

import linecache
import os
import re
import sys
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from cceinterp._debugger.commands.table import command, misuse
from cceinterp._debugger.engine.breakpoints import Breakpoint, OnLine, OnName, Watchpoint
from cceinterp._debugger.engine.errors import CommandError
from cceinterp._debugger.engine.lines import line_count, stretch_at
from cceinterp._debugger.engine.scope import compiled, split_expressions
from cceinterp._debugger.engine.session import Session
from cceinterp._debugger.engine.windows import positive
from cceinterp._diagnostics.finding import brief, plural, suggestion
from cceinterp._diagnostics.sources import display_path, is_ours
from cceinterp._history.journal import core_number
from cceinterp._spec.index import INTRINSICS
from cceinterp._spec.pipes import PIPES

BREAKABLE = (*(f"PIPE_{pipe}" for pipe in PIPES), "load", "store", *INTRINSICS)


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


def parse_line(session: Session, text: str) -> tuple[str, int] | None:
    match = re.fullmatch(r"(?:(.+):)?([0-9]{1,9})", text)
    return (find_file(session, match[1] or ""), int(match[2])) if match else None


def line_breakpoint(session: Session, text: str) -> OnLine | None:
    if (place := parse_line(session, text)) is None:
        return None
    stretch = stretch_at(*place)
    return OnLine(f"at {display_path(stretch.file)}:{stretch.line}", stretch)


def _named_breakpoint(session: Session, name: str) -> OnName:
    if not name.isidentifier():
        raise misuse("break")
    called = re.compile(rf"\b{name}\s*[(<]")
    files = (frame.file for frame in session.frames if line_count(frame.file))
    if name not in BREAKABLE and not any(called.search("".join(linecache.getlines(file))) for file in files):
        if not callable(session.scope().names.get(name)):
            raise CommandError(f"there is no intrinsic, pipe or function {brief(name)}.{suggestion(name, BREAKABLE)}")
    return OnName(f"on {name}", name)


def _with_condition(text: str) -> tuple[str, str]:
    subject, *rest = re.split(r"(?:^|\s+)if\b\s*", text, maxsplit=1)
    for condition in rest:
        compiled(condition)
    return subject, "".join(rest)


def describe(number: int, point: Breakpoint) -> str:
    return f"{point.title} {number} {point.where}" + (f" if {point.condition}" if point.condition else "")


def _add(session: Session, point: Breakpoint, condition: str) -> None:
    point.condition = condition
    number = session.number("breakpoint")
    session.breakpoints[number] = point
    session.say(describe(number, point))


@command("break LINE|FILE:LINE|INTRINSIC|PIPE|FUNCTION [if EXPR]", "b")
def add_breakpoint(session: Session, text: str) -> None:
    """Stop before an instruction is issued.

    A line that issues nothing stops at the next instruction of its block. EXPR sees the variables and the operands.
    """
    subject, condition = _with_condition(text)
    if not subject and session.frame:
        subject = str(session.frame.line)
    _add(session, line_breakpoint(session, subject) or _named_breakpoint(session, subject), condition)


def _watch(session: Session, text: str, writing: bool) -> None:
    subject, condition = _with_condition(text)
    trees, scope = split_expressions(subject), session.scope()
    if len(trees) not in (1, 2):
        raise misuse("watch" if writing else "rwatch")
    pointer = scope.pointer(trees[0])
    count = positive(scope.evaluate(trees[1]), "COUNT") if trees[1:] else 1
    window = scope.window(pointer)
    window.require(count)
    core = window.core
    where = f"on {plural(count, f'{pointer.dtype} element')} at {window.name()}" + (f" of {core.name}" if core else "")
    _add(session, Watchpoint(where, pointer, count, writing, core_number(core) if core else None), condition)


@command("watch POINTER [COUNT] [if EXPR]", "w")
def watch(session: Session, text: str) -> None:
    """Stop when a write to these elements executes, and show the old and new values.

    An on-chip pointer is into the selected core's buffer.
    """
    _watch(session, text, writing=True)


@command("rwatch POINTER [COUNT] [if EXPR]")
def rwatch(session: Session, text: str) -> None:
    """Stop when a read of these elements executes."""
    _watch(session, text, writing=False)


def remove_numbered(session: Session, table: dict[int, Any], text: str, noun: str) -> None:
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
    session.say(f"Deleted {plural(len(numbers), noun)}.")


@command("delete [N...]", "d")
def delete(session: Session, text: str) -> None:
    """Remove these breakpoints and watchpoints, or all."""
    remove_numbered(session, session.breakpoints, text, "breakpoint")
