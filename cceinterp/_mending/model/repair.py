"""Calls to add and statements to remove: what they would issue, and the edits that make them."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

from cceinterp._checks.repairs.rewriting import Gap, rewrite
from cceinterp._checks.repairs.spelling import Spelling, Sync
from cceinterp._checks.repairs.syntax.lookup import arguments, is_cxx, source_text
from cceinterp._checks.repairs.syntax.tree import Body, CodeStatement
from cceinterp._diagnostics.edits import Edit
from cceinterp._mending.model.flow import Flow, Pass
from cceinterp._spec.model import Target

_TWINS = {"set_flag": "wait_flag", "SetFlag": "WaitFlag", "asc_sync_notify": "asc_sync_wait"}
_TWINS |= {"get_buf": "rls_buf", "Lock": "Unlock"}
_TWINS |= {second: first for first, second in _TWINS.items()}
_TWIN = re.compile(rf"\b({'|'.join(_TWINS)})\b")
_TAKES_AN_ID = re.compile(r"CrossCore|wait_flag_dev|_intra_block")
OPPOSITE = {"set": "wait", "wait": "set", "lock": "unlock", "unlock": "lock"}


def other_half(sync: Sync) -> Sync:
    """The wait of a set, the unlock of a lock, or the reverse. Of any other call, one that matches none."""
    return sync._replace(verb=OPPOSITE.get(sync.verb, ""))


class Insertion(NamedTuple):
    """A call. A `model` is a call nearby whose expressions it reuses, so that its values follow that one's.

    `reuses` is "id", where the id of `sync` is added to the model's; "twin", for the model's other half; or "all".
    """

    gap: Gap
    sync: Sync
    model: CodeStatement | None = None
    reuses: str = ""
    passes: tuple[Pass, ...] = ()  # a guess, for a gap that the recording does not know
    variable: str = ""  # a guess at what holds its id

    def issues(self, at: Pass) -> Sync | None:
        """None where that cannot be told."""
        if self.model is None:
            return None if self.variable else self.sync
        home = next((each for each in at.round.outwards() if each.block is self.model.block), None)
        calls = [sync for sync in home.issued.get(self.model, ()) if sync.verb != "work"] if home else []
        if len({sync.id for sync in calls}) != 1 or (self.reuses != "id" and len(calls) > 1):
            return None
        if self.reuses == "id":
            return self.sync._replace(id=self.sync.id + calls[0].id)
        return calls[0] if self.reuses == "all" else other_half(calls[0])

    def text(self, spelling: Spelling, flow: Flow) -> str:
        if self.variable:
            return self._with_id(self.variable, spelling, typed=False)
        if self.model is None:
            return spelling.call(self.sync, _constant_for(self, flow))
        if self.reuses == "all":
            return self.model.text
        if self.reuses == "twin":
            return _TWIN.sub(lambda name: _TWINS[name[0]], self.model.text, count=1)
        number = id_expression(self.model)
        if offset := self.sync.id:
            number = f"({number})" if re.search(r"[?&|^<>]|\bif\b", number) else number
            number = f"{number} {'-+'[offset > 0]} {abs(offset)}"
        typed = not offset and arguments(self.model.text)[0] in ("set_flag", "wait_flag")
        return self._with_id(number, spelling, typed)

    def _with_id(self, number: str, spelling: Spelling, typed: bool) -> str:
        if is_cxx(spelling.file) and self.sync.verb in ("set", "wait") and not typed:
            operand = number if number.isidentifier() else f"({number})"
            number = number if "Flag<" in spelling.call(self.sync) else f"(event_t){operand}"
        return spelling.call(self.sync, number)


class Repair(NamedTuple):
    insertions: tuple[Insertion, ...] = ()
    removed: frozenset[CodeStatement] = frozenset()
    rank: tuple[int, ...] = ()  # of repairs that order the same, the lowest reads best


def combined(repairs: Sequence[Repair]) -> Repair:
    insertions = tuple(insertion for repair in repairs for insertion in repair.insertions)
    return Repair(insertions, frozenset[CodeStatement]().union(*(repair.removed for repair in repairs)))


def spelling_at(gap: Gap, flow: Flow, target: Target) -> Spelling:
    return Spelling(gap.statement.file, gap.statement.file in flow.ascendc, target)


def edits_of(repair: Repair, flow: Flow, target: Target, first: Sequence[tuple[Gap, str]] = ()) -> list[Edit]:
    lines = [(each.gap, each.text(spelling_at(each.gap, flow, target), flow)) for each in repair.insertions]
    return rewrite([*first, *lines], repair.removed)


def _constant_for(call: Insertion, flow: Flow) -> str:
    """The name that other calls give to the id of a signal, if it is a global constant that the new call can see."""
    statement, other = call.gap.statement, {"signal": "await", "await": "signal"}.get(call.sync.verb)
    files = {statement.file, *(body.file for body in flow.callees.get(statement, ()) if is_cxx(body.file))}
    for half, calls in flow.issued.items() if other else ():
        if {(sync.verb, sync.id) for sync in calls} == {(other, call.sync.id)} and half.file in files:
            name, text = id_expression(half), source_text(half.file)
            if re.fullmatch(r"[A-Z]\w*", name) and _TAKES_AN_ID.search(arguments(half.text)[0]):
                defined = re.search(rf"^(?:#define {name}\b|(?:\w[\w, ]*)?\b{name}\b[\w, ]*=)", text, re.MULTILINE)
                in_time = defined and (
                    half.file != statement.file or text[: defined.end()].count("\n") < statement.start[0]
                )
                return name if in_time and not re.search(r"^namespace\b", text, re.MULTILINE) else ""
    return ""


def is_plain(statement: CodeStatement) -> bool:
    """Whether it is one call of a set, a wait, a lock or an unlock, under the vendor's name."""
    callee = arguments(statement.text)[0]
    return statement.kind == "simple" and bool(_TWIN.search(callee)) and "=" not in callee


