"""Changes to source text, as data."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

_LINE_END = re.compile(r"\r\n|\r|\n")
_BOM = "\ufeff"


@dataclass(frozen=True)
class Edit:
    """Replaces a range of `file` with `text`: an empty range inserts, and an empty text deletes.

    Lines count from 1 and columns count characters from 0. The end is not included. Lines of `text` end in a newline
    alone, whatever the file's do.
    """

    file: str
    line: int
    column: int
    end_line: int
    end_column: int
    text: str

    @property
    def inserts_lines(self) -> bool:
        return (self.column, self.end_line, self.end_column) == (0, self.line, 0) and self.text.endswith("\n")


@dataclass(frozen=True)
class Fix:
    """Lines that mend a finding when they are inserted before `line` of `file`, indented by `indent`."""

    file: str
    line: int
    indent: str
    lines: tuple[str, ...]


def insert_lines(file: str, before: int, indent: str, lines: Iterable[str]) -> Edit:
    return Edit(file, before, 0, before, 0, "".join(f"{indent}{line}\n" for line in lines))


def as_fixes(edits: Sequence[Edit]) -> list[Fix]:
    """Nothing unless every edit inserts whole lines, since a part of a repair mends nothing."""
    if not all(edit.inserts_lines for edit in edits):
        return []
    fixes = []
    for edit in edits:
        lines = edit.text.split("\n")[:-1]
        indent = min((line[: len(line) - len(line.lstrip())] for line in lines), key=len)
        fixes.append(Fix(edit.file, edit.line, indent, tuple(line.removeprefix(indent) for line in lines)))
    return fixes


def apply_edits(source: str, edits: Iterable[Edit]) -> str:
    """The text of one file after its edits, whose ranges all refer to the text as it is now.

    It keeps a byte-order mark and the file's kind of line end. Insertions at one place keep their order. Edits that
    overlap, or that lie outside the text, raise ValueError.
    """
    mark = _BOM if source.startswith(_BOM) else ""
    source = source.removeprefix(mark)
    breaks = list(_LINE_END.finditer(source))
    line_end = breaks[0][0] if breaks else "\n"
    starts, ends = [0, *(each.end() for each in breaks)], [*(each.start() for each in breaks), len(source)]
    unfinished = starts[-1] < len(source)  # the last line has no line end

    def offset(line: int, column: int) -> int:
        if unfinished and (line, column) == (len(starts) + 1, 0):
            return len(source)
        if not (1 <= line <= len(starts) and 0 <= column <= ends[line - 1] - starts[line - 1]):
            raise ValueError(f"line {line} has no column {column}")
        return starts[line - 1] + column

    parts, done, finished = [mark], 0, not unfinished
    for edit in sorted(edits, key=lambda edit: (edit.line, edit.column, edit.end_line, edit.end_column)):
        start, end = offset(edit.line, edit.column), offset(edit.end_line, edit.end_column)
        if not done <= start <= end:
            raise ValueError(f"the edit at line {edit.line} overlaps another, or ends before it starts")
        parts.append(source[done:start])
        if edit.line > len(starts) and not finished:
            parts.append(line_end)
        parts.append(edit.text.replace("\n", line_end))
        done, finished = end, finished or edit.end_line > len(starts)
    return "".join([*parts, source[done:]])
