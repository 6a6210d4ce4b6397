"""Call stacks: cheap to capture, and resolved to source lines only when something is reported."""

from __future__ import annotations

import linecache
import os
import re
import stat
import sys
from collections.abc import Iterator
from types import CodeType, FrameType, TracebackType
from typing import Any

from cceinterp._diagnostics.sites import SourceLocation

# Innermost first: flat (code, instruction offset) pairs from Python, or SourceLocations from another front end.
Stack = tuple[Any, ...]

_PACKAGE = os.path.dirname(os.path.dirname(__file__)) + os.sep
_LONGEST_CALL = 100  # in lines
_STRING_OR_COMMENT = re.compile(r""""(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*'|/\*.*?\*/""")
_positions: dict[int, tuple[CodeType, list[Any]]] = {}  # by id, since hashing a code object walks all of it


def capture(frame: FrameType | None, root: FrameType | None = None) -> Stack:
    """The stack from `frame` up to, and without, `root`."""
    stack: Stack = ()
    while frame is not root and frame is not None:
        stack += (frame.f_code, frame.f_lasti)
        frame = frame.f_back
    return stack


def identity(stack: Stack) -> tuple[Any, ...]:
    """A dictionary key for a stack, valid while the stack is alive."""
    return tuple([id(item) if type(item) is CodeType else item for item in stack])


def is_ours(file: str) -> bool:
    return file.startswith(_PACKAGE)


def position(code: CodeType, offset: int) -> tuple[int, int, int, int]:
    """First line, last line, and the UTF-8 columns in each, of the expression that a frame is evaluating."""
    entry = _positions.get(id(code))
    if entry is None:
        if len(_positions) > 512:
            _positions.clear()
        entry = _positions[id(code)] = code, list(code.co_positions())
    line, last, column, end = entry[1][max(offset, 0) // 2]
    line = line or code.co_firstlineno
    return line, last or line, column or 0, end or 0


def _location(code: CodeType, offset: int) -> SourceLocation:
    line, last, column, end = position(code, offset)
    text = source_line(code.co_filename, line).encode(errors="replace")
    column, end = (len(text[:edge].decode(errors="ignore")) for edge in (column, end if last == line else None))
    return SourceLocation(code.co_filename, line, code.co_name, column, end)


def resolve(stack: Stack) -> tuple[SourceLocation, ...]:
    """The user's frames of a stack, innermost first."""
    if stack and isinstance(stack[0], SourceLocation):
        return stack
    frames = zip(stack[::2], stack[1::2], strict=True)
    found = tuple(_location(code, offset) for code, offset in frames if not is_ours(code.co_filename))
    return found or (SourceLocation("<unknown>", 0),)


def source_line(file: str, line: int) -> str:
    try:
        if file in ("<stdin>", "<string>") and file not in linecache.cache:
            _recover_main_program(file)
        return linecache.getline(file, line).rstrip()
    except (OSError, ValueError):
        return ""


def call_lines(place: SourceLocation) -> Iterator[str]:
    """The lines of the call that starts at `place`, up to its last bracket or to the body of a lambda in it."""
    depth = 0
    for line in range(place.line, place.line + _LONGEST_CALL):
        yield (text := source_line(place.file, line))
        comment = "#" if place.file.endswith((".py", ">")) else "//"
        code = _STRING_OR_COMMENT.sub("", text[place.column if line == place.line else 0 :]).partition(comment)[0]
        for char in code:
            depth = max(depth + (char in "([") - (char in ")]"), 0)
        if not depth or code.rstrip().endswith("{"):
            return


def _recover_main_program(file: str) -> None:
    """Python keeps no source for `python -c TEXT` and `python < FILE`, but both can still be read."""
    if file == "<string>" and sys.argv[:1] == ["-c"]:
        register_source(file, sys.orig_argv[-len(sys.argv)])
    elif file == "<stdin>" and sys.argv[:1] in (["-"], [""]) and stat.S_ISREG(os.fstat(0).st_mode):
        with open(0, "rb", closefd=False) as stream:
            stream.seek(0)
            register_source(file, stream.read().decode("utf-8-sig", "replace"))


def register_source(file: str, text: str) -> None:
    """Makes `text` the source of `file`, for code that is not on disk or not in Python's encoding."""
    lines = [line + "\n" for line in text.replace("\r\n", "\n").split("\n")]
    linecache.cache[file] = (len(text), None, lines, file)


def display_path(file: str) -> str:
    """`file` relative to the working directory, if it lies inside."""
    try:
        relative = os.path.relpath(file)
    except (OSError, ValueError):
        return file
    return file if relative.startswith("..") or file.startswith("<") else relative


def users_traceback(traceback: TracebackType | None) -> TracebackType | None:
    """`traceback` without the frames of this package."""
    entries = []
    while traceback is not None:
        if not is_ours(traceback.tb_frame.f_code.co_filename):
            entries.append(traceback)
        traceback = traceback.tb_next
    for entry in reversed(entries):
        traceback = TracebackType(traceback, entry.tb_frame, entry.tb_lasti, entry.tb_lineno)
    return traceback
