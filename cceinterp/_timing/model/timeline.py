"""Places the recorded Steps in time.

The machine runs cores one after another, but they share GM at the same time. So Steps are replayed: a core runs
ahead by itself until it needs GM or another core, and what the cores share moves on only while the record of every
running core reaches further.
"""

from __future__ import annotations

from collections import deque
from collections.abc import Sequence
from heapq import heappop, heappush
from math import ceil, inf

from cceinterp._machine.state import Launch
from cceinterp._spec.pipes import PIPES, S
from cceinterp._timing.model.costs import Chip
from cceinterp._timing.model.prices import BARRIER, BARRIER_ALL, SET, SIGNAL, WAIT, WORK
from cceinterp._timing.model.sampling import sample_of
from cceinterp._timing.model.steps import Instant, Listener, PhysicalCore, TimedStep
from cceinterp._timing.model.traffic import Traffic

_ROUNDING = 1e-6


def _latest(first: Instant, second: Instant) -> Instant:
    return second if second.time > first.time else first


class _Pipe:
    __slots__ = ("core", "drained", "free", "queue", "room", "transferring")

    def __init__(self, core: CoreRecord, begin: Instant, depth: int) -> None:
        self.core = core
        self.queue: deque[tuple[TimedStep, Instant]] = deque()  # each with the instant of its issue
        self.room = deque([begin] * depth)  # when each empty place in the queue became so
        self.free = begin  # when the next instruction can start
        self.drained = begin  # when all that it has started has finished
        self.transferring: Instant | None = None  # since when the head of the queue has been going through GM


class CoreRecord:
    """The Steps of one core in one block, in issue order, that have yet to be replayed."""

    physical: PhysicalCore
    pipes: Sequence[_Pipe]

    def __init__(self, block: int, kind: str, subblock: int | None) -> None:
        self.block, self.kind, self.subblock = block, kind, subblock
        self.steps: deque[TimedStep] = deque()
        self.complete = False

    @property
    def starved(self) -> bool:
        return not self.complete and (not self.steps or self.steps[0].price is None)

    @property
    def finished(self) -> bool:
        return self.complete and not self.steps and not any(pipe.queue for pipe in self.pipes)


