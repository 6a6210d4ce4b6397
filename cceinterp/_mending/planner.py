"""From the findings of a run to the edits worth a rerun, the likeliest first."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import islice
from typing import NamedTuple

from cceinterp._checks.repairs.rewriting import Gap
from cceinterp._checks.repairs.syntax.lookup import is_cxx
from cceinterp._diagnostics.edits import Edit
from cceinterp._diagnostics.finding import Diagnostic
from cceinterp._mending.model.flow import Flow
from cceinterp._mending.model.rehearsal import Rehearsal
from cceinterp._mending.model.repair import Repair, combined, edits_of
from cceinterp._mending.model.trace import Trace
from cceinterp._mending.proposals.balance import balance, remnants
from cceinterp._mending.proposals.empty_branches import fillings
from cceinterp._mending.proposals.queues import missing_calls
from cceinterp._mending.proposals.races import RaceMender
from cceinterp._mending.proposals.wrong_ids import borrowed_ids
from cceinterp._spec.pipes import M, V

_UNBALANCED = ("deadlock", "double-set", "unconsumed-flag", "mutex")
MENDABLE = ("race", "queue", *_UNBALANCED)
_MOST_GUESSES = 6
_FFTS_BASE = "set_ffts_base_addr(0)  # on a device, the address that the runtime gives"


class Proposal(NamedTuple):
    edits: list[Edit]
    note: str = ""  # what the user should check
    may_be_faster: bool = False  # whether to try it even though the one before it is proved
    likely: bool = False  # whether a hint may show it, with no rerun
    weighed: bool = False  # whether it comes from the recording, and so is meant for every fault but those of queues
    guessed: bool = False  # whether only a rerun can judge it, so that a hint looks further


def proposals(
    findings: Sequence[Diagnostic], traces: Sequence[Trace], editable: Sequence[str]
) -> Iterator[list[Proposal]]:
    """Groups of rivals. The search follows the best of a group, and comes back for the next if that leads nowhere."""
    races = [finding for finding in findings if finding.code == "race"]
    rehearsal = Rehearsal(traces, Flow(traces, editable)) if traces else None
    if others := [finding for finding in findings if finding.code in MENDABLE and finding.code != "race"]:
        guesses = islice(missing_calls(others, editable), _MOST_GUESSES)
        yield [Proposal(edits, likely=likely) for edits, likely in guesses]
    unbalanced = any(finding.code in _UNBALANCED for finding in findings)
    if rehearsal and unbalanced and all(trace.ended for trace in traces) and any(rehearsal.after([]).faults):
        yield from _balancings(RaceMender(rehearsal))
    if any(finding.code == "deadlock" for finding in findings):
        return
    yield [Proposal([*dict.fromkeys(edit for race in races if "cache" in race.details for edit in race.edits)])]
    yield from (
        [Proposal(race.edits)] for race in races if race.details.get("scope") == "cross-core" and not race.fixes
    )
    if rehearsal and races:
        yield from _orderings(rehearsal, [race for race in races if "cache" not in race.details])
    yield from ([Proposal(race.edits)] for race in races[:_MOST_GUESSES])


def _balancings(mender: RaceMender) -> Iterator[list[Proposal]]:
    """What the recording shows to balance every call comes before what only helps."""
    rehearsal = mender.rehearsal
    if rehearsal.after([]).lacking:
        filled = [_proposal(mender, each) if fits else _guess(rehearsal, each) for each, fits in fillings(rehearsal)]
        yield sorted(filled, key=lambda each: not each.likely)[:_MOST_GUESSES]
    partial = []
    for reuse in (True, False):
        repair = balance(rehearsal, reuse)
        if any(rehearsal.after([repair]).faults):
            partial.append([_proposal(mender, repair)])
        else:
            yield [_proposal(mender, repair)]
    yield [_guess(rehearsal, each) for each in islice(borrowed_ids(rehearsal, rehearsal.after([])), _MOST_GUESSES)]
    yield [_proposal(mender, remnants(rehearsal), "it takes out a flag or a lock that it could not complete")]
    yield from partial


def _orderings(rehearsal: Rehearsal, races: Sequence[Diagnostic]) -> Iterator[list[Proposal]]:
    mender = RaceMender(rehearsal)
    short, loose = mender.plan(fewest_calls=True), mender.plan(fewest_calls=False)
    signals = any(insertion.sync.verb == "signal" for insertion in combined(short).insertions)
    note = "a new signal between cores lets {} come first: check that this is what you mean" * signals
    barriers = {each.sync.pipe for each in combined(short).insertions if each.sync.verb == "barrier"}
    if barriers - {V, M} and any(race.details.get("hazard") == "WAW" for race in races):
        note = note or "a new barrier orders two copies to the same bytes: check that they are meant to overlap"
    rivals = [_proposal(mender, combined(short), note.format("the write"))]
    if rehearsal.after(loose).ordering < rehearsal.after(short).ordering:
        rivals.append(_proposal(mender, combined(loose), note.format("the write"))._replace(may_be_faster=True))
    yield rivals
    if signals:
        yield [_proposal(mender, combined(mender.plan(True, writes_first=False)), note.format("the read"))]


def _guess(rehearsal: Rehearsal, repair: Repair) -> Proposal:
    return Proposal(edits_of(repair, rehearsal.flow, rehearsal.target), guessed=True)


def _proposal(mender: RaceMender, repair: Repair, note: str = "") -> Proposal:
    """With its first signal, a Python kernel gets the base address too. One in C++ must take that from its host."""
    rehearsal, flow, first = mender.rehearsal, mender.rehearsal.flow, dict[Gap, str]()
    for insertion in repair.insertions:
        at = (insertion.passes or flow.passes[insertion.gap])[0]
        needs_base = "set_ffts_base_addr" in rehearsal.target.intrinsics and not flow.cores[at.core].has_ffts_base
        kernel = [*at.round.outwards()][-1].block
        if insertion.sync.verb == "signal" and needs_base and not is_cxx(kernel.file):
            first[Gap(next(statement for statement in kernel.statements if statement in flow.issued))] = _FFTS_BASE
    left = rehearsal.after([repair])
    crosses = any(insertion.sync.verb in ("signal", "await") for insertion in repair.insertions)
    likely = not any(left.faults) and not (crosses and left.reads_early) and mender.mends_all(left)
    return Proposal(edits_of(repair, flow, rehearsal.target, [*first.items()]), note, likely=likely, weighed=True)
