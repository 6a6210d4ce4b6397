"""For a set, a wait, a lock or a signal that lacks its other half: deadlocks, double sets and leftovers."""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from itertools import groupby, islice

from cceinterp._checks.repairs.rewriting import Gap
from cceinterp._checks.repairs.spelling import Sync
from cceinterp._checks.repairs.syntax.lookup import arguments
from cceinterp._checks.repairs.syntax.tree import CodeStatement
from cceinterp._mending.model.rehearsal import Forecast, Rehearsal
from cceinterp._mending.model.repair import (
    OPPOSITE,
    Insertion,
    Repair,
    combined,
    id_expression,
    is_plain,
    models,
    other_half,
)
from cceinterp._mending.proposals.wrong_ids import borrowed_ids
from cceinterp._spec.pipes import MTE3, S

_GIVES = ("set", "unlock", "signal")
_CROSSING = re.compile(r"ffts_cross_core_sync|wait_flag_dev|CrossCore|_intra_block")
_SPARE = {"set": 1, "wait": 1, "signal": 2, "await": 2}  # calls too many, of one id
_MOST_STEPS, _MOST_TIERS, _MOST_CHOICES, _MOST_PLANS = 32, 6, 3, 30


def balance(rehearsal: Rehearsal, reuse: bool) -> Repair:
    """Adds what is lacking, a kind of call at a time. With `reuse`, a new call may borrow another's expressions."""
    plans = []
    for plan in islice(_plans(rehearsal, [], reuse), _MOST_PLANS):
        result = rehearsal.after(plan)
        plans.append(((*result.faults, result.stale, result.races), plan))
        if not any(plans[-1][0]):
            break
    return combined(min(plans, key=lambda entry: entry[0])[1])


def _plans(rehearsal: Rehearsal, chosen: list[Repair], reuse: bool) -> Iterator[list[Repair]]:
    now, steps = rehearsal.after(chosen), list[Repair]()
    # A flag that lacks a set as well as a wait may be one whose wait is merely issued first, which is allowed.
    enough = _one_sided(rehearsal.after([])) and not _one_sided(now)
    if len(chosen) < _MOST_STEPS and any(now.faults) and not enough:
        steps = next(filter(None, (_best(rehearsal, chosen, tiers) for tiers in _ways(rehearsal, now, reuse))), [])
    if not steps:
        yield chosen
    for step in steps:
        yield from _plans(rehearsal, [*chosen, step], reuse)


def _best(rehearsal: Rehearsal, chosen: list[Repair], tiers: Iterable[list[Repair]]) -> list[Repair]:
    """The best for each of the lowest counts of stale reads, since one signal may feed reads that another is for.

    It looks no further than the first tier in which a repair leaves no race and no stale read.
    """
    now, weighed = rehearsal.after(chosen), list[tuple[tuple[object, ...], Repair]]()
    for options in tiers:
        for repair in options:
            new = rehearsal.forecast(combined([*chosen, repair]))
            if new and new.stalls <= now.stalls and (new.faults < now.faults or new.races < now.races):
                score = new.stale, new.races, new.faults, repair.rank[:1], new.ordering, repair.rank, len(weighed)
                weighed.append((score, repair))
        if any(score[:2] == (0, 0) for score, _ in weighed):
            break
    groups = groupby(sorted(weighed), key=lambda entry: entry[0][0])
    return [next(group)[1] for _, group in islice(groups, _MOST_CHOICES)]


def _one_sided(forecast: Forecast) -> list[Sync]:
    lacking = forecast.lacking
    return [s for core, s in lacking if lacking[core, s] != lacking[core, other_half(s)]]


def _ways(rehearsal: Rehearsal, now: Forecast, reuse: bool) -> Iterator[Iterable[list[Repair]]]:
    """The likeliest first: a slip in one call, then additions, in tiers by how much of the lack they supply."""
    one_sided, moves = _one_sided(now), [*_moves(rehearsal, now)]
    borrowed = (each for each in borrowed_ids(rehearsal, now) if reuse and _holds(each.insertions[0], rehearsal))
    yield [[*_corrections(rehearsal, now), *borrowed]]
    yield [[move for move in moves if not one_sided and not _loop_rounds(rehearsal, move.insertions[0].gap)]]
    kinds = {sync._replace(id=0) for sync in one_sided or (sync for _, sync in now.lacking)}
    ordered = sorted(kinds, key=lambda kind: (kind.verb not in _GIVES, kind.verb == "signal", -kind.other, kind))
    for _, rivals in groupby(ordered, key=lambda kind: kind.verb == "signal" or kind):  # any mode may be the one meant
        yield (tier for kind in rivals for tier in _tiers(rehearsal, now, kind, reuse))
    yield [moves]


