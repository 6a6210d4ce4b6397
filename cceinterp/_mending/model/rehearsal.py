"""Weighs a Repair on the recording, in a small part of the time that a rerun takes.

It follows the ordering rules in program order, and goes on past a wait that nothing satisfies. It only ranks repairs:
the checker has the last word.
"""

from __future__ import annotations

from collections import Counter, defaultdict, deque
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import reduce
from operator import or_

from cceinterp._checks.repairs.spelling import EVERY_PIPE, INTRA_BLOCK, Sync
from cceinterp._mending.model.flow import Flow
from cceinterp._mending.model.repair import Repair, combined
from cceinterp._mending.model.trace import SignalGroup, Trace, TraceStep
from cceinterp._spec.loader import load_target
from cceinterp._spec.model import Target
from cceinterp._spec.pipes import PIPES, S

_MOST_WORK = 4_000_000  # instructions replayed
_CROSSING = ("signal", "await")
Program = list[tuple[Sync, TraceStep | None]]  # of one core; an added call has no TraceStep
Added = tuple[tuple[tuple[int, Sync], ...], ...]  # for each core: calls, with the index of the step that follows


@dataclass
class Forecast:
    lacking: Counter[tuple[int, Sync]] = field(default_factory=Counter)  # by core: calls whose other half is there
    unmatched: int = 0  # how many sets, waits, locks and signals lack their other half
    stalls: int = 0  # the times that every core waits for a signal that another has yet to send
    doubled: list[Sync] = field(default_factory=list)  # sets of a flag that is set
    unordered: dict[TraceStep, int] = field(default_factory=dict)  # the work that each races with
    stale: int = 0  # reads of what other cores write that follow no write since the last read of those bytes
    reads_early: bool = False  # whether one of them is not an atomic update, which may well be meant to come first
    ordering: int = 0  # pairs of memory instructions that cannot overlap

    @property
    def faults(self) -> tuple[int, int]:
        return self.unmatched, len(self.doubled)

    @property
    def races(self) -> int:
        return sum(bits.bit_count() for bits in self.unordered.values())


class Rehearsal:
    def __init__(self, traces: Sequence[Trace], flow: Flow) -> None:
        self.traces, self.flow = traces, flow
        self.target = load_target(traces[0].target)
        self.trace_of = [trace for trace in traces for _ in trace.cores]  # by core
        self._forecasts: dict[object, Forecast] = {}
        self._length = sum(len(core.steps) for core in flow.cores)

    def can_issue(self, core: int, sync: Sync) -> bool:
        own = self.target_of(core).pipes[self.flow.cores[core].kind]
        return PIPES[sync.pipe] in own and (sync.verb not in ("set", "wait") or PIPES[sync.other] in own)

    def target_of(self, core: int) -> Target:
        return load_target(self.trace_of[core].target)

    def calls(self, repair: Repair) -> Added | None:
        """None if one of them cannot be told."""
        added: list[list[tuple[int, int, int, Sync]]] = [[] for _ in self.flow.cores]
        for n, insertion in enumerate(repair.insertions):
            skips = insertion.gap.statement.file in self.flow.ascendc  # it does so with what is for the other core
            for at in insertion.passes or self.flow.passes.get(insertion.gap, ()):
                if (sync := insertion.issues(at)) is None:
                    return None
                if self.can_issue(at.core, sync):
                    added[at.core].append((at.position, at.tick, n, sync))
                elif not skips or sync.verb == "signal":
                    return None
        return tuple(tuple((position, sync) for position, _, _, sync in sorted(own)) for own in added)

    def forecast(self, repair: Repair) -> Forecast | None:
        """None if it cannot be told, or if the work allowed for one recording is used up."""
        return self._forecast(repair) if len(self._forecasts) * self._length < _MOST_WORK else None

    def after(self, repairs: Sequence[Repair]) -> Forecast:
        """For repairs that have been weighed before."""
        forecast = self._forecast(combined(repairs))
        assert forecast is not None
        return forecast

    def _forecast(self, repair: Repair) -> Forecast | None:
        if (added := self.calls(repair)) is None:
            return None
        if (forecast := self._forecasts.get((added, repair.removed))) is None:
            forecast = self._forecasts[added, repair.removed] = Forecast()
            first = 0
            for trace in self.traces:
                programs = [self._program(n, added[n], repair) for n in range(first, first + len(trace.cores))]
                _Run(trace, programs, first, forecast).run()
                first += len(trace.cores)
        return forecast

    def _program(self, core: int, added: Sequence[tuple[int, Sync]], repair: Repair) -> Program:
        program: Program = [(step.sync, step) for step in self.flow.cores[core].steps]
        for position, sync in reversed(added):
            program.insert(position, (sync, None))
        if repair.removed:
            gone = {origin for origin, path in self.flow.paths.items() if not repair.removed.isdisjoint(path)}
            return [(sync, step) for sync, step in program if step is None or step.origin not in gone]
        return program


