"""The Python statements around a source line."""

from __future__ import annotations

import ast
import linecache
import warnings
from functools import lru_cache
from typing import NamedTuple

from cceinterp._diagnostics.sites import SourceLocation
from cceinterp._diagnostics.sources import source_line

LOOPS = (ast.For, ast.While)


class Nested(NamedTuple):
    statement: ast.stmt
    block: list[ast.stmt]  # the statements that it stands among


@lru_cache(maxsize=16)
def _parse(text: str) -> ast.Module | None:
    try:
        with warnings.catch_warnings(action="ignore"):
            return ast.parse(text)
    except (SyntaxError, ValueError, RecursionError):
        return None


def _holds(statement: ast.stmt, where: SourceLocation) -> bool:
    if not statement.lineno <= where.line <= (statement.end_lineno or 0):
        return False
    if where.end_column <= where.column:
        return True
    position = where.line, len(source_line(where.file, where.line)[: where.column].encode(errors="replace"))
    return (statement.lineno, statement.col_offset) <= position < (statement.end_lineno, statement.end_col_offset)


def enclosing(where: SourceLocation) -> list[Nested]:
    """The statements of one function that contain a place, outermost first; none if the source is not Python."""
    tree = _parse("".join(linecache.getlines(where.file)))
    path: list[Nested] = []
    blocks = [tree.body] if tree else []
    while found := [Nested(s, b) for b in blocks for s in b if _holds(s, where)]:
        statement = found[0].statement
        path = [] if isinstance(statement, ast.FunctionDef) else [*path, found[0]]
        parts = [statement, *getattr(statement, "handlers", ()), *getattr(statement, "cases", ())]
        blocks = [getattr(part, name, []) for part in parts for name in ("body", "orelse", "finalbody")]
    return path
