"""Which instruction a breakpoint on a line stops at. The debugger sees instructions, and many lines issue none."""

from __future__ import annotations

import ast
import linecache
import os
import warnings
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from cceinterp._debugger.engine.errors import CommandError
from cceinterp._debugger.engine.host_code import is_cxx_host, python_host_functions
from cceinterp._diagnostics.braces import block_from, brace_blocks
from cceinterp._diagnostics.finding import plural
from cceinterp._diagnostics.sources import display_path, source_line
from cceinterp._history.frames import Frame

_FUNCTIONS = (ast.FunctionDef, ast.AsyncFunctionDef)
_real = lru_cache(maxsize=256)(os.path.realpath)


class Stretch(NamedTuple):
    """A line and the rest of its block. A call reaches the line when it issues its first instruction in the stretch."""

    file: str
    line: int
    end: int
    function: str = ""
    loops: tuple[range, ...] = ()  # the loops inside it

    def reached_by(self, frame: Frame) -> bool:
        now, before = frame.line, frame.previous_line
        if not (frame.new_line and self.line <= now <= self.end and _real(frame.file) == _real(self.file)):
            return False
        if self.function not in ("", frame.function):
            return False
        if now == self.line or not self.line <= before <= self.end:
            return True
        return now <= before and not any(now in loop and before in loop for loop in self.loops)


def is_python(file: str) -> bool:
    return file.endswith((".py", ".pyw", ">")) or "." not in file[-6:]


def line_count(file: str) -> int:
    source_line(file, 1)
    return len("".join(linecache.getlines(file)).rstrip().split("\n")) if file in linecache.cache else 0


def _blocks(node: ast.AST, function: str) -> Iterator[tuple[list[ast.stmt], str]]:
    function = node.name if isinstance(node, _FUNCTIONS) else function
    for name in ("body", "orelse", "finalbody"):
        if isinstance(block := getattr(node, name, None), list) and block:
            yield block, function
    for child in ast.iter_child_nodes(node):
        yield from _blocks(child, function)


def _header_end(statement: ast.stmt) -> int:
    """The last line that is the statement's own, and not that of a statement inside it."""
    inner = [node.lineno for node in ast.walk(statement) if isinstance(node, ast.stmt) and node is not statement]
    return max(min(inner) - 1, statement.lineno) if inner else statement.end_lineno or statement.lineno


def _host_code(file: str, line: int) -> CommandError:
    return CommandError(f"{display_path(file)}:{line} is host code; the debugger stops only in kernels")


def _compiled_stretch(file: str, line: int) -> Stretch:
    source = "".join(linecache.getlines(file))
    if (block := block_from(brace_blocks(source), line)) is None:
        return Stretch(file, line, line)
    if is_cxx_host(source, block):
        raise _host_code(file, line)
    return Stretch(file, line, block.end, loops=tuple(loop for loop in block.loops() if loop.start >= line))


def stretch_at(file: str, line: int) -> Stretch:
    name, count = display_path(file), line_count(file)
    if line < 1 or 0 < count < line:
        raise CommandError(f"{name} has {plural(count, 'line')}")
    if not count:
        return Stretch(file, line, line)
    if not is_python(file):
        return _compiled_stretch(file, line)
    try:
        with warnings.catch_warnings(action="ignore"):
            tree = ast.parse("".join(linecache.getlines(file)))
    except (SyntaxError, ValueError):
        return Stretch(file, line, line)
    later = [
        (block[index:], function)
        for block, function in _blocks(tree, "")
        for index, statement in enumerate(block)
        if _header_end(statement) >= line and not isinstance(statement, (*_FUNCTIONS, ast.ClassDef))
    ]
    rest, function = min(later, key=lambda found: found[0][0].lineno, default=([], ""))
    if not function:
        raise CommandError(f"{name}:{line} is outside any function; the debugger stops only in kernels")
    for host in python_host_functions(tree):
        if host.name == function and host.lineno <= rest[0].lineno <= (host.end_lineno or 0):
            raise _host_code(file, line)
    nodes = [node for statement in rest for node in ast.walk(statement)]
    if not any(isinstance(node, ast.Call | ast.Subscript) for node in nodes):
        raise CommandError(f"no instruction is issued from {name}:{line} to the end of its block")
    loops = [node for node in nodes if isinstance(node, ast.For | ast.While)]
    spans = tuple(range(loop.lineno, (loop.end_lineno or loop.lineno) + 1) for loop in loops)
    return Stretch(file, rest[0].lineno, rest[-1].end_lineno or line, function, spans)
