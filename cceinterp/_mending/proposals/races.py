"""For races: the barriers, flags and signals that could order one, and the choice among them."""

from __future__ import annotations

from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from itertools import islice, product
from typing import NamedTuple

from cceinterp._checks.repairs.placement import RoundTrip, parted, round_trip, shared_levels
from cceinterp._checks.repairs.rewriting import Gap
from cceinterp._checks.repairs.spelling import SIGNAL_IDS, Sync, event_ids, route
from cceinterp._checks.repairs.syntax.lookup import Path
from cceinterp._mending.model.rehearsal import Forecast, Rehearsal
from cceinterp._mending.model.repair import Insertion, Repair, combined, id_expression, is_plain, models
from cceinterp._mending.model.trace import Lines, TraceStep
from cceinterp._spec.pipes import FIX, MTE3, S

_MOST_STEPS, _SITES_TRIED, _MOST_CREDITS = 64, 4, 4
# Of repairs that order the same, the first here is chosen. The first two are what the finding's hint shows.
_PRIMED, _BEFORE_THE_ACCESS, _PRIMED_BY_SLOT, _APART, _ELSEWHERE = range(5)


class RaceSide(NamedTuple):
    core: int
    position: int
    step: TraceStep


class Race(NamedTuple):
    first: RaceSide
    second: RaceSide

    @property
    def lines(self) -> Lines:
        return frozenset((where.file, where.line) for where in (side.step.origin.stack[0] for side in self))

    @property
    def kind(self) -> tuple[int, int, int]:
        """Flags go first and barriers last, as what orders two pipes often orders each with itself."""
        pipes = self.first.step.sync.pipe, self.second.step.sync.pipe
        return 1 if self.first.core != self.second.core else 2 * (pipes[0] == pipes[1]), *pipes


