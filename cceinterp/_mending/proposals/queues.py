"""For a tensor that skips EnQue, DeQue or FreeTensor. The run stops there, so this reads the source."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from cceinterp._checks.repairs.rewriting import Gap, rewrite
from cceinterp._checks.repairs.syntax.lookup import is_cxx, statements_in
from cceinterp._checks.repairs.syntax.tree import Body, CodeStatement
from cceinterp._diagnostics.edits import Edit
from cceinterp._diagnostics.finding import Diagnostic
from cceinterp._diagnostics.sources import source_line

_OBJECT = r"\w+(?:(?:\.|->)\w+|\[[^\[\]]*\])*"
_CALL = re.compile(
    rf"(?:(?P<result>{_OBJECT})\s*=\s*)?(?P<queue>{_OBJECT})(?P<dot>\.|->)(?P<template>template\s+)?"
    rf"(?P<verb>AllocTensor|EnQue|DeQue|FreeTensor)(?P<type><.*?>|\[.*?\])?\(\s*(?P<given>{_OBJECT})?\s*\)"
)
_TAKES = ("AllocTensor", "DeQue")
_COUNTERPART = {"EnQue": "DeQue", "DeQue": "EnQue", "FreeTensor": "AllocTensor"}


class _Call(NamedTuple):
    statement: CodeStatement
    match: re.Match[str]

    @property
    def verb(self) -> str:
        return self.match["verb"]

    @property
    def queue(self) -> str:
        return _name(self.match["queue"])

    @property
    def tensor(self) -> str:
        return self.match["given"] or self.match["result"] or ""

    def spelt(self, verb: str) -> str:
        """Another method of its queue."""
        return f"{self.match['queue']}{self.match['dot']}{verb}" + ";" * is_cxx(self.statement.file)


class _Guess(NamedTuple):
    verb: str
    gap: Gap
    text: str


def _name(queue: str) -> str:
    return re.findall(r"\w+", re.sub(r"\[.*?\]", "", queue))[-1]


def _calls(statements: Iterable[CodeStatement]) -> list[_Call]:
    return [_Call(each, match) for each in statements if not each.blocks for match in _CALL.finditer(each.text)]


def missing_calls(findings: Iterable[Diagnostic], files: Iterable[str]) -> Iterator[tuple[list[Edit], bool]]:
    """Guesses, each with whether it is likely: a finding names its queue, which has too few calls of that method."""
    lines = (source_line(site.file, site.line) for finding in findings for site in finding.sites)
    named = {_name(match["queue"]) for line in lines for match in _CALL.finditer(line)}
    calls = _calls(statement for file in files for statement in statements_in(file)) if named else []
    allocations = {call.queue: call for call in reversed(calls) if call.verb == "AllocTensor"}
    ranked = []
    for call in (call for call in calls if call.tensor):
        # A queue that is never allocated from may be a helper's name for this one.
        count = Counter(each.verb for each in calls if each.queue == call.queue or each.queue not in allocations)
        if call.verb in _TAKES:
            guesses = _unreleased(call)
        else:
            guesses = (_used_while_queued if call.verb == "EnQue" else _never_taken)(call, allocations.get(call.queue))
        for verb, gap, text in guesses:
            ranked.append(((call.queue not in named, count[verb] >= count[_COUNTERPART[verb]]), gap, text))
    for doubts, gap, text in dict.fromkeys(sorted(ranked, key=lambda guess: guess[0])):
        yield rewrite([(gap, text)]), not any(doubts)


def _mentions(statement: CodeStatement, names: Iterable[str]) -> bool:
    return any(re.search(rf"(?<![\w.]){re.escape(name)}(?!\w)", statement.text) for name in names)


def _condition(block: Body) -> str:
    """The line that opens a branch, and nothing for another block."""
    if block.owner is None or block.owner.kind != "branch":
        return ""
    first = block.statements[0]
    lines = range(first.start[0], block.owner.start[0] - 1, -1)
    headers = (re.search(r"\b(?:if|elif|else)\b.*[):]|\belse\b", source_line(first.file, line)) for line in lines)
    return next((header[0] for header in headers if header), "")


def _way(start: CodeStatement, forwards: bool) -> Iterator[CodeStatement]:
    """The statements after it, or before it, going out of its branches and into those with the same conditions."""
    conditions: set[str] = set()
    while True:
        block = start.block
        for statement in block.statements[start.index + 1 :] if forwards else block.statements[: start.index][::-1]:
            same = next((each for each in statement.blocks if _condition(each) in conditions), None)
            yield from same.statements[:: 1 if forwards else -1] if same else [statement]
        if block.owner is None or not (condition := _condition(block)):
            return
        conditions.add(condition)
        start = block.owner


def _within_reach(call: _Call, way: Sequence[CodeStatement]) -> list[CodeStatement]:
    """Those beside which a call runs whenever this one does."""
    return [each for each in way if _condition(each.block) == _condition(call.statement.block)]


def _unreleased(taken: _Call) -> Iterator[_Guess]:
    """It goes on, or back, after its last use; or after the last statement that could use it by another name."""
    names, way, used = [taken.tensor], [taken.statement], 0
    for statement in _way(taken.statement, forwards=True):
        calls = _calls(statement.walk())
        verbs = {call.verb for call in calls if call.tensor == taken.tensor}
        if verbs - {*_TAKES} and "DeQue" not in verbs:
            return
        ends = taken.verb == "AllocTensor" and any(c.verb == "DeQue" and c.queue == taken.queue for c in calls)
        if statement.kind in ("return", "break") or verbs or ends:
            break
        if view := re.search(rf"(\w+)\s*=\s*(?:{'|'.join(map(re.escape, names))})(?!\w)", statement.text):
            names.append(view[1])
        used = len(way) if _mentions(statement, names) else used
        way.append(statement)
    places = _within_reach(taken, way[used:]) or way[used:]
    gaps = Gap(places[0], after=places[0] is way[used]), Gap(places[-1], after=True)
    for verb in ("EnQue", "FreeTensor") if taken.verb == "AllocTensor" else ("FreeTensor", "EnQue"):
        yield from (_Guess(verb, gap, taken.spelt(f"{verb}({taken.tensor})")) for gap in gaps)


def _dequeue(call: _Call, allocated: _Call | None, gap: Gap) -> _Guess:
    method = f"{allocated.match['template'] or ''}DeQue{allocated.match['type'] or ''}" if allocated else "DeQue"
    if allocated and allocated.match["given"]:  # in place, as on a queue of depth 0
        return _Guess("DeQue", gap, call.spelt(f"{method}({call.tensor})"))
    return _Guess("DeQue", gap, f"{call.tensor} = {call.spelt(f'{method}()')}")


def _used_while_queued(queued: _Call, allocated: _Call | None) -> Iterator[_Guess]:
    for statement in queued.statement.block.statements[queued.statement.index + 1 :]:
        if any(call.verb == "DeQue" and call.queue == queued.queue for call in _calls(statement.walk())):
            return
        if _mentions(statement, [queued.tensor]):
            yield _dequeue(queued, allocated or queued, Gap(statement))
            return


def _never_taken(freed: _Call, allocated: _Call | None) -> Iterator[_Guess]:
    """A function frees a tensor that it has not taken, so the DeQue belongs before its first use there."""
    way, used = [freed.statement], 0
    declaration = re.compile(rf"[\w:]+(?:<.*>)?\s+(?:\w+\s*,\s*)*{re.escape(freed.tensor)}\s*[,;({{]")
    for statement in _way(freed.statement, forwards=False):
        if any(call.tensor == freed.tensor for call in _calls(statement.walk())):
            return
        if declaration.match(statement.text):
            break
        used = len(way) if _mentions(statement, [freed.tensor]) else used
        way.append(statement)
    place = (_within_reach(freed, way[used:]) or way[used:])[0]
    yield _dequeue(freed, allocated, Gap(place, after=place is not way[used]))
