"""Turns calls that belong beside statements into edits that keep the source's layout."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from typing import NamedTuple

from cceinterp._checks.repairs.spelling import with_names
from cceinterp._checks.repairs.syntax.lookup import is_cxx
from cceinterp._checks.repairs.syntax.tree import CodeStatement
from cceinterp._diagnostics.edits import Edit, insert_lines
from cceinterp._diagnostics.sources import source_line

_ONLY_A_COMMENT = re.compile(r"\s*;?\s*(#.*|//.*|/\*((?!\*/).)*\*/\s*)?")


class Gap(NamedTuple):
    """The place just before a statement, or just after it."""

    statement: CodeStatement
    after: bool = False


def rewrite(added: Iterable[tuple[Gap, str]], removed: Collection[CodeStatement] = ()) -> list[Edit]:
    """Calls at one gap keep their order. Those beside a removed or an empty statement take its place."""
    added, edits = list(added), list[Edit]()
    calls = defaultdict[CodeStatement, tuple[list[str], list[str]]](
        lambda: ([], []), {each: ([], []) for each in removed}
    )
    for file in dict.fromkeys(gap.statement.file for gap, _ in added):
        own = [(gap, line) for gap, line in added if gap.statement.file == file]
        spelt, imports = with_names(file, (line for _, line in own))
        edits += imports
        for gap, line in own:
            calls[gap.statement][gap.after].append(spelt[line])
    # At one place, what ends an inner statement comes first, and what begins one comes last.
    ranked = [
        ((edit.file, edit.line, edit.column, -1 - statement.depth if ends else statement.depth), edit)
        for statement, (before, after) in calls.items()
        for ends, edit in _around(statement, before, after, removed)
    ]
    return edits + [edit for _, edit in sorted(ranked, key=lambda item: item[0])]


def _indent(file: str, line: int) -> str:
    text = source_line(file, line)
    return text[: len(text) - len(text.lstrip())]


def _first_line(statement: CodeStatement) -> int:
    """Comments directly above a statement, and indented as it is, are about it."""
    file, line = statement.file, statement.start[0]
    opening = _indent(file, line) + ("//" if is_cxx(file) else "#")
    limit = statement.block.statements[statement.index - 1].end[0] if statement.index else 0
    while line - 1 > limit and (above := source_line(file, line - 1)).startswith(opening) and "*/" not in above:
        line -= 1
    return line


def _around(
    statement: CodeStatement, before: Sequence[str], after: Sequence[str], removed: Collection[CodeStatement]
) -> Iterator[tuple[bool, Edit]]:
    """Each edit, with whether it belongs to the statement's end."""
    file, block, (line, column), end = statement.file, statement.block, statement.start, statement.end
    cxx, indent, rest = is_cxx(file), _indent(file, line), source_line(file, end[0])[end[1] :]
    first, last = column <= len(indent), bool(_ONLY_A_COMMENT.fullmatch(rest))
    between = " " if cxx else "; "
    if not cxx and not first:  # after a colon, a new line would leave the block
        last = False
    if statement.text.startswith("#"):  # a pragma, which may stand at the margin
        indent = _indent(file, end[0])
    if not statement.text:  # between empty braces
        lines, step = [*before, *after], "\t" if "\t" in indent else "    "
        inline = Edit(file, *end, *end, f" {' '.join(lines)} ")
        yield True, insert_lines(file, line + 1, indent + step, lines) if last else inline
    elif statement in removed or statement.kind == "empty":
        text = (f"\n{indent}" if first else between).join([*before, *after])
        if block.header_end and len(before) + len(after) != 1:
            text = f"{{ {text} }}" if text else "{}"
        if not text and not cxx and (all(each in removed for each in block.statements) or not (first and last)):
            text = "pass"
        whole_lines = not text and first and not rest.strip()
        end = end if text else (end[0], end[1] + len(rest) - len(rest.lstrip()))
        yield False, Edit(file, line, 0, end[0] + 1, 0, "") if whole_lines else Edit(file, line, column, *end, text)
    elif block.header_end and block.owner and first and last:
        yield False, Edit(file, *block.header_end, *block.header_end, " {")
        yield from [(False, insert_lines(file, line, indent, before))] * bool(before)
        closing = [*(indent + each for each in after), _indent(file, block.owner.start[0]) + "}"]
        yield True, insert_lines(file, end[0] + 1, "", closing)
    elif block.header_end:
        yield False, Edit(file, line, column, line, column, "".join(f"{each} " for each in ("{", *before)))
        yield True, Edit(file, *end, *end, "".join(f" {each}" for each in (*after, "}")))
    else:
        if before:
            inline = Edit(file, line, column, line, column, between.join([*before, ""]))
            yield False, insert_lines(file, _first_line(statement), indent, before) if first else inline
        if after:
            inline = Edit(file, *end, *end, between.join(["", *after]))
            yield True, insert_lines(file, end[0] + 1, indent, after) if last else inline
