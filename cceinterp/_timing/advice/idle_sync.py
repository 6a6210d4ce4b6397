"""Finds the barriers and flags that order nothing which is not ordered without them.

Beside each pipe's vector clock it keeps what that clock would be without each candidate. A candidate is needed, and
is forgotten, as soon as two accesses to common bytes are ordered only with it. Where the race checker's rules are
finer than that (the data cache, other cores, registers of a pipe), all ordering that might matter counts as needed.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from cceinterp._checks.clocks import finished
from cceinterp._checks.races.history import History
from cceinterp._machine.report import Report
from cceinterp._machine.state import Core, Instruction, Launch
from cceinterp._memory.gm import GlobalArray
from cceinterp._semantics.sync.data_cache import Flush
from cceinterp._semantics.sync.flags import Set, Wait
from cceinterp._semantics.sync.unit_flags import ClearUnitFlags
from cceinterp._spec.pipes import PIPES, S
from cceinterp._timing.model.costs import chip_of
from cceinterp._timing.model.prices import BARRIER, BARRIER_ALL, SET, SIGNAL, WORK, Price
from cceinterp._timing.model.steps import Call, TimedStep

Clock = tuple[int, ...]
Candidate = object  # a Call; or all flags of one (source, waiter, id), or of one (source, waiter)
Verdicts = dict[frozenset[Call], bool]  # for calls that can only go together, whether they can
_PAGE_SHIFT = 12
_CROWD = 32  # a cell with more rivals than this drops the empty ones


class Known(NamedTuple):
    """What has finished; and what would have without a candidate, where that is less."""

    clock: Clock
    without: dict[Candidate, Clock]


_NOTHING = Known((0,) * len(PIPES), {})


class _CoreState:
    def __init__(self) -> None:
        self.known = [_NOTHING] * len(PIPES)
        self.histories: defaultdict[object, History] = defaultdict(lambda: History(_PAGE_SHIFT))
        # The number of each pipe's latest instruction of a sort:
        self.work = [0] * len(PIPES)
        self.in_gm = [0] * len(PIPES)
        self.cached = [0] * len(PIPES)  # through the data cache
        self.opaque = [0] * len(PIPES)  # queued, with an effect that no access describes


class IdleSync:
    def __init__(self, launch: Launch) -> None:
        self._trusted = launch.options.checks and chip_of(launch.target.name) is not None
        self._cores: defaultdict[Core, _CoreState] = defaultdict(_CoreState)
        self._needed: set[Candidate] = set()
        self._covers: dict[Call, set[Candidate]] = {}  # the candidates whose removal includes all that a call does
        self._partners: defaultdict[Call, set[Call]] = defaultdict(set)
        self._final: set[Call] = set()  # barriers that end a kernel, and so may be there for the next one
        self._unfinished = launch.blocks * len(launch.block_cores)

    @property
    def whole(self) -> bool:
        """Whether every core has run to its end."""
        return not self._unfinished

    def issued(self, instruction: Instruction, step: TimedStep) -> None:
        step.known = self._cores[instruction.core].known[S]

    def core_finished(self, core: Core) -> None:
        self._cores.pop(core, None)
        self._unfinished -= 1
        if core.last and core.last.step.price.role == BARRIER_ALL:
            self._final.add(core.last.step.call)

    def executed(self, instruction: Instruction, step: TimedStep, price: Price) -> None:
        state, action, role = self._cores[instruction.core], instruction.plan.action, price.role
        pipe, number, call = step.pipe, step.number, step.call
        known = self._join(state.known[pipe], step.known)
        if role == WORK:
            known = self._work(state, instruction, known)
        elif role == SIGNAL:
            known = _finish(known, pipe, number)
            self._require(known, enumerate(state.in_gm))
        elif isinstance(action, Wait):
            known = self._wait(known, instruction, action)
        elif role in (BARRIER, BARRIER_ALL):
            self._covers[call] = {call}
            reached = _finish(known, pipe, number) if role == BARRIER else Known((number,) * len(PIPES), {})
            known = self._join(known, reached, [call])
        elif isinstance(action, Set):
            self._partners.setdefault(call, set())
        elif pipe != S or role == SET:  # a mutex, or another core's signal to one pipe
            self._trusted = False
        step.known = state.known[pipe] = known

    def _wait(self, known: Known, instruction: Instruction, action: Wait) -> Known:
        call, source = instruction.step.call, instruction.after[0].step
        candidates: list[Candidate] = [call, action.key, action.key[:2]]
        self._covers.setdefault(call, set(candidates)).intersection_update(
            candidates if call.name == "wait_flag" else ()
        )
        self._partners[call].add(source.call)
        self._partners[source.call].add(call)
        return self._join(known, _finish(source.known, source.pipe, source.number), candidates)

    def _work(self, state: _CoreState, instruction: Instruction, known: Known) -> Known:
        pipe, number, action = instruction.pipe.index, instruction.number, instruction.plan.action
        if isinstance(action, ClearUnitFlags) or any(other.core is not instruction.core for other in instruction.after):
            self._trusted = False  # what these order depends on when they run
            return known
        for other in instruction.after:  # unit flags
            known = self._join(known, _finish(other.step.known, other.pipe.index, other.number))
        earlier = self._conflicts(state, instruction)
        in_gm = isinstance(action, Flush) or any(type(access.memory) is GlobalArray for access in instruction.accesses)
        if in_gm:
            earlier += enumerate(state.in_gm if pipe == S else state.cached)
            state.in_gm[pipe] = number
            state.cached[S] = number if pipe == S else state.cached[S]
        if pipe != S:
            earlier.append((pipe, state.opaque[pipe] if instruction.accesses else state.work[pipe]))
            state.opaque[pipe] = state.opaque[pipe] if instruction.accesses else number
            state.work[pipe] = number
        self._require(known, [(other, at) for other, at in earlier if not other == pipe == S])
        return known

    def _conflicts(self, state: _CoreState, instruction: Instruction) -> list[tuple[int, int]]:
        """The pipe and number of the earlier accesses that this instruction could race with."""
        cells, found = [], []
        for access in instruction.accesses:
            memory, start = access.memory, access.start
            if type(memory) is GlobalArray:
                memory, start = memory.leader, start + memory.location - memory.leader.location
            if access.region.kind and access.kind == "read":  # an update is ordered as its write is
                continue
            history = state.histories[memory]
            cells.append((history, cell := history.cell(start, access.region.footprint, access.kind)))
            for rival, superseded in cell.rivals.items():
                found += [(pipe.index, other.number) for pipe, other in rival.records.items()]
                if superseded:  # whatever conflicts with those from now on conflicts with this one too
                    rival.records.clear()
        for _, cell in cells:
            cell.records[instruction.pipe] = instruction
        for history, cell in cells:
            if len(cell.rivals) > _CROWD:
                history.drop([rival for rival in cell.rivals if not rival.records])
        return found

    def _require(self, known: Known, earlier: Iterable[tuple[int, int]]) -> None:
        """As far as these instructions are known to have finished, that has to stay so."""
        if known.without:
            least = [0] * len(PIPES)
            for pipe, number in earlier:
                least[pipe] = max(least[pipe], min(number, known.clock[pipe]))
            self._needed.update(c for c, clock in known.without.items() if any(map(int.__lt__, clock, least)))

    def _join(self, own: Known, other: Known, through: Sequence[Candidate] = ()) -> Known:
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
        return Known(clock, without)

    def verdicts(self, report: Report) -> Verdicts:
        """Nothing can go from a launch that was cut short, or that has an error or a race."""
        faulty = any(found.severity == "error" or found.code == "race" for found in report.diagnostics)
        trusted = self._trusted and not (faulty or self._unfinished or report.silenced or report.omitted)
        verdicts: Verdicts = {}
        seen: set[Call] = set()
        for call in (*self._covers, *self._partners):
            if call not in seen:
                seen |= (group := self._group(call))
                covers = [self._covers[member] for member in group if member in self._covers]
                idle = bool(covers and set.intersection(*covers) - self._needed)
                verdicts[group] = trusted and idle and all(c.direct and c not in self._final for c in group)
        return verdicts

    def _group(self, call: Call) -> frozenset[Call]:
        """A wait goes together with the sets that it takes, and so on."""
        group, pending = {call}, [call]
        while pending:
            pending += (fresh := self._partners.get(pending.pop(), set()) - group)
            group |= fresh
        return frozenset(group)


def _finish(known: Known, pipe: int, number: int) -> Known:
    without = {candidate: tuple(finished(clock, pipe, number)) for candidate, clock in known.without.items()}
    return Known(tuple(finished(known.clock, pipe, number)), without)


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