class RaceMender:
    """Mends the races that the checker has reported, one repair at a time."""

    def __init__(self, rehearsal: Rehearsal) -> None:
        self.rehearsal, self._flow = rehearsal, rehearsal.flow
        self._reported = {lines for trace in rehearsal.traces for lines in trace.racing}
        self._sides: dict[TraceStep, RaceSide] = {}
        self._work: dict[int, list[RaceSide]] = {}  # of each trace, by bit
        self._on_pipe = Counter[tuple[int, int]]()  # the work of each core and pipe
        for core, own in enumerate(self._flow.cores):
            work = self._work.setdefault(id(rehearsal.trace_of[core]), [])
            for position, step in enumerate(own.steps):
                if step.bit:
                    work.append(self._sides.setdefault(step, RaceSide(core, position, step)))
                    self._on_pipe[core, step.sync.pipe] |= step.bit

    def plan(self, fewest_calls: bool, writes_first: bool = True) -> list[Repair]:
        """Each step mends as many races as it can, or else only one pair of lines; and orders as little as it can."""
        chosen: list[Repair] = []
        hopeless: set[Lines] = set()
        while len(chosen) < _MOST_STEPS:
            races = self._races(now := self.rehearsal.after(chosen))
            if not (wanted := [race for race in races if self._is_reported(race) and race.lines not in hopeless]):
                break
            race = min(wanted, key=lambda race: race.kind[0])
            # A flag from a pipe further on may order this race and others at once.
            related = [other for other in races if other.kind[::2] == race.kind[::2]]
            firsts = {other.kind: other for other in reversed(related) if fewest_calls and not race.kind[0]}
            targets = (firsts | {race.kind: race}).values()
            options = [option for target in targets for option in self._options(target, related, chosen)]
            before, weighed = self._left(now, race), []
            for n, repair in enumerate(options):
                new = self.rehearsal.forecast(combined([*chosen, repair]))
                if new and new.faults <= now.faults and (left := self._left(new, race)) < before:
                    stale = new.stale if writes_first else -new.stale
                    signals = any(insertion.sync.verb == "signal" for insertion in repair.insertions)
                    score = left, stale, signals, new.races * fewest_calls, new.ordering, new.races, repair.rank
                    weighed.append((score, n))
            if weighed:
                chosen.append(options[min(weighed)[1]])
            else:
                hopeless.add(race.lines)
        for repair in reversed(chosen[:-1]):  # a later repair may have made it needless
            rest = [other for other in chosen if other is not repair]
            if self.rehearsal.after(rest).races == self.rehearsal.after(chosen).races:
                chosen = rest
        return chosen

    def mends_all(self, forecast: Forecast) -> bool:
        """A recording knows less than the checker: it may show races that are none, or miss one that is reported."""
        seen = {line for race in self._races(self.rehearsal.after([])) for line in race.lines}
        return all(lines & seen for lines in self._reported) and not any(map(self._is_reported, self._races(forecast)))

    def _is_reported(self, race: Race) -> bool:
        """A dcci stands for the store that it writes back, which is what a finding names."""
        places = (side.step.origin.stack[0] for side in race if side.step.name != "dcci")
        lines = {(where.file, where.line) for where in places}
        return race.lines in self._reported if lines == race.lines else any(lines <= pair for pair in self._reported)

    def _races(self, forecast: Forecast) -> list[Race]:
        """For each two places in the source, the first race with the latest work of a pipe."""
        found: dict[object, Race] = {}
        for step, bits in forecast.unordered.items():
            second = self._sides[step]
            while bits:
                first = self._work[id(self.rehearsal.trace_of[second.core])][bits.bit_length() - 1]
                found.setdefault((first.step.origin, step.origin, first.core == second.core), Race(first, second))
                bits &= ~self._on_pipe[first.core, first.step.sync.pipe]
        return [*found.values()]

    def _left(self, forecast: Forecast, race: Race) -> int:
        """How many instructions still race like this one."""
        kind, places = race.kind[0] == 1, {side.step.origin for side in race}
        left = 0
        for step, bits in forecast.unordered.items():
            if step.origin in places:
                other = race.first if step.origin == race.second.step.origin else race.second
                left += bool(
                    bits & (step.remote if kind else self._on_pipe[self._sides[step].core, other.step.sync.pipe])
                )
        return left

    def _paths(self, race: Race) -> tuple[Path, Path]:
        return self._flow.paths[race.first.step.origin], self._flow.paths[race.second.step.origin]

    def _options(self, race: Race, related: list[Race], chosen: list[Repair]) -> Iterator[Repair]:
        scope, source, waiter = race.kind
        if not all(self._paths(race)):
            return
        added = self.rehearsal.calls(combined(chosen)) or ()
        used = {sync for calls in self._flow.issued.values() for sync in calls} | {s for own in added for _, s in own}
        used |= {step.sync for core in self._flow.cores for step in core.steps if step.sync.verb != "work"}
        if scope == 1:
            for sender, receiver in (race, race[::-1]):
                yield from self._to_the_handshake(sender, receiver, used)
                yield from self._signals(sender, receiver, used)
        elif scope == 2:
            yield from self._at_one_gap(race, [Sync("barrier", source)])
        elif len(calls := self._hand_over(race.second, source, waiter, used)) != 2:
            yield from self._at_one_gap(race, calls)
        else:
            yield from self._at_one_gap(race, calls)
            pairs = [
                self._paths(each) for each in (race, *related) if each.kind == race.kind and all(self._paths(each))
            ]
            for earlier, later in islice(dict.fromkeys(pairs), _SITES_TRIED):
                yield from self._apart(earlier, later, *calls)
            for trip in _round_trips(pairs, [*map(self._paths, related)]):
                yield from self._primed(trip, calls[0], used)
            if calls[0] in used:
                for number in range(8):
                    yield from self._at_one_gap(race, [call._replace(id=number) for call in calls])

    def _ids(self, side: RaceSide) -> list[int]:
        return event_ids(any(statement.file in self._flow.ascendc for statement in self._flow.paths[side.step.origin]))

    def _hand_over(self, side: RaceSide, source: int, waiter: int, used: Collection[Sync]) -> list[Sync]:
        pairs, calls = self.rehearsal.target_of(side.core).flag_pairs[self._flow.cores[side.core].kind], []
        for pipes in route(pairs, source, waiter):
            number = min(self._ids(side), key=lambda number: Sync("set", *pipes, number) in used)
            calls += [Sync(verb, *pipes, number) for verb in ("set", "wait")]
        return calls

    def _at_one_gap(self, race: Race, calls: Sequence[Sync]) -> Iterator[Repair]:
        """Calls that stand together are balanced on every path. They may go anywhere between the two sides."""
        (first, second), (earlier, later) = race, self._paths(race)
        hinted = Gap(parted(later, earlier))
        for block in dict.fromkeys(statement.block for statement in (*later, *earlier)):
            for gap in (Gap(statement, after) for statement in block.statements for after in (False, True)):
                passes = self._flow.passes.get(gap, ())
                between = [
                    at for at in passes if at.core == first.core and first.position < at.position <= second.position
                ]
                if calls and between:
                    rank = (_BEFORE_THE_ACCESS,) if gap == hinted else (_ELSEWHERE, len(passes), -between[-1].tick)
                    yield Repair(tuple(Insertion(gap, call) for call in calls), rank=rank)

    def _apart(self, earlier: Path, later: Path, gives: Sync, takes: Sync) -> Iterator[Repair]:
        """A set after the producer and a wait before the consumer, in one block."""
        level = shared_levels(earlier, later)
        if level < min(len(earlier), len(later)) and (one := earlier[level]).block is (two := later[level]).block:
            if one.index < two.index and not any(s.escapes for s in one.block.statements[one.index : two.index]):
                yield Repair((Insertion(Gap(one, after=True), gives), Insertion(Gap(two), takes)), rank=(_APART,))

    def _primed(self, trip: RoundTrip, gives: Sync, used: Collection[Sync]) -> Iterator[Repair]:
        """With one id, or with one for each slot where a flag nearby tells the slots apart."""
        ways: list[tuple[tuple[int, ...], Insertion, list[int]]] = [
            ((_PRIMED,), Insertion(trip.take, gives), [gives.id])
        ]
        free = [
            n for n in event_ids(trip.take.statement.file in self._flow.ascendc) if gives._replace(id=n) not in used
        ]
        for model in set(models(trip.take, self._flow)).intersection(models(trip.give, self._flow)):
            slots = sorted({sync.id for sync in self._flow.issued[model]})
            offsets = [0, *(number - slots[0] for number in free)]
            offset = next((n for n in offsets if all(slot + n in free for slot in slots)), None)
            if len(slots) > 1 and offset is not None and id_expression(model):
                call = Insertion(trip.take, gives._replace(id=offset), model, "id")
                ways.append(((_PRIMED_BY_SLOT, not is_plain(model), *model.start), call, [n + offset for n in slots]))
        for (rank, call, ids), (depth, loop) in product(ways, enumerate(trip.loops)):
            yield Repair(
                (
                    *(Insertion(Gap(loop), gives._replace(id=number)) for number in ids),
                    call._replace(sync=call.sync._replace(verb="wait")),
                    call._replace(gap=trip.give),
                    *(Insertion(Gap(loop, after=True), gives._replace(verb="wait", id=number)) for number in ids),
                ),
                rank=(*rank, depth),
            )

    def _to_the_handshake(self, sender: RaceSide, receiver: RaceSide, used: Collection[Sync]) -> Iterator[Repair]:
        """The cores may well meet already, on other pipes than those of the two sides."""
        for side, sends in ((sender, True), (receiver, False)):
            own, steps = side.step.sync.pipe, self._flow.cores[side.core].steps
            for pipe in sorted({step.sync.pipe for step in steps if step.sync.verb in ("work", "signal", "await")}):
                ends = (own, pipe) if sends else (pipe, own)
                calls = self._hand_over(side, *ends, used) if pipe != own else [Sync("barrier", own)] * (own != S)
                for statement in self._flow.paths[side.step.origin] if calls else ():
                    yield Repair(tuple(Insertion(Gap(statement, sends), call) for call in calls), rank=(len(calls),))

    def _signals(self, sender: RaceSide, receiver: RaceSide, used: Collection[Sync]) -> Iterator[Repair]:
        """A signal after one side and a wait before the other. A reader may start with credits, as for a ring."""
        flow, target = self._flow, self.rehearsal.target_of(sender.core)
        one, two = flow.cores[sender.core], flow.cores[receiver.core]
        taken = {sync.id for sync in used if sync.verb in ("signal", "await")}
        ids = [number for number in SIGNAL_IDS if number not in taken]
        reads = sender.step.feeding & receiver.step.bit
        if len(ids) < 2 or "ffts_cross_core_sync" not in target.intrinsics:
            return
        if not reads and not receiver.step.feeding & sender.step.bit:  # nothing tells which of two writes should win
            return
        pipe, calls = sender.step.sync.pipe, list[Sync]()
        if pipe == S:
            calls = self._hand_over(sender, S, pipe := FIX if one.kind == "cube" else MTE3, used)
        mode = 0 if one.block != two.block else 1 if one.kind == two.kind else 2
        calls.append(Sync("signal", pipe, mode, ids[0]))
        wait = Sync("await", S, 0, ids[0])
        if mode == 0 and one.kind != two.kind:
            calls, wait = [*calls, wait, Sync("signal", pipe, 2, ids[1])], wait._replace(id=ids[1])
        gives, takes = flow.paths[sender.step.origin], flow.paths[receiver.step.origin]
        loops = [next((s for s in path if s.kind == "loop"), None) for path in (gives, takes)]
        for give, take in product((Gap(s, after=True) for s in gives), map(Gap, takes)):
            times = [
                sum(at.core == side.core for at in flow.passes.get(gap, ()))
                for side, gap in ((sender, give), (receiver, take))
            ]
            if times[0] == times[1]:
                main = (*(Insertion(give, call) for call in calls), Insertion(take, wait))
                yield Repair(main, rank=(0, -give.statement.depth, -take.statement.depth))
                if reads and loops[0] and loops[1] and calls[-1].other == mode:
                    credit = Insertion(Gap(loops[0]), calls[-1]), Insertion(Gap(loops[1], after=True), wait)
                    yield from (Repair(main + credit * n, rank=(n,)) for n in range(1, _MOST_CREDITS + 1))


def _round_trips(pairs: list[tuple[Path, Path]], related: list[tuple[Path, Path]]) -> Iterator[RoundTrip]:
    """For the first few pairs of sides; and one that spans them all, from the first that waits in any related pair."""
    trips = [trip for pair in dict.fromkeys(pairs) if (trip := round_trip(*pair))]
    yield from trips[:_SITES_TRIED]
    if trips:
        block = trips[0].take.statement.block
        takes = [statement.index for _, later in related for statement in later if statement.block is block]
        gives = [trip.give.statement.index for trip in trips if trip.give.statement.block is block]
        held = block.statements[min([trips[0].take.statement.index, *takes]) : max(gives) + 1]
        if not any(statement.escapes for statement in held):
            yield RoundTrip(Gap(held[0]), Gap(held[-1], after=True), trips[0].loops)
