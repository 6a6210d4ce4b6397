"""The statements of a Python source."""

from __future__ import annotations

import ast
import warnings
from functools import lru_cache

from cceinterp._checks.repairs.syntax.tree import Body, Function, Position

_KINDS = {
    **{ast.For: "loop", ast.While: "loop", ast.If: "branch", ast.Match: "branch", ast.With: "group", ast.Try: "group"},
    **{ast.Return: "return", ast.Break: "break", ast.Continue: "break", ast.Pass: "empty"},
}


@lru_cache(maxsize=16)
def parse(text: str) -> ast.Module:
    """Empty for a text that is not Python."""
    try:
        with warnings.catch_warnings(action="ignore"):
            return ast.parse(text)
    except (SyntaxError, ValueError, RecursionError):
        return ast.Module([], [])


def functions(file: str, text: str) -> list[Function]:
    lines, tree = text.split("\n"), parse(text)

    def position(line: int | None, byte: int | None) -> Position:
        return line or 1, len(lines[(line or 1) - 1].encode()[:byte].decode(errors="ignore"))

    def fill(block: Body, nodes: list[ast.stmt]) -> Body:
        for node in nodes:
            start, end = position(node.lineno, node.col_offset), position(node.end_lineno, node.end_col_offset)
            own = lines[start[0] - 1 : end[0]]
            source = "\n".join([*own[:-1], own[-1][: end[1]]])[start[1] :]
            statement = block.add(_KINDS.get(type(node), "simple"), start, end, source)
            if statement.kind != "simple":
                statement.blocks = [fill(Body(file, statement), body) for body in _bodies(node, lines)]
            if isinstance(node, ast.With) and "__VEC_SCOPE__" in own[0]:
                statement.blocks[0].sealed = True
        return block

    definitions = [node for node in ast.walk(tree) if isinstance(node, ast.FunctionDef)]
    bodies = [fill(Body(file, None), node.body) for node in definitions]
    return [(body.statements[0].start, body.statements[-1].end, body) for body in bodies]


def _bodies(node: ast.AST, lines: list[str]) -> list[list[ast.stmt]]:
    """Those of an `elif` count as the `if`'s own, since no line can stand in front of it."""
    parts = [node, *getattr(node, "handlers", ()), *getattr(node, "cases", ())]
    found = [body for part in parts for name in ("body", "orelse", "finalbody") if (body := getattr(part, name, []))]
    if isinstance(node, ast.If) and node.orelse and lines[node.orelse[0].lineno - 1].lstrip().startswith("elif"):
        return [node.body, *_bodies(node.orelse[0], lines)]
    return found
