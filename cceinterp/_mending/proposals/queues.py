"""For a tensor that skips EnQue, DeQue or FreeTensor. The run stops there, so this reads the source."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from cceinterp._checks.repairs.rewriting import Gap, rewrite
from cceinterp._checks.repairs.syntax.lookup import is_cxx, statements_in
from cceinterp._checks.repairs.syntax.tree import CodeStatement
from cceinterp._diagnostics.edits import Edit
from cceinterp._diagnostics.finding import Diagnostic
from cceinterp._diagnostics.sources import source_line

_OBJECT = r"\w+(?:(?:\.|->)\w+|\[[^\[\]]*\])*"
_CALL = re.compile(
    rf"(?:(?P<result>{_OBJECT})\s*=\s*)?(?P<queue>{_OBJECT})(?P<dot>\.|->)(?P<template>template\s+)?"
    rf"(?P<verb>AllocTensor|EnQue|DeQue|FreeTensor)(?P<type><.*?>|\[.*?\])?\(\s*(?P<given>{_OBJECT})?\s*\)"
)


class _Call(NamedTuple):
    statement: CodeStatement
    match: re.Match[str]

    @property
    def tensor(self) -> str:
        return self.match["given"] or self.match["result"] or ""

    def spelt(self, verb: str) -> str:
        """Another method of its queue."""
        return f"{self.match['queue']}{self.match['dot']}{verb}" + ";" * is_cxx(self.statement.file)


def _name(queue: str) -> str:
    return re.findall(r"\w+", re.sub(r"\[.*?\]", "", queue))[-1]


def missing_calls(findings: Iterable[Diagnostic], files: Iterable[str]) -> Iterator[tuple[list[Edit], bool]]:
    """Guesses, each with whether a finding names its queue. Those come first, but a helper may use another name."""
    lines = (source_line(site.file, site.line) for finding in findings for site in finding.sites)
    named = {_name(match["queue"]) for line in lines for match in _CALL.finditer(line)}
    statements = (
        [statement for file in files for statement in statements_in(file) if not statement.blocks] if named else []
    )
    calls = [_Call(statement, match) for statement in statements for match in _CALL.finditer(statement.text)]
    calls.sort(key=lambda call: _name(call.match["queue"]) not in named)
    for call in calls:
        is_named = _name(call.match["queue"]) in named
        if call.tensor and call.match["verb"] in ("AllocTensor", "DeQue"):
            yield from ((edits, is_named) for edits in _unreleased(call))
        elif call.tensor and call.match["verb"] == "EnQue":
            taken = (c for c in calls if c.match["verb"] == "AllocTensor" and c.match["queue"] == call.match["queue"])
            yield from ((edits, is_named) for edits in _used_while_queued(call, next(taken, call)))


def _mentions(statement: CodeStatement, names: Iterable[str]) -> bool:
    return any(re.search(rf"(?<![\w.]){re.escape(name)}(?!\w)", statement.text) for name in names)


def _unreleased(taken: _Call) -> Iterator[list[Edit]]:
    """It goes on, or back, after its last use; or after the last statement that could use it by another name."""
    names, used, last = [taken.tensor], taken.statement, taken.statement
    for statement in taken.statement.block.statements[taken.statement.index + 1 :]:
        calls = [_Call(statement, match) for match in _CALL.finditer(statement.text)]
        if any(call.tensor == taken.tensor and call.match["verb"] in ("EnQue", "FreeTensor") for call in calls):
            if not any(call.match["verb"] == "DeQue" and call.tensor == taken.tensor for call in calls):
                return
        ends = (c.match["verb"] == "DeQue" and c.match["queue"] == taken.match["queue"] for c in calls)
        if statement.kind in ("return", "break") or any(call.tensor == taken.tensor for call in calls):
            break
        if taken.match["verb"] == "AllocTensor" and any(ends):
            break
        if view := re.search(rf"(\w+)\s*=\s*(?:{'|'.join(map(re.escape, names))})(?!\w)", statement.text):
            names.append(view[1])
        used, last = statement if _mentions(statement, names) else used, statement
    verbs = ("EnQue", "FreeTensor") if taken.match["verb"] == "AllocTensor" else ("FreeTensor", "EnQue")
    for verb in verbs:
        for statement in dict.fromkeys((used, last)):
            yield rewrite([(Gap(statement, after=True), taken.spelt(f"{verb}({taken.tensor})"))])


def _used_while_queued(queued: _Call, allocated: _Call) -> Iterator[list[Edit]]:
    for statement in queued.statement.block.statements[queued.statement.index + 1 :]:
        if any(m["verb"] == "DeQue" and m["queue"] == queued.match["queue"] for m in _CALL.finditer(statement.text)):
            return
        if _mentions(statement, [queued.tensor]):
            method = f"{allocated.match['template'] or ''}DeQue{allocated.match['type'] or ''}"
            in_place = allocated.match["verb"] == "AllocTensor" and allocated.match["given"]  # as on a queue of depth 0
            call = f"{method}({queued.tensor})" if in_place else f"{method}()"
            yield rewrite([(Gap(statement), f"{queued.tensor} = " * (not in_place) + queued.spelt(call))])
            return