def _tiers(rehearsal: Rehearsal, now: Forecast, kind: Sync, reuse: bool) -> Iterator[list[Repair]]:
    by_gain = defaultdict[int, list[Repair]](list)
    for repair in _additions(rehearsal, now, kind, reuse):
        by_gain[_gain(rehearsal, now, repair)].append(repair)
    for gain in sorted(filter(None, by_gain), reverse=True)[:_MOST_TIERS]:
        yield [each for repair in by_gain[gain] for each in _ranked(rehearsal, repair)]


def _holds(insertion: Insertion, rehearsal: Rehearsal) -> bool:
    return any(model is insertion.model for model in models(insertion.gap, rehearsal.flow))


def _additions(rehearsal: Rehearsal, now: Forecast, kind: Sync, reuse: bool) -> Iterator[Repair]:
    """Each has the rank of its style: a twin, a borrowed id, plain numbers, or a guess."""
    flow = rehearsal.flow
    lacking = [(core, sync.id) for core, sync in now.lacking if sync._replace(id=0) == kind]
    ids = sorted({number for _, number in lacking})
    for gap, passes in flow.passes.items():
        times = Counter(at.core for at in passes)
        plain: list[Insertion] = []
        for number in ids:
            sync = kind._replace(id=number)
            shares = (now.lacking[c, sync] // times[c] or 1 for c, n in lacking if n == number and times[c])
            each = min(shares, default=0)
            calls = [Insertion(gap, sync)] * (each if kind.verb in ("signal", "await") else each > 0)
            plain += calls
            yield from (Repair(tuple(calls[:n]), rank=(2,)) for n in {1, len(calls)} if calls)
        if len(ids) > 1 and plain and max(times.values()) == 1:
            yield Repair(tuple(plain), rank=(2,))
        for model in models(gap, flow) if reuse else ():
            offset = ids[0] - min(sync.id for sync in flow.issued[model])
            if is_plain(model) and any(call.verb == OPPOSITE.get(kind.verb) for call in flow.issued[model]):
                yield Repair((Insertion(gap, kind, model, "twin"),), rank=(0,))
            varies = len(ids) > 1 and len({call.id for call in flow.issued[model]}) > 1
            akin = any((call.verb in OPPOSITE) == (kind.verb in OPPOSITE) for call in flow.issued[model])
            if id_expression(model) and (varies or (akin and not offset)):
                guess = bool(offset) or not is_plain(model)
                yield Repair((Insertion(gap, kind._replace(id=offset), model, "id"),), rank=(3 if guess else 1,))


def _gain(rehearsal: Rehearsal, now: Forecast, repair: Repair) -> int:
    """How many of the lacking calls it adds. In a loop it may add a few more, for priming or draining to make up."""
    added = Counter[tuple[int, Sync]]()
    for insertion in repair.insertions:
        for at in rehearsal.flow.passes[insertion.gap]:
            if (sync := insertion.issues(at)) is None:
                return 0
            if rehearsal.can_issue(at.core, sync):
                added[at.core, sync] += 1
                spare = _SPARE.get(sync.verb, 0) * any(each.block.repeats for each in at.round.outwards())
                if added[at.core, sync] > now.lacking[at.core, sync] + spare:
                    return 0
    return (added & now.lacking).total()


def _loop_rounds(rehearsal: Rehearsal, gap: Gap) -> list[list[Sync]]:
    """What each round issues of the innermost loop around a gap, where that does any work."""
    nearest = (next((r for r in at.round.outwards() if r.block.repeats), None) for at in rehearsal.flow.passes[gap])
    rounds = ([sync for calls in each.issued.values() for sync in calls] for each in dict.fromkeys(nearest) if each)
    return [calls for calls in islice(rounds, 8) if any(sync.verb == "work" for sync in calls)]


def _ranked(rehearsal: Rehearsal, repair: Repair) -> Iterator[Repair]:
    """First comes whether it leaves the rounds of a loop balanced, which matters at other sizes than this run's.

    A signal is tried on each pipe.
    """
    flow, (gap, sync, *_) = rehearsal.flow, repair.insertions[0]
    twin = OPPOSITE.get(sync.verb)
    counts = [Counter(call[:3] for call in calls) for calls in _loop_rounds(rehearsal, gap) if twin]
    evens = [count[twin or "", sync.pipe, sync.other] > count[sync[:3]] for count in counts]
    lopsided = 0 if not evens else -1 if any(evens) else 1
    first, gives, beside = flow.passes[gap][0], sync.verb in _GIVES, flow.issued[gap.statement]
    pipes = {step.sync.pipe for step in flow.cores[first.core].steps if step.sync.verb == "work"} - {S}
    for pipe in sorted(pipes) or [MTE3] if sync.verb == "signal" else [sync.pipe]:
        served = Sync("work", sync.other if sync.verb == "wait" else pipe)
        placed = 0 if served in beside and gap.after == gives else 1 + any(each.verb == "work" for each in beside)
        rank = lopsided, *repair.rank, len(repair.insertions), placed, -first.tick if gives else first.tick
        insertions = (each._replace(sync=each.sync._replace(pipe=pipe)) for each in repair.insertions)
        yield Repair(tuple(insertions), rank=rank)


def _plain_calls(rehearsal: Rehearsal) -> Iterator[tuple[CodeStatement, set[Sync]]]:
    return ((statement, calls) for statement, calls in rehearsal.flow.issued.items() if is_plain(statement))


def _corrections(rehearsal: Rehearsal, now: Forecast) -> Iterator[Repair]:
    """One half differs from the other in its id, its mode, one pipe, or the order of the pipes."""
    lacking = sorted({sync for _, sync in now.lacking})
    for statement, (call, *others) in rehearsal.flow.issued.items():
        crossing = call.verb in ("signal", "await") and _CROSSING.search(arguments(statement.text)[0])
        unmatched = call.verb in ("set", "wait") and other_half(call) in lacking
        if not others and not statement.blocks and (crossing or (unmatched and is_plain(statement))):
            for meant in (sync._replace(pipe=call.pipe) if crossing else sync for sync in lacking):
                differences = sum(a != b for a, b in zip(call, meant, strict=True))
                if meant.verb == call.verb and (differences == 1 or meant[1:] == (call.other, call.pipe, call.id)):
                    yield Repair((Insertion(Gap(statement), meant),), frozenset([statement]), (0, call.verb in _GIVES))


def _moves(rehearsal: Rehearsal, now: Forecast) -> Iterator[Repair]:
    """A call of a faulty flag goes elsewhere in its block."""
    flags = {sync[1:] for sync in (*now.doubled, *(sync for _, sync in now.lacking)) if sync.verb in ("set", "wait")}
    for statement, calls in _plain_calls(rehearsal):
        if any(call[1:] in flags for call in calls):
            for gap in (Gap(other, after) for other in statement.block.statements for after in (False, True)):
                if (
                    gap.statement is not statement
                    and gap in rehearsal.flow.passes
                    and statement in models(gap, rehearsal.flow)
                ):
                    rank = 0, abs(gap.statement.index - statement.index)
                    yield Repair((Insertion(gap, min(calls), statement, "all"),), frozenset([statement]), rank)


def remnants(rehearsal: Rehearsal) -> Repair:
    """Takes out what is left of each unbalanced flag or mutex, so that the races behind it can be mended afresh.

    A helper that other pipes use too stays as it is.
    """
    broken = {sync[1:] for sync in _one_sided(rehearsal.after([])) if sync.verb in OPPOSITE}
    own = ((s, calls) for s, calls in _plain_calls(rehearsal) if len({call[1:3] for call in calls}) == 1)
    return Repair((), frozenset(s for s, calls in own if any(call[1:] in broken for call in calls)))
