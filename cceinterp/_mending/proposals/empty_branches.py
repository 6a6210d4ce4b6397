"""For a lacking call whose branch is still there, such as `if last: pass`.

A recording does not tell when an empty branch was taken. It is weighed as though that were in the round nearest to each
call of the other half.
"""

from __future__ import annotations

import re
from bisect import bisect
from collections import defaultdict
from collections.abc import Iterator
from itertools import islice

from cceinterp._checks.repairs.rewriting import Gap
from cceinterp._checks.repairs.spelling import Sync
from cceinterp._checks.repairs.syntax.lookup import statements_in
from cceinterp._checks.repairs.syntax.tree import CodeStatement
from cceinterp._mending.model.flow import Flow, Pass
from cceinterp._mending.model.rehearsal import Rehearsal
from cceinterp._mending.model.repair import Insertion, Repair, is_plain, other_half

_MOST_TWINS = 3
_INDEX = re.compile(r"\w\[([^\W\d]\w*)\]")


def fillings(rehearsal: Rehearsal) -> Iterator[tuple[Repair, bool]]:
    """Each with whether the recording bears it out: the call balances if some rounds skip it, as a branch would."""
    flow = rehearsal.flow
    for empty in (each for file in dict.fromkeys(s.file for s in flow.issued) for each in statements_in(file)):
        if empty.kind == "empty" and (beside := _beside(empty, flow)):
            for call in _calls(rehearsal, Gap(empty)):
                passes = _nearest(call, beside, flow)
                repair = Repair((call._replace(passes=passes),))
                new = rehearsal.forecast(repair) if 0 < len(passes) < len(flow.passes[beside]) else None
                yield repair, new is not None and not any(new.faults)


def _beside(empty: CodeStatement, flow: Flow) -> Gap | None:
    """The gap nearest to its branch that the recording knows."""
    if (branch := empty.block.owner) is None or branch.kind != "branch":
        return None
    statements = branch.block.statements
    gaps = [Gap(each, after=True) for each in reversed(statements[: branch.index])]
    return next((gap for gap in (*gaps, *map(Gap, statements[branch.index :])) if gap in flow.passes), None)


def _calls(rehearsal: Rehearsal, gap: Gap) -> Iterator[Insertion]:
    first, *others = lacking = [*dict.fromkeys(sync for _, sync in rehearsal.after([]).lacking)]
    halves = (s for s, calls in rehearsal.flow.issued.items() if calls & {*map(other_half, lacking)} and is_plain(s))
    yield from (Insertion(gap, first, half, "twin") for half in islice(halves, _MOST_TWINS))
    if not others and first.verb != "signal":
        yield Insertion(gap, first)
    elif first.verb != "signal" and (branch := gap.statement.block.owner):  # a slot's index is often its id too
        nearby = sorted(branch.block.statements, key=lambda statement: abs(statement.index - branch.index))
        indices = dict.fromkeys(name for statement in nearby for name in _INDEX.findall(statement.text))
        yield from (Insertion(gap, first, variable=name) for name in indices)


def _nearest(call: Insertion, beside: Gap, flow: Flow) -> tuple[Pass, ...]:
    """The last pass before each wait or unlock that it would serve, or the first after each set or lock."""
    serving = defaultdict[tuple[int, Sync], list[Pass]](list)
    for at in flow.passes[beside]:
        if sync := call.issues(at):
            serving[at.core, other_half(sync)].append(at)
    chosen = list[Pass]()
    for (core, half), passes in serving.items():
        for position in (n for n, step in enumerate(flow.cores[core].steps) if step.sync == half):
            n = bisect(passes, position, key=lambda at: at.position) - (half.verb in ("wait", "unlock"))
            chosen += passes[n : n + 1]
    return tuple(dict.fromkeys(chosen))
