"""Tells from the source whether a read of GM stands in a loop that waits for it to change.

The run alone cannot tell: if the writer happened to go first, a poll is a single read, exactly like a racy one.
"""

from __future__ import annotations

import ast
import builtins
from collections.abc import Iterator
from enum import Enum, auto

from cceinterp._checks.repairs.syntax import LOOPS, enclosing
from cceinterp._diagnostics.sites import PollingLocation, SourceLocation
from cceinterp._spec.index import INTRINSICS


class Verdict(Enum):
    NO = auto()
    MAYBE = auto()  # in a loop of unknown length: only many fruitless rounds can show it
    POLLS = auto()
    POLLS_AND_FLUSHES = auto()
    POLLS_WITHOUT_FLUSH = auto()

    @property
    def polls(self) -> bool:
        return self not in (Verdict.NO, Verdict.MAYBE)


def classify(chain: tuple[SourceLocation, ...], scalar: bool) -> Verdict:
    """`chain` is the read's call stack; `scalar` says that it returns its value, unlike a copy."""
    if isinstance(chain[0], PollingLocation):
        return Verdict.POLLS if chain[0].flushes else Verdict.POLLS_WITHOUT_FLUSH
    verdict = Verdict.NO
    for depth, where in enumerate(chain):
        if not (path := enclosing(where)):
            verdict = Verdict.MAYBE
            continue
        statement, block = path[-1]
        candidates = [(loop, statement) for loop, _ in reversed(path) if isinstance(loop, LOOPS)]
        for loop, inner in (*candidates, *_primed(statement, block)):
            if _waits_for(loop, inner, scalar):
                return _flushing(loop, direct=depth == 0)
            if any(_exits(loop)):
                verdict = Verdict.MAYBE
    return verdict


def _primed(statement: ast.stmt, block: list[ast.stmt]) -> Iterator[tuple[ast.For | ast.While, ast.stmt]]:
    """The loop that follows a statement and repeats it, as in `seen = flag[0]; while not seen: seen = flag[0]`."""
    for later in block[block.index(statement) + 1 :][:8]:
        if isinstance(later, ast.While):
            text = ast.dump(statement)
            yield from ((later, inner) for inner in later.body if ast.dump(inner) == text)
            if isinstance(statement, ast.If) and _loads(statement.test) & _loads(later.test):  # a fast path
                yield later, later
            return


def _loads(node: ast.AST) -> set[str]:
    return {ast.dump(part) for part in ast.walk(node) if isinstance(part, ast.Subscript | ast.Call)}


def _names(node: ast.AST) -> set[str]:
    return {name.id for name in ast.walk(node) if isinstance(name, ast.Name)}


def _called(node: ast.AST) -> set[str]:
    functions = (call.func for call in ast.walk(node) if isinstance(call, ast.Call))
    return {getattr(function, "id", None) or getattr(function, "attr", "?") for function in functions}


def _may_load(node: ast.AST) -> bool:
    return _reads_element(node) or any(
        not hasattr(builtins, name) and not name.startswith("get_") for name in _called(node)
    )


def _has(node: ast.AST, *kinds: type) -> bool:
    return any(isinstance(part, kinds) for part in ast.walk(node))


def _reads_element(node: ast.AST) -> bool:
    return _has(node, ast.Subscript) or "GetValue" in _called(node)


def _exits(loop: ast.For | ast.While) -> Iterator[ast.expr]:
    """The conditions that can end a loop, split at `and` and `or`."""
    tests = [loop.test] if isinstance(loop, ast.While) else []
    if _has(loop, ast.Break, ast.Return):
        branches = (node for node in ast.walk(loop) if isinstance(node, ast.If))
        tests += [branch.test for branch in branches if _has(branch, ast.Break, ast.Return, ast.Continue)]
    for test in tests:
        yield from test.values if isinstance(test, ast.BoolOp) else [test]


def _assignments(loop: ast.AST) -> Iterator[tuple[set[str], ast.expr, bool]]:
    """The names assigned, the value, and whether it updates them in place."""
    for node in ast.walk(loop):
        if isinstance(node, ast.Assign | ast.AugAssign | ast.AnnAssign | ast.NamedExpr) and node.value:
            targets = node.targets if isinstance(node, ast.Assign) else [node.target]
            names = {name for target in targets if not isinstance(target, ast.Subscript) for name in _names(target)}
            yield names, node.value, isinstance(node, ast.AugAssign) or bool(names & _names(node.value))
        elif isinstance(node, ast.For | ast.comprehension) and node is not loop:
            yield _names(node.target), node.iter, False


def _spread(names: set[str], loop: ast.AST) -> set[str]:
    """`names`, and those that the loop computes from them."""
    while more := {n for targets, value, _ in _assignments(loop) if names & _names(value) for n in targets} - names:
        names = names | more
    return names


def _advancing(loop: ast.For | ast.While, statement: ast.stmt) -> set[str]:
    """The variables that move on from round to round, whatever `statement` reads."""
    on_success = ast.walk(statement) if isinstance(statement, ast.If) and not statement.orelse else ()
    conditional = set(map(id, on_success))
    assignments = [assignment for assignment in _assignments(loop) if id(assignment[1]) not in conditional]
    restarted = {name for names, _, update in assignments if not update for name in names}
    updated = {name for names, _, update in assignments if update for name in names}
    return _spread((updated - restarted) | (_names(loop.target) if isinstance(loop, ast.For) else set()), loop)


def _waits_for(loop: ast.For | ast.While, statement: ast.stmt, scalar: bool) -> bool:
    if any("_to_gm" in name for name in _called(loop)):
        return False
    advancing = _advancing(loop, statement)
    exits = [test for test in _exits(loop) if not advancing & _names(test)]
    if isinstance(statement, ast.While | ast.If):
        own = set(map(id, ast.walk(statement.test)))
        if any(id(test) in own and _may_load(test) for test in exits):
            return True
        steered = {name for names, _, _ in _assignments(statement) for name in names}
        read: ast.AST = statement.test
    else:
        steered, read = {name for names, _, _ in _assignments(statement) for name in names}, statement
    if advancing & _names(read):
        return False
    if not scalar and not steered:  # a copy: the loop must then load what it brought in
        steered = {name for names, value, _ in _assignments(loop) if _reads_element(value) for name in names}
        if any(map(_reads_element, exits)):
            return True
    return any(_spread(steered, loop) & _names(test) for test in exits)


def _flushing(loop: ast.For | ast.While, direct: bool) -> Verdict:
    called = _called(loop)
    if called & {"dcci", "DataCacheCleanAndInvalid"}:
        return Verdict.POLLS_AND_FLUSHES
    opaque = not direct or any(name not in INTRINSICS and not hasattr(builtins, name) for name in called)
    return Verdict.POLLS if opaque else Verdict.POLLS_WITHOUT_FLUSH
