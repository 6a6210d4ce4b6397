"""Where a dcci belongs, and the address that it takes."""

from __future__ import annotations

import re

from cceinterp._checks.repairs.rewriting import Gap
from cceinterp._checks.repairs.syntax.lookup import arguments, enclosing, is_cxx
from cceinterp._checks.repairs.syntax.tree import CodeStatement
from cceinterp._diagnostics.sites import SourceLocation
from cceinterp._diagnostics.sources import source_line

_NAME = r"\w+(?:(?:\.|->)\w+|\[[^\[\]]*\])*"
_METHOD = re.compile(rf"({_NAME})\.[GS]etValue(\((?:[^()]|\([^()]*\))*\))")
_ASSIGNED = re.compile(r"([^=;]+?)\s*[-+*/%&|^]?=(?!=)")
# Side effects: an expression that has one cannot be repeated.
_EFFECTS = re.compile(r"\+\+|--|=|(?<!idx)(?<!Idx)(?<!blockid)(?<=\w)\(")


def flushes(where: SourceLocation, stores: bool) -> list[tuple[Gap, str]]:
    """After a store, or before a load. A load in the condition of a `while` needs one in each round."""
    if not (path := enclosing(where)):
        return []
    statement, cxx = path[-1], is_cxx(where.file)
    polls = statement.kind == "loop" and not statement.text.startswith("for")
    address = _address(where, statement, stores) if polls or statement.kind != "loop" else ""
    address, lines = (address, "SINGLE_CACHE_LINE") if address else ("0", "ENTIRE_DATA_CACHE")
    call = f"dcci((__gm__ void *){address}, {lines});" if cxx else f"dcci({address}, {lines})"
    gaps = [Gap(statement, after=stores)]
    if polls:
        gaps.append(Gap(statement.blocks[0].statements[-1], after=True))
    return [(gap, call) for gap in gaps]


def _address(where: SourceLocation, statement: CodeStatement, stores: bool) -> str:
    """An expression for it, if the source spells the access in a way that gives one."""
    line = source_line(where.file, where.line)
    methods = (match for match in _METHOD.finditer(line) if match.start() <= where.column < match.end())
    if method := next(methods, None):
        index = next(iter(arguments(method[2])[1]), "=")
        return "" if _EFFECTS.search(method[1] + index) else f"{method[1]}.GetPhyAddr({index})"
    if is_cxx(where.file):
        found = _ASSIGNED.match(statement.text) if stores else re.match(rf"(\*?{_NAME})", line[where.column :])
        element = found[1] if found and re.search(r"[*\[]|->", found[1]) and not _EFFECTS.search(found[1]) else ""
        return element and f"&{element}"
    found = re.fullmatch(r"(.+)\[([^\[\]]+)\]", line[where.column : where.end_column])
    if not found or _EFFECTS.search(found[0]):
        return ""
    base, index = found.groups()
    index = index if re.fullmatch(r"[\w *+]+", index) else f"({index})"
    return base if index == "0" else f"{base} + {index}"
