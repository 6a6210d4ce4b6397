"""The Python statements around a source line."""

from __future__ import annotations

import ast
import linecache
import warnings
from functools import lru_cache
from typing import NamedTuple

from cceinterp._diagnostics.finding import Location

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


def enclosing(where: Location) -> list[Nested]:
    """The statements of one function that contain a line, outermost first; none if the source is not Python."""
    tree = _parse("".join(linecache.getlines(where.file)))
    path: list[Nested] = []
    blocks = [tree.body] if tree else []
    while found := [Nested(s, b) for b in blocks for s in b if s.lineno <= where.line <= (s.end_lineno or 0)]:
        statement = found[0].statement
        path = [] if isinstance(statement, ast.FunctionDef) else [*path, found[0]]
        parts = [statement, *getattr(statement, "handlers", ()), *getattr(statement, "cases", ())]
        blocks = [getattr(part, name, []) for part in parts for name in ("body", "orelse", "finalbody")]
    return path
