"""Finds the barriers and flags that order nothing which is not ordered without them.

Beside each pipe's vector clock it keeps what that clock would be without each candidate. A candidate is needed, and
is forgotten, as soon as two accesses to common bytes are ordered only with it.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

from cceinterp._checks.clocks import finished
from cceinterp._machine.report import Report
from cceinterp._machine.state import Core, Instruction, Launch
from cceinterp._semantics.sync.flags import Set, Wait
from cceinterp._semantics.sync.unit_flags import ClearUnitFlags
from cceinterp._spec.pipes import PIPES, S
from cceinterp._timing.advice.hazards import Predecessor
from cceinterp._timing.model.costs import chip_of
from cceinterp._timing.model.prices import BARRIER, BARRIER_ALL, SET, SIGNAL, WORK, Price
from cceinterp._timing.model.steps import Call, TimedStep

Clock = tuple[int, ...]
Candidate = object  # a Call; or all flags of one (source, waiter, id), or of one (source, waiter)
Verdicts = dict[frozenset[Call], bool]  # for calls that can only go together, whether they can


class FinishedWork(NamedTuple):
    """What has finished; and what would have without a candidate, where that is less."""

    clock: Clock
    without: dict[Candidate, Clock]


_NOTHING = FinishedWork((0,) * len(PIPES), {})


class IdleSync:
    def __init__(self, launch: Launch) -> None:
        self._checked = launch.options.checks
        self._trusted = chip_of(launch.target.name) is not None
        self._cores: defaultdict[Core, list[FinishedWork]] = defaultdict(lambda: [_NOTHING] * len(PIPES))
        self._needed: set[Candidate] = set()
        self._covers: dict[Call, set[Candidate]] = {}  # the candidates whose removal includes all that a call does
        self._partners: defaultdict[Call, set[Call]] = defaultdict(set)
        self._final: set[Call] = set()  # barriers that end a kernel, and so may be there for the next one
        self._unfinished = launch.blocks * len(launch.block_cores)

    def issued(self, instruction: Instruction, step: TimedStep) -> None:
        step.known = self._cores[instruction.core][S]

    def core_finished(self, core: Core) -> None:
        self._cores.pop(core, None)
        self._unfinished -= 1
        if core.last and core.last.step.price.role == BARRIER_ALL:
            self._final.add(core.last.step.call)

    def executed(self, instruction: Instruction, step: TimedStep, price: Price, earlier: list[Predecessor]) -> None:
        state, action, role = self._cores[instruction.core], instruction.plan.action, price.role
        pipe, number, call = step.pipe, step.number, step.call
        known = self._join(state[pipe], step.known)
        if role == WORK:
            known = self._work(instruction, known, earlier)
        elif role == SIGNAL:
            known = _finish(known, pipe, number)
            self._require(known, earlier)
        elif isinstance(action, Wait):
            known = self._wait(known, instruction, action)
        elif role in (BARRIER, BARRIER_ALL):
            self._covers[call] = {call}
            reached = _finish(known, pipe, number) if role == BARRIER else FinishedWork((number,) * len(PIPES), {})
            known = self._join(known, reached, [call])
        elif isinstance(action, Set):
            self._partners.setdefault(call, set())
        elif pipe != S or role == SET:  # a mutex, or another core's signal to one pipe
            self._trusted = False
        step.known = state[pipe] = known

    def _wait(self, known: FinishedWork, instruction: Instruction, action: Wait) -> FinishedWork:
        call, source = instruction.step.call, instruction.after[0].step
        candidates: list[Candidate] = [call, action.key, action.key[:2]]
        self._covers.setdefault(call, set(candidates)).intersection_update(
            candidates if call.name == "wait_flag" else ()
        )
        self._partners[call].add(source.call)
        self._partners[source.call].add(call)
        return self._join(known, _finish(source.known, source.pipe, source.number), candidates)

    def _work(self, instruction: Instruction, known: FinishedWork, earlier: list[Predecessor]) -> FinishedWork:
        action = instruction.plan.action
        if isinstance(action, ClearUnitFlags) or any(other.core is not instruction.core for other in instruction.after):
            self._trusted = False  # what these order depends on when they run
            return known
        for other in instruction.after:  # unit flags
            known = self._join(known, _finish(other.step.known, other.pipe.index, other.number))
        self._require(known, earlier)
        return known

    def _require(self, known: FinishedWork, earlier: Iterable[Predecessor]) -> None:
        """As far as these instructions are known to have finished, that has to stay so."""
        if known.without:
            least = [0] * len(PIPES)
            for pipe, number, _ in earlier:
                least[pipe] = max(least[pipe], min(number, known.clock[pipe]))
            self._needed.update(c for c, clock in known.without.items() if any(map(int.__lt__, clock, least)))

    def _join(self, own: FinishedWork, other: FinishedWork, through: Sequence[Candidate] = ()) -> FinishedWork:
        """`own`, after learning `other` through these candidates."""
        if other is own or other is _NOTHING:
            return own
        clock, without = tuple(map(max, own.clock, other.clock)), {}
        for candidate in {*own.without, *other.without, *through} - self._needed:
            less = own.without.get(candidate, own.clock)
            if candidate not in through:
                less = tuple(map(max, less, other.without.get(candidate, other.clock)))
            if less != clock:
                without[candidate] = less
        return FinishedWork(clock, without)

    def understands(self, report: Report) -> bool:
        """Whether it follows the launch, and every block has run to its end."""
        return self.follows(report) and not self._unfinished

    def follows(self, report: Report) -> bool:
        """Whether what ran has no error or race, and is ordered by means that are followed here."""
        faulty = any(found.severity == "error" or found.code == "race" for found in report.diagnostics)
        return self._trusted and not (faulty or report.silenced or report.omitted)

    def verdicts(self, report: Report, own: Callable[[Call], bool]) -> Verdicts:
        """Only calls that are the user's `own` can go."""
        trusted = self._checked and self.understands(report)
        verdicts: Verdicts = {}
        seen: set[Call] = set()
        for call in (*self._covers, *self._partners):
            if call not in seen:
                seen |= (group := self._group(call))
                covers = [self._covers[member] for member in group if member in self._covers]
                idle = bool(covers and set.intersection(*covers) - self._needed)
                verdicts[group] = trusted and idle and all(own(c) and c not in self._final for c in group)
        return verdicts

    def _group(self, call: Call) -> frozenset[Call]:
        """A wait goes together with the sets that it takes, and so on."""
        group, pending = {call}, [call]
        while pending:
            pending += (fresh := self._partners.get(pending.pop(), set()) - group)
            group |= fresh
        return frozenset(group)


def _finish(known: FinishedWork, pipe: int, number: int) -> FinishedWork:
    without = {candidate: tuple(finished(clock, pipe, number)) for candidate, clock in known.without.items()}
    return FinishedWork(tuple(finished(known.clock, pipe, number)), without)


def idle_in_all(launches: Iterable[Verdicts]) -> list[list[Call]]:
    """The groups that can go from every launch that runs any of their lines, in source order."""
    groups: defaultdict[object, set[tuple[frozenset[Call], bool]]] = defaultdict(set)
    for verdicts in launches:
        for group, idle in verdicts.items():
            for call in group:
                groups[call.line, call.name].add((group, idle))
    idle_groups = {
        group
        for found in groups.values()
        for group, _ in found
        if all(groups[call.line, call.name] == {(group, True)} for call in group)
    }
    return sorted(sorted(group) for group in idle_groups)