class _Run:
    def __init__(self, trace: Trace, programs: list[Program], first: int, forecast: Forecast) -> None:
        self._trace, self._programs, self._first, self._forecast = trace, programs, first, forecast
        self._done = 0  # the work so far
        self._released: dict[int, int] = {}  # by bit: what had finished when that work released others
        self._meetings = defaultdict[SignalGroup, defaultdict[int, deque[int]]](lambda: defaultdict(deque))
        self._counts = defaultdict[tuple[int, tuple[int, int]], deque[int]](deque)  # by core and counter
        self._short = Counter[tuple[int, tuple[int, int]]]()  # the waits that no signal is left for

    def run(self) -> None:
        if len(self._programs) > 1 or any(sync.verb in _CROSSING for sync, _ in self._programs[0]):
            self._count_signals()
        cores = {n: self._core(n) for n in range(len(self._programs))}
        blocked: dict[int, tuple[int, int]] = {}
        while cores:
            if not (ready := [n for n in cores if n not in blocked or self._counts[n, blocked[n]]]):
                ready = [min(cores)]
                self._forecast.stalls += 1
                self._forecast.unmatched += 1
            for n in ready:
                if counter := next(cores[n], None):
                    blocked[n] = counter
                else:
                    del cores[n]
        for (n, (kind, flag)), counts in self._counts.items():
            self._lacks(n, Sync("await", S, kind, flag), len(counts))
        self._forecast.unmatched += sum(len(own) for meeting in self._meetings.values() for own in meeting.values())

    def _lacks(self, core: int, sync: Sync, times: int = 1) -> None:
        if times:
            self._forecast.lacking[self._first + core, sync] += times
            self._forecast.unmatched += times

    def _count_signals(self) -> None:
        """Finds the counters that get too few. Where nothing signals one, any mode that reaches it might."""
        calls = Counter((n, *sync) for n, own in enumerate(self._programs) for sync, _ in own if sync.verb in _CROSSING)
        sent, taken = Counter[tuple[int, int, int]](), Counter[tuple[int, tuple[int, int]]]()
        for (n, verb, _, mode, flag), times in calls.items():
            if verb == "signal":
                sent[n, mode, flag] += times
            else:
                taken[n, (mode, flag)] += times
        links = {key: self._trace.link(*key) for key in sent}
        for (receiver, counter), times in taken.items():
            ways = {(link, *key[1:]) for key, link in links.items() if link.counter == counter and receiver in link[1]}
            given = sum(min(sent[n, mode, flag] for n in link.senders) for link, mode, flag in ways)
            if given < times:
                self._short[receiver, counter] = times - given
                for link, mode, flag in ways or self._unused_ways(receiver, counter):
                    least = min(sent[n, mode, flag] for n in link.senders)
                    for n in link.senders:
                        key, more = (self._first + n, Sync("signal", S, mode, flag)), least - sent[n, mode, flag]
                        if times - given + more > self._forecast.lacking[key]:
                            self._forecast.lacking[key] = times - given + more

    def _unused_ways(self, receiver: int, counter: tuple[int, int]) -> set[tuple[SignalGroup, int, int]]:
        kind, flag = counter
        tries = [(kind, flag % 16), (kind, flag % 16 + 16)] if kind else [(mode, flag) for mode in (2, 1, 0)]
        ways = ((self._trace.link(n, *way), *way) for n in range(len(self._programs)) for way in tries)
        ways = (way for way in ways if way[1] != 1 or self._trace.cores[receiver].kind == "vector")
        return {way for way in ways if way[0].counter == counter and receiver in way[0].receivers}

    def _signal(self, core: int, sync: Sync, known: int) -> None:
        link = self._trace.link(core, sync.other, sync.id)
        meeting = self._meetings[link]
        meeting[core].append(known)
        if all(meeting[sender] for sender in link.senders):
            known = reduce(or_, (meeting[sender].popleft() for sender in link.senders))
            for receiver in link.receivers:
                self._counts[receiver, link.counter].append(known)

    def _core(self, core: int) -> Iterator[tuple[int, int]]:
        """Yields the counter that it has to wait for."""
        forecast = self._forecast
        finished, issued = [0] * len(PIPES), [0] * len(PIPES)  # before each pipe's next instruction; its own work
        flags = defaultdict[tuple[int, int, int], deque[int]](deque)
        seen: dict[int, int] = {}  # of the writes that feed a read, those that came before the latest
        holders: dict[int, Sync] = {}
        unlocks = defaultdict[int, dict[int, int]](dict)  # by mutex and pipe
        for sync, step in self._programs[core]:
            verb, pipe, other, number = sync
            if step is not None and step.after:
                finished[pipe] = reduce(or_, (self._released.get(bit, 0) for bit in step.after), finished[pipe])
            if verb == "work":
                assert step is not None
                known = finished[pipe] | finished[S]
                if unordered := (step.earlier | step.remote & self._done) & ~known:
                    forecast.unordered[step] = unordered
                if step.feeding:
                    stale = seen.get(step.feeding, 0) == step.feeding & known
                    forecast.stale += stale
                    forecast.reads_early |= stale and not step.atomic
                    seen[step.feeding] = step.feeding & known
                forecast.ordering += known.bit_count()
                issued[pipe] |= step.bit
                self._done |= step.bit
                if step.releases:
                    self._released[step.bit] = known | issued[pipe]
            elif verb == "set":
                pending = flags[pipe, other, number]
                forecast.doubled += [sync] * bool(pending)
                pending.append(finished[pipe] | finished[S] | issued[pipe])
            elif verb == "wait":
                if pending := flags[pipe, other, number]:
                    finished[other] |= pending.popleft()
                else:
                    self._lacks(core, sync._replace(verb="set"))
            elif verb == "barrier" and pipe == EVERY_PIPE:
                finished[S] = reduce(or_, finished + issued)
            elif verb == "barrier":
                finished[pipe] |= issued[pipe]
            elif verb == "lock":
                if holder := holders.get(number):
                    self._lacks(core, holder._replace(verb="unlock"))
                holders[number] = sync
                for by, known in unlocks[number].items():
                    finished[pipe] |= known if by != pipe and not other else 0
            elif verb == "unlock":
                if holders.get(number) == sync._replace(verb="lock"):
                    del holders[number]
                else:
                    self._lacks(core, sync._replace(verb="lock"))
                unlocks[number][pipe] = finished[pipe] | finished[S] | issued[pipe]
            elif verb == "signal":
                self._signal(core, sync, finished[pipe] | finished[S] | issued[pipe])
                finished[pipe] |= issued[pipe] if pipe != S and other != INTRA_BLOCK else 0
            elif verb == "await" and self._short[core, (other, number)]:  # as though credits had been given
                self._short[core, (other, number)] -= 1
                forecast.unmatched += 1
            elif verb == "await":
                if not (counts := self._counts[core, (other, number)]):
                    yield other, number
                finished[pipe] |= counts.popleft() if counts else 0
        for key, pending in flags.items():
            self._lacks(core, Sync("wait", *key), len(pending))
        for holder in holders.values():
            self._lacks(core, holder._replace(verb="unlock"))
