"""From a place in a source to the statements around it."""

from __future__ import annotations

import linecache
import re
from collections.abc import Iterable, Iterator
from functools import lru_cache
from itertools import pairwise, takewhile

from cceinterp._checks.repairs.syntax import cxx, python
from cceinterp._checks.repairs.syntax.tree import CodeStatement, Function
from cceinterp._diagnostics.sites import SourceLocation
from cceinterp._diagnostics.sources import source_line

Path = tuple[
    CodeStatement, ...
]  # outermost first; each stands inside the one before it, or in a function that that calls
_CXX = re.compile(r"\.(asc|cce|c|cc|cpp|cxx|h|hh|hpp|hxx|inc|inl|ipp|tpp)$", re.IGNORECASE)


def is_cxx(file: str) -> bool:
    return bool(_CXX.search(file))


def source_text(file: str) -> str:
    source_line(file, 1)
    return "".join(linecache.getlines(file))


@lru_cache(maxsize=256)
def _functions(file: str, text: str) -> list[Function]:
    """The innermost come first."""
    return sorted((cxx if is_cxx(file) else python).functions(file, text), key=lambda each: each[0], reverse=True)


def statements_in(file: str) -> Iterator[CodeStatement]:
    for _, _, body in reversed(_functions(file, source_text(file))):
        yield from body.walk()


def enclosing(where: SourceLocation) -> Path:
    """The statements of one function that contain a place."""
    line = source_line(where.file, where.line)
    position = where.line, max(where.column, len(line) - len(line.lstrip()))
    for start, end, body in _functions(where.file, source_text(where.file)):
        path: Path = ()
        blocks = [body] if start <= position < end else []
        while found := [s for block in blocks for s in block.statements if s.start <= position < s.end]:
            path, blocks = (*path, found[0]), found[0].blocks
        if path:
            return path
    return ()


def path_of(stack: Iterable[SourceLocation]) -> Path:
    """`stack` is innermost first. Python's lambdas and comprehensions count as part of the statement that runs them."""
    frames = (where for where in reversed([*stack]) if not where.function.startswith("<"))
    path = (statement for where in frames for statement in enclosing(where))
    return tuple(takewhile(lambda statement: not statement.block.sealed, path))


def arguments(text: str) -> tuple[str, list[str]]:
    """The callee and the arguments of a statement that is one call, or nothing."""
    text, depth, cuts = text.rstrip("; "), 0, []
    for n in reversed(range(len(text) * text.endswith(")"))):
        depth += (text[n] in ")]}") - (text[n] in "([{")
        if not depth or (depth == 1 and text[n] == ","):
            cuts.append(n)
        if not depth:
            edges = [*reversed(cuts), len(text) - 1]
            parts = [" ".join(text[a + 1 : b].split()) for a, b in pairwise(edges)]
            return text[:n].strip(), [part for part in parts if part]
    return "", []
