"""The text form of a finding."""

from __future__ import annotations

import os
import re
import unicodedata
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import groupby
from typing import NamedTuple, Protocol

from cceinterp._diagnostics.edits import Edit, apply_edits
from cceinterp._diagnostics.sites import LibraryCall, Site, SourceLocation
from cceinterp._diagnostics.sources import display_path, source_line

Span = tuple[str, str]  # text, and its style in rich's notation
_SITES_SHOWN = 8
_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")


class Renderable(Protocol):
    """What the text of a Diagnostic is made from."""

    code: str
    severity: str
    message: str
    hint: str
    sites: list[Site]
    notes: list[str]
    edits: list[Edit]


def printable(text: str) -> str:
    """`text` without the control characters by which it could steer a terminal."""
    return _CONTROL.sub("?", text)


def _width(text: str) -> int:
    return sum(2 if unicodedata.east_asian_width(char) in "WF" else 1 for char in text.expandtabs(4))


def _underline(text: str, site: Site) -> tuple[int, int]:
    """The screen column and width of the call's name in `text`, or else of its whole expression."""
    where = site.stack[0] if site.stack else SourceLocation(site.file, site.line)
    start, end = where.column, where.end_column
    if text in (site.call, site.intrinsic):
        start, end = 0, len(text)
    elif end <= start:
        start, end = start or len(text) - len(text.lstrip()), len(text)
    if name := re.match(r"[\w.:]+(?=\s*[(<])", text[start:end]):
        end = start + name.end()
    return _width(text[:start]), max(_width(text[start:end]), 1)


class _Spot(NamedTuple):
    """What the sites of one call have in common."""

    file: str
    line: int
    text: str
    column: int
    width: int
    calls: tuple[str, ...]  # into the library, and from the callers


def _spot(site: Site, primary: Site) -> _Spot:
    text = source_line(site.file, site.line) or site.call or site.intrinsic
    calls = [_folded(site, call) for call in site.stack[:1] if site.call and isinstance(call, LibraryCall)]
    calls += [f"called from {caller.function}, {_place(caller, primary)}" for caller in site.stack[1:]]
    return _Spot(site.file, site.line, text, *_underline(text, site), tuple(calls))


def _repeats(site: Site, earlier: Sequence[Site]) -> bool:
    """Whether it would add nothing to the picture, as a further instruction of one library call does."""
    return any(
        (other.file, other.line, other.core) == (site.file, site.line, site.core)
        and [(at.file, at.line, at.column) for at in other.stack]
        == [(at.file, at.line, at.column) for at in site.stack]
        and site.label in ("", other.label)
        for other in earlier
    )


def _excerpts(diagnostic: Renderable, tone: str) -> Iterator[list[Span]]:
    """Every underline stands right below its source, so a line is shown again after rows that are none."""
    primary = diagnostic.sites[0]
    shown = diagnostic.sites[:_SITES_SHOWN]
    margin = len(str(max(site.line for site in shown)))
    bar = (" " * margin + " |", "blue")
    several_cores = len({site.core for site in shown}) > 1
    distinct = [site for n, site in enumerate(shown) if not _repeats(site, shown[:n])]
    distinct.sort(key=lambda site: (site.file != primary.file, site.file, site.line, site.instruction))
    file, line, interrupted = None, 0, False
    for spot, group in groupby(distinct, lambda site: _spot(site, primary)):
        sites, indent = list(group), " " * (spot.column + 1)
        if spot.file != file:
            head = primary if file is None else sites[0]
            core = f" ({head.core})" if head.core else ""
            yield [(" " * margin + "--> ", "blue"), (f"{display_path(head.file)}:{head.line}{core}", "")]
            yield [bar]
            file, line = spot.file, 0
        if line and spot.line > line + 1:
            yield [(" " * margin + " :", "blue")]
        if spot.line != line or interrupted:
            yield [(f"{spot.line:>{margin}} | ", "blue"), (spot.text.expandtabs(4), "")]
        for site in sites:
            mark, style = ("^", tone) if site is primary else ("-", "bold blue")
            label = f"{site.core}: {site.label}" if several_cores else site.label
            yield [bar, (f"{indent}{mark * spot.width} {label}".rstrip(), style)]
        yield from ([bar, (indent + call, "dim")] for call in spot.calls)
        line, interrupted = spot.line, bool(spot.calls)
    if len(diagnostic.sites) > len(shown):
        yield [bar, (f" and {len(diagnostic.sites) - len(shown)} more", "dim")]
    yield [bar]


def _folded(site: Site, call: LibraryCall) -> str:
    """The library's frames in one line: the instruction, and where it is issued."""
    inner, deep = call.folded[0], len(call.folded)
    where = f"{inner.function}, {os.path.basename(inner.file)}:{inner.line}"
    return f"as {site.call.partition('(')[0]} in {where}" + f" ({deep} library frames)" * (deep > 1)


def _place(where: SourceLocation, primary: Site) -> str:
    return f"line {where.line}" if where.file == primary.file else f"{display_path(where.file)}:{where.line}"


def _changed_lines(edit: Edit) -> Iterator[list[Span]]:
    """The lines that an edit touches, as they are and as they will be."""
    whole = edit.end_column == 0 and (edit.text.endswith("\n") if edit.text else edit.column == 0)
    old = [source_line(edit.file, line) for line in range(edit.line, edit.end_line + (not whole))]
    here = replace(edit, line=1, end_line=edit.end_line - edit.line + 1)
    try:
        new = apply_edits("".join(f"{line}\n" for line in old), [here]).split("\n")[:-1]
    except ValueError:  # the source has changed, or cannot be read
        old, new = [], edit.text.splitlines()
    yield from ([(f"  - {line}".expandtabs(4), "red")] for line in old)
    yield from ([(f"  + {line}".expandtabs(4), "green")] for line in new)


def styled_lines(diagnostic: Renderable) -> Iterator[list[Span]]:
    tone = "bold red" if diagnostic.severity == "error" else "bold yellow"
    yield [(f"{diagnostic.severity}[{diagnostic.code}]", tone), (f": {diagnostic.message}", "bold")]
    if diagnostic.sites:
        yield from _excerpts(diagnostic, tone)
    for note in diagnostic.notes:
        yield [("note", "bold"), (f": {note}", "")]
    yield [("help", "bold cyan"), (f": {diagnostic.hint}", "")]
    for edit in diagnostic.edits:
        if len(diagnostic.edits) > 1:
            place = _place(SourceLocation(edit.file, edit.line), diagnostic.sites[0])
            yield [(f"  {'before' if edit.inserts_lines else 'at'} {place}:", "")]
        yield from _changed_lines(edit)


def render(diagnostic: Renderable) -> str:
    return printable("\n".join("".join(text for text, _ in line) for line in styled_lines(diagnostic)))
