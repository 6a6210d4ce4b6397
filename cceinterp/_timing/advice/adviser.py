"""Follows a launch for all kinds of advice, and keeps what holds for every launch of a run."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field

from cceinterp._checks.repairs.spelling import Sync
from cceinterp._diagnostics.finding import listing
from cceinterp._machine.report import Report
from cceinterp._machine.state import Core, Instruction, Launch
from cceinterp._timing.advice.bank_conflicts import bank_conflicts
from cceinterp._timing.advice.barriers import Narrowing
from cceinterp._timing.advice.double_buffers import double_buffers
from cceinterp._timing.advice.hazards import AccessedBytes, Hazards
from cceinterp._timing.advice.idle_cores import idle_cores
from cceinterp._timing.advice.idle_sync import IdleSync, Verdicts, idle_in_all
from cceinterp._timing.advice.recording import Playback
from cceinterp._timing.advice.short_copies import short_copies
from cceinterp._timing.advice.suggestion import Suggestion
from cceinterp._timing.model.costs import Chip
from cceinterp._timing.model.prices import Price
from cceinterp._timing.model.steps import Call, TimedStep
from cceinterp._timing.model.usage import Usage

# The least share of the time that advice must save, unless it only deletes a line or moves an address.
_WORTH_THE_WORK = 0.02
_IDLE_GROUPS_PRICED = 8


@dataclass
class LaunchAdvice:
    """What one launch suggests, and what it needs of the lines that other launches would change."""

    verdicts: Verdicts
    narrowing: Narrowing
    followed: bool  # whether the blocks that ran could be followed
    understood: bool  # whether every block was understood
    suggestions: list[Suggestion] = field(default_factory=list)
    idle: dict[frozenset[Call], Suggestion] = field(default_factory=dict)
    narrowed: list[tuple[Suggestion, dict[Call, list[Sync]]]] = field(default_factory=list)

    def allows(self, narrowed: dict[Call, list[Sync]]) -> bool:
        return self.narrowing.allows(narrowed) if self.understood else self.narrowing.needs.keys().isdisjoint(narrowed)

    def objects(self, suggestion: Suggestion, source: LaunchAdvice) -> bool:
        """Whether it would change a barrier of which this launch may need more than the `source` does."""
        lines = {line for line, _ in suggestion.lines} if suggestion.kind == "double-buffer" else ()
        needs = ((call, pairs) for call, pairs in self.narrowing.needs.items() if call.line in lines)
        return any(not self.understood or pairs - source.narrowing.needs.get(call, set()) for call, pairs in needs)


class Adviser:
    def __init__(self, launch: Launch, chip: Chip) -> None:
        self._hazards: defaultdict[Core, Hazards] = defaultdict(Hazards)
        self._sync, self._narrowing, self._recording = IdleSync(launch), Narrowing(), Playback(launch, chip)

    def issued(self, instruction: Instruction, step: TimedStep) -> None:
        self._sync.issued(instruction, step)
        self._narrowing.issued(instruction)
        self._recording.issued(instruction, step)

    def executed(self, instruction: Instruction, step: TimedStep, price: Price) -> None:
        extents = [AccessedBytes.of(access) for access in instruction.accesses]
        earlier = self._hazards[instruction.core].of(instruction, price.role, extents)
        self._sync.executed(instruction, step, price, earlier)
        self._narrowing.executed(instruction, price.role, earlier)
        self._recording.executed(instruction, price, extents, earlier)

    def core_finished(self, core: Core) -> None:
        self._hazards.pop(core, None)
        for reader in (self._sync, self._narrowing, self._recording):
            reader.core_finished(core)

    def needs(self, report: Report) -> LaunchAdvice:
        """With no suggestions yet, as those take time."""
        sync = self._sync
        verdicts = sync.verdicts(report, self._recording.own)
        return LaunchAdvice(verdicts, self._narrowing, sync.follows(report), sync.understands(report))

    def suggest(self, advice: LaunchAdvice, usage: Usage) -> None:
        recording = self._recording
        advice.suggestions += bank_conflicts(recording, usage)
        if not advice.followed:
            return
        larger = [*idle_cores(recording)]
        if recording.typical:
            larger += (*short_copies(recording), *double_buffers(recording, usage))
        advice.suggestions += filter(_worthwhile, larger)
        advice.narrowed += (pair for pair in self._narrowing.suggestions(recording) if _worthwhile(pair[0]))
        for n, group in enumerate(idle_in_all([advice.verdicts])):
            share = recording.saving_without(group) if n < _IDLE_GROUPS_PRICED else None
            advice.idle[frozenset(group)] = _idle(group, share)


def _worthwhile(suggestion: Suggestion) -> bool:
    return (suggestion.share or 0) >= _WORTH_THE_WORK


def _idle(group: list[Call], share: float | None) -> Suggestion:
    names = listing(dict.fromkeys(call.name for call in group))
    what = f"this {names}: it orders" if len(group) == 1 else f"these {names} calls: they order"
    lines = dict.fromkeys(call.line for call in group)
    return Suggestion(
        "delete-sync", f"delete {what} nothing that is not ordered anyway", [(n, []) for n in lines], share
    )


def safe_in_all(advice: LaunchAdvice, launches: list[LaunchAdvice]) -> Iterator[Suggestion]:
    """Its suggestions, but for those that would take away an order that one of the launches needs."""
    yield from (found for found in advice.suggestions if not any(other.objects(found, advice) for other in launches))
    yield from (found for found, plan in advice.narrowed if all(other.allows(plan) for other in launches))
    idle = set(map(frozenset, idle_in_all(other.verdicts for other in launches))) if advice.idle else set()
    yield from (found for group, found in advice.idle.items() if group in idle)