@lru_cache(maxsize=4096)
def id_expression(statement: CodeStatement) -> str:
    """The argument that gives the id. For a helper of the user's, that is a guess."""
    callee, given = arguments(statement.text) if statement.kind == "simple" else ("", [])
    number = given[1] if callee.endswith("_buf") and len(given) > 1 else given[-1] if given else ""
    return "" if re.search(r"PIPE_|\+\+|--|(?<![=!<>])=(?!=)|^\*|Alloc|Fetch", number) else number


def models(gap: Gap, flow: Flow) -> Iterator[CodeStatement]:
    """The calls of synchronisation in its function whose arguments mean the same at a gap."""
    inner: CodeStatement | None = gap.statement
    while inner:
        for model in inner.block.statements:
            verbs = {sync.verb for sync in flow.issued.get(model, ())}
            if not verbs or verbs & {"work", "barrier", "other"} or not (id_expression(model) or is_plain(model)):
                continue
            edge = inner.index + (gap.after if inner is gap.statement else model.index < inner.index)
            between = inner.block.statements[min(edge, model.index) : max(edge, model.index)]
            if not any(_changes(statement, model, flow) for statement in between):
                yield model
        inner = inner.block.owner


def _changes(statement: CodeStatement, model: CodeStatement, flow: Flow) -> bool:
    """Whether it may change an argument of the model: by itself, or through a function that it calls."""
    called = (body for body in flow.callees.get(statement, ()) if _changes_outside(body, model))
    return bool(_assigned(model).search(statement.text)) or any(called)


@lru_cache(maxsize=4096)
def _changes_outside(function: Body, model: CodeStatement) -> bool:
    """What a function declares is its own, and so is every bare name that one in Python assigns."""
    start = re.compile(r"(\+\+|--)?[\w.>\[\]-]+\s*([-+*/%&|^]?=|\+\+|;)" if is_cxx(function.file) else r"\w+[.\[]")
    return any(start.match(each.text) and _assigned(model).search(each.text) for each in function.walk())


@lru_cache(maxsize=4096)
def _assigned(model: CodeStatement) -> re.Pattern[str]:
    """Matches a statement that gives a value to a name in the model's arguments."""
    names = "|".join(re.findall(r"[^\W\d]\w*", " ".join(arguments(model.text)[1]))) or "(?!)"
    forms = r"NAME\s*(?:[-+*/%&|^:]?=(?!=)|\+\+|--)", r"(?:\+\+|--|\bfor [\w, ]*)NAME", r"^[\w \t,]*NAME[\w ,]*=(?!=)"
    return re.compile("|".join(forms).replace("NAME", rf"\b(?:{names})\b"), re.MULTILINE)
