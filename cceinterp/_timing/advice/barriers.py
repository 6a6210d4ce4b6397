"""Finds the flags and narrow barriers that can stand for each barrier on all pipes.

It follows the whole launch with clocks that learn nothing from those barriers. Where two accesses then lack an order,
the last barrier between them gets a flag from the one pipe to the other. So every order that is needed stays.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Sequence

from cceinterp._checks.repairs.spelling import Spelling, Sync, event_ids
from cceinterp._machine.state import Core, Instruction
from cceinterp._semantics.sync.flags import Set
from cceinterp._spec.pipes import PIPES
from cceinterp._timing.advice.clocks import FlagClocks
from cceinterp._timing.advice.hazards import Predecessor
from cceinterp._timing.advice.recording import Playback, RecordedInstruction, Track
from cceinterp._timing.advice.suggestion import Suggestion
from cceinterp._timing.model.costs import ONE_CYCLE
from cceinterp._timing.model.prices import BARRIER, BARRIER_ALL, SET, WAIT, Price
from cceinterp._timing.model.steps import Call, Line

Pair = tuple[int, int]  # the pipe that has to finish, and the one that waits
_PRICES = {role: Price(role, ONE_CYCLE) for role in (SET, WAIT, BARRIER)}


class _BarrierState:
    def __init__(self) -> None:
        self.clocks = FlagClocks()
        self.barrier: Call | None = None  # the latest barrier


class Narrowing:
    def __init__(self) -> None:
        self.needs: dict[Call, set[Pair]] = {}
        self.events: set[tuple[int, int, int]] = set()  # the flags that the kernel uses
        self._cores: defaultdict[Core, _BarrierState] = defaultdict(_BarrierState)
        self._kinds: defaultdict[Call, set[str]] = defaultdict(set)  # for each barrier, the kinds of core that run it
        self._final: set[Call] = set()  # the barriers that end a kernel
        self._inner: set[Call] = set()  # the barriers that something follows

    def issued(self, instruction: Instruction) -> None:
        core = instruction.core
        state = self._cores[core]
        state.clocks.issue(instruction.number)
        if state.barrier:
            self._inner.add(state.barrier)

    def executed(self, instruction: Instruction, role: int, earlier: Sequence[Predecessor]) -> None:
        state, pipe, call = self._cores[instruction.core], instruction.pipe.index, instruction.step.call
        after = [other.number for other in instruction.after]
        for other in state.clocks.run(instruction.number, pipe, role, after, earlier):
            if state.barrier and other.number < state.clocks.barrier:
                self.needs[state.barrier].add((other.pipe, pipe))
        if role == BARRIER_ALL:
            state.barrier = call
            self.needs.setdefault(call, set())
            self._kinds[call].add(instruction.core.kind)
        elif isinstance(action := instruction.plan.action, Set):
            self.events.add(action.key)

    def core_finished(self, core: Core) -> None:
        self._cores.pop(core, None)
        if core.last and core.last.step.price.role == BARRIER_ALL:
            self._final.add(core.last.step.call)

    def suggestions(self, recording: Playback) -> Iterator[tuple[Suggestion, dict[Call, list[Sync]]]]:
        """All barriers go into one, since each that stays would hold up every pipe again."""
        plans = {call: self._stand_ins(recording, call) for call in sorted(self._inner) if recording.own(call)}
        narrowed = {call: plan for call, plan in plans.items() if plan is not None}
        if len(narrowed) < 2 and not any(narrowed.values()):  # a lone one that can go is found as idle
            return
        lines: list[tuple[Line, list[str]]] = []
        for call, plan in narrowed.items():
            spelling = Spelling(call.line.file, recording.in_ascendc(call), recording.launch.target)
            steps = [f"write instead: {spelling.call(sync)}" for sync in plan[:1]] or ["delete it"]
            steps += [f"               {spelling.call(sync)}" for sync in plan[1:]]
            lines.append(
                (call.line, steps + ["keep one such barrier at the end of the kernel"] * (call in self._final))
            )
        what = "this barrier, which stops" if len(lines) == 1 else "these barriers together, which stop"
        share = recording.saving_by(lambda track: _narrowed(track, narrowed))
        yield Suggestion("narrow-barrier", f"narrow {what} every pipe", lines, share), narrowed

    def _stand_ins(self, recording: Playback, call: Call) -> list[Sync] | None:
        """None if the core has no free flag for some pair. The sets come first, so that they wait for no other."""
        pairs = sorted(self.needs[call])
        sets = []
        for source, waiter in (pair for pair in pairs if pair[0] != pair[1]):
            free = [n for n in event_ids(recording.in_ascendc(call)) if (source, waiter, n) not in self.events]
            known = (recording.launch.target.flag_pairs[kind] for kind in self._kinds[call])
            if not free or not all((PIPES[source], PIPES[waiter]) in flags for flags in known):
                return None
            sets.append(Sync("set", source, waiter, free[0]))
        barriers = [Sync("barrier", source) for source, waiter in pairs if source == waiter]
        return [*barriers, *sets, *(sync._replace(verb="wait") for sync in sets)]

    def allows(self, narrowed: dict[Call, list[Sync]]) -> bool:
        """Whether what was found for another launch would do for this one too."""
        for call in self.needs.keys() & narrowed.keys():
            plan = narrowed[call]
            given = {(sync.pipe, sync.pipe if sync.verb == "barrier" else sync.other) for sync in plan}
            if self.needs[call] - given or any(sync[1:] in self.events for sync in plan if sync.verb == "set"):
                return False
        return True


def _narrowed(track: Track, plans: dict[Call, list[Sync]]) -> Track:
    changed = []
    for played in track:
        if played.call not in plans or played is track[-1]:
            changed.append(played)
            continue
        plan = plans[played.call]
        numbers = {sync: -(played.number * 2 * len(PIPES) ** 2 + n) for n, sync in enumerate(plan)}  # unused ones
        for sync, number in numbers.items():
            waits = sync.verb == "wait"
            price = _PRICES[WAIT if waits else SET if sync.verb == "set" else BARRIER]
            after = [numbers[sync._replace(verb="set")]] if waits else []
            changed.append(
                RecordedInstruction(number, played.call, sync.other if waits else sync.pipe, price, None, after, (), ())
            )
    return changed