class Timeline:
    def __init__(self, launch: Launch, chip: Chip, listeners: Sequence[Listener]) -> None:
        self._depth, self._listeners = chip.queue_depth, listeners
        self.traffic: Traffic[_Pipe] = Traffic(chip.gm, launch.options, sample_of(launch))
        self.end = Instant()
        self.last_slot = 0  # where the block that ends last runs
        self._unstarted = len(launch.chosen)
        self._recorded: deque[list[CoreRecord]] = deque()  # blocks that wait for a slot
        self._running: dict[int, list[CoreRecord]] = {}  # by slot
        self._vacant = [(0, slot, self.end) for slot in range(min(launch.capacity, len(launch.chosen)))]
        self._departures: list[tuple[int, PhysicalCore, int, _Pipe]] = []  # transfers that have yet to start
        self._waiting: dict[TimedStep, dict[CoreRecord, None]] = {}  # the cores that a TimedStep holds up
        self._ready: dict[CoreRecord, None] = {}
        self._replaying = False

    def add_block(self, records: list[CoreRecord]) -> None:
        self._recorded.append(records)

    def close(self) -> bool:
        """Replays all that the machine has executed. False if an interrupt has left the replay in disorder."""
        if self._replaying:
            return False
        self._unstarted = len(self._recorded)
        for records in (*self._running.values(), *self._recorded):
            for record in records:
                record.complete = True
        self.advance()
        return True

    def advance(self) -> None:
        self._replaying = True
        self._ready.update((record, None) for records in self._running.values() for record in records)
        while self._run_ready() and self._next_event():
            pass
        self._replaying = False

    def _run_ready(self) -> bool:
        """False if some core has reached the end of what is recorded of it."""
        recorded = True
        while self._ready:
            record, _ = self._ready.popitem()
            while self._issue(record) + sum(self._drain(pipe) for pipe in record.pipes if pipe.queue):
                pass
            recorded &= not record.starved
            if record.finished:
                self._leave(record)
        return recorded

    def _next_event(self) -> bool:
        vacancy = self._vacant[0][0] if self._vacant and self._unstarted else inf
        departure = self._departures[0][0] if self._departures else inf
        arrival = self.traffic.next_finish()
        soonest = min(vacancy, departure, arrival)
        if soonest == inf:
            return self._widen_a_queue()
        if soonest == vacancy:
            return self._admit()
        if soonest == departure:
            pipe = heappop(self._departures)[-1]
            step = pipe.queue[0][0]
            assert step.transfer is not None and step.price is not None
            self.traffic.start(int(soonest), step.transfer, step.price.cost, pipe)
            return True
        pipe = self.traffic.finish()
        assert pipe.transferring is not None
        self._work(pipe, pipe.transferring, max(ceil(arrival - _ROUNDING), pipe.transferring.time + 1))
        self._ready[pipe.core] = None
        return True

    def _admit(self) -> bool:
        """Gives the next block to the core that became idle first."""
        if not self._recorded:
            return False
        _, slot, begin = heappop(self._vacant)
        self._unstarted -= 1
        self._running[slot] = self._recorded.popleft()
        for record in self._running[slot]:
            record.physical = PhysicalCore(slot, record.kind, record.subblock)
            record.pipes = [_Pipe(record, begin, self._depth) for _ in PIPES]
            self._ready[record] = None
        return True

    def _leave(self, record: CoreRecord) -> None:
        slot = record.physical.slot
        records = self._running.get(slot, [])
        if record in records and all(peer.finished for peer in records):
            del self._running[slot]
            end = max((pipe.drained for peer in records for pipe in peer.pipes), key=lambda instant: instant.time)
            heappush(self._vacant, (end.time, slot, end))
            if end.time > self.end.time:
                self.end, self.last_slot = end, slot

    def _widen_a_queue(self) -> bool:
        """Nothing moves only if a full queue waits for something that is issued later, which the machine allows."""
        for records in self._running.values():
            for record in records:
                if record.steps and not record.pipes[S].queue:
                    record.pipes[record.steps[0].pipe].room.append(record.pipes[S].free)
                    self._ready[record] = None
                    return True
        return False

    def _issue(self, record: CoreRecord) -> bool:
        steps, scalar, moved = record.steps, record.pipes[S], False
        while steps and not scalar.queue:
            step = steps[0]
            pipe = record.pipes[step.pipe]
            if step.price is None:
                if not record.complete:
                    break
            elif pipe is scalar:
                scalar.queue.append((step, scalar.free))
                self._drain(scalar)
            elif pipe.room:
                begin = _latest(scalar.free, pipe.room.popleft())
                scalar.free = scalar.drained = Instant(begin.time + 1, begin, (step.call, S))
                pipe.queue.append((step, scalar.free))
            else:
                break
            steps.popleft()
            moved = True
        return moved

    def _drain(self, pipe: _Pipe) -> bool:
        moved = False
        while pipe.queue and pipe.transferring is None and self._start(pipe):
            moved = True
        return moved

    def _start(self, pipe: _Pipe) -> bool:
        """Places the head of the queue, unless what it waits for has no time yet."""
        (step, issued), record = pipe.queue[0], pipe.core
        assert step.price is not None
        role = step.price.role
        begin = released = _latest(pipe.free, issued)
        for other in step.after:
            if other.done is None:
                self._waiting.setdefault(other, {})[record] = None
                return False
            released = _latest(released, other.done)
        if role == BARRIER_ALL:
            for each in record.pipes:
                if each.queue and each is not pipe:
                    return False
                released = _latest(released, each.drained)
        if role == WORK:
            if step.transfer is None:
                self._work(pipe, released, released.time + step.price.cycles)
            else:
                pipe.transferring = released
                heappush(self._departures, (released.time, record.physical, step.pipe, pipe))
            return True
        blame = step.call, step.pipe
        pipe.free = Instant(released.time + 1, released, blame)
        pipe.drained = _latest(pipe.free, pipe.drained)
        if role in (BARRIER, SIGNAL):
            pipe.free = pipe.drained
        done = pipe.drained if role == SET else pipe.free
        end = done.time
        if role == SIGNAL:
            done = Instant(end + step.price.cost.latency, done, blame)
        self._place(pipe, released if role == WAIT else begin, begin.time, end, done)
        return True

    def _work(self, pipe: _Pipe, begin: Instant, until: int) -> None:
        step = pipe.queue[0][0]
        assert step.price is not None
        blame, cost = (step.call, step.pipe), step.price.cost
        pipe.transferring = None
        done = pipe.free = Instant(until, begin, blame)
        if cost.latency:
            done = Instant(until + cost.latency, done, blame)
        pipe.drained = _latest(done, pipe.drained)
        self._place(pipe, begin, begin.time, done.time, done)

    def _place(self, pipe: _Pipe, dequeued: Instant, start: int, end: int, done: Instant) -> None:
        step, record = pipe.queue.popleft()[0], pipe.core
        if step.pipe != S:
            pipe.room.append(dequeued)
        step.done = done
        if self._waiting:
            self._ready.update(self._waiting.pop(step, ()))
        for listener in self._listeners:
            listener.placed(record.physical, record.block, step, start, end)
        step.after = ()
