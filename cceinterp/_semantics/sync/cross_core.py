"""Counting signals between cores."""

from __future__ import annotations

from collections import defaultdict, deque
from collections.abc import Iterable, Sequence

from cceinterp._decode.op import Op
from cceinterp._diagnostics.finding import Fault, listing, plural
from cceinterp._machine.actions import drain, proceed, release
from cceinterp._machine.state import Action, Awaited, Core, Instruction, Launch, SyncState
from cceinterp._semantics.sync.flags import pipe_index
from cceinterp._spec.pipes import S

_CAPACITY = 15
_INTRA_BLOCK = 4  # the mode in which a cube core pairs with one vector core
_SECOND_CORE = 16  # in that mode, the cube's ids for vector core 1 start here


Count = tuple[Instruction, ...]  # one signal, or the set of them that together raise a counter


class Counter:
    def __init__(self) -> None:
        self.pending: deque[Count] = deque()
        self.received = 0
        self.taken = 0
        self.waits: deque[Instruction] = deque(maxlen=_CAPACITY)  # the latest that have executed


class Counters(SyncState):
    def __init__(self, core: Core) -> None:
        self.core = core
        self.by_id: defaultdict[tuple[str, int], Counter] = defaultdict(Counter)
        self.sent: dict[tuple[int, int], Instruction] = {}  # the latest signal of each (mode, id)

    def rows(self) -> tuple[str, ...]:
        rows = [f"{kind} counter {n}: {len(c.pending)}" for (kind, n), c in sorted(self.by_id.items()) if c.received]
        for (_, mode, flag), meeting in _pending(self.core.launch).meetings.items():
            if signals := meeting.get(self.core):
                count = plural(len(signals), "signal")
                rows.append(f"cross-core id {flag}, mode {mode}: {count} that other cores have yet to match")
        return tuple(rows)


def _counters(core: Core) -> Counters:
    if "cross-core" not in core.sync:
        core.sync["cross-core"] = counters = Counters(core)
        _pending(core.launch).counters.append(counters)
    return core.sync["cross-core"]


class PendingSignals:
    """The signals that wait for those of other cores, by (group, mode, id) and sender."""

    def __init__(self, launch: Launch) -> None:
        self.launch = launch
        self.meetings: defaultdict[tuple[object, int, int], dict[Core, deque[Count]]] = defaultdict(dict)
        self.counters: list[Counters] = []
        launch.at_end.append(self._leftovers)

    def _leftovers(self) -> None:
        for counters in self.counters:
            for key, counter in counters.by_id.items():
                if counter.pending:
                    flag, counts = key[1], plural(len(counter.pending), "count")
                    message = f"cross-core counter {flag} of {counters.core.name} holds {counts} when the kernel ends"
                    hint = "let that core wait once for each signal that it is sent"
                    self._left(message, counter.pending[-1], hint, "twin" * _only_twin_waits(counters.core, key))
        for (_, mode, flag), meeting in self.meetings.items():
            for signals in meeting.values():
                message = f"a mode {mode} signal on id {flag} still lacks those of other cores when the kernel ends"
                self._left(message, signals[-1], "send it equally often from every core that takes part")

    def _left(self, message: str, count: Count, hint: str, variant: str = "") -> None:
        fault = Fault("unconsumed-flag", message, f"{hint}; a leftover reaches the next kernel", severity="warning")
        self.launch.fault(fault, count[-1], label="no wait takes this signal", variant=variant)


def _only_twin_waits(core: Core, key: tuple[str, int]) -> bool:
    """Whether a core has never waited on a counter, while the other vector core of its block has taken every count."""
    peers = [peer for peer in core.peers if peer is not core and peer.kind == core.kind and "cross-core" in peer.sync]
    twins = [_counters(peer).by_id.get(key) for peer in peers]
    return not _counters(core).by_id[key].taken and any(twin and twin.taken and not twin.pending for twin in twins)


def _pending(launch: Launch) -> PendingSignals:
    return launch.sync.get("cross-core") or launch.sync.setdefault("cross-core", PendingSignals(launch))


def _group(core: Core, mode: int) -> tuple[object, int]:
    """Which cores' signals have to meet, and how many of them there are."""
    if mode == 0:
        return core.kind, len(core.launch.chosen) * core.launch.block_cores.count(core.kind)
    return (core.block, core.kind), core.launch.block_cores.count(core.kind) if core.launch.kind == "mix" else 2


class Signal(Action):
    def __init__(self, pipe: int, mode: int, flag: int) -> None:
        self.pipe, self.mode, self.flag = pipe, mode, flag

    def issue(self, instruction: Instruction) -> None:
        core = instruction.core
        if self.mode and len(core.peers) == 1 and (self.mode, core.kind) != (1, "vector"):
            message = f"a mode {self.mode} signal goes to another core of the block, and a {core.kind} launch has none"
            raise Fault("wrong-core", message, 'launch it as @ci.kernel(core="mix")')
        if self.mode == _INTRA_BLOCK and core.kind == "cube" and 1 + self.flag // _SECOND_CORE >= len(core.peers):
            raise Fault(
                "wrong-core", "the signal goes to vector core 1, and this block has only one", "launch it as 1:2"
            )
        _counters(core).sent[self.mode, self.flag] = instruction

    def execute(self, instruction: Instruction) -> bool:
        core, pipe = instruction.core, instruction.pipe
        release(instruction)
        # ffts_cross_core_sync acts as a barrier too. On the scalar pipe, that would reach all that is issued later.
        if pipe.index != S and self.mode != _INTRA_BLOCK:
            drain(instruction)
        count = (instruction,)
        if self.mode == _INTRA_BLOCK:
            if core.kind == "cube":
                _deliver(count, [core.peers[1 + self.flag // _SECOND_CORE]], ("intra-block", self.flag % _SECOND_CORE))
            else:
                _deliver(count, core.peers[:1], ("intra-block", self.flag + _SECOND_CORE * core.subblock))
            return True
        group, size = _group(core, self.mode)
        if len(core.peers) == 1 and self.mode:  # in a pure vector launch, neighbouring blocks share a group
            group = core.block // 2, core.kind
        meeting = _pending(core.launch).meetings[group, self.mode, self.flag]
        meeting.setdefault(core, deque()).append(count)
        if len(meeting) == size:
            senders = list(meeting)
            counts = [meeting[sender].popleft() for sender in senders]
            for sender in senders:
                if not meeting[sender]:
                    del meeting[sender]
            together = tuple(signal for (signal,) in counts)
            receivers = [peer for peer in core.peers if peer.kind != core.kind] if self.mode == 2 else senders
            _deliver(together, receivers, ("cross-core", self.flag))
        return True


def _deliver(count: Count, receivers: Iterable[Core], name: tuple[str, int]) -> None:
    for core in receivers:
        counter = _counters(core).by_id[name]
        counter.pending.append(count)
        counter.received += 1
        if counter.received > _CAPACITY:
            message = f"counter {name[1]} of {core.name} may have to hold more than {_CAPACITY} signals"
            hint = f"let the receiver send credits back on another id, so that at most {_CAPACITY} are ever outstanding"
            fault = Fault("double-set", message, hint)
            if (behind := counter.taken - (counter.received - _CAPACITY)) < 0:
                core.launch.fault(fault, count[-1], label="this one may overflow it")
            else:  # a wait has made room, though perhaps only by luck
                for hook in core.hooks.presumed:
                    hook(counter.waits[-1 - behind], count, fault)


class WaitForSignal(Action):
    def __init__(self, pipe: int, kind: str, flag: int) -> None:
        self.pipe, self.name = pipe, (kind, flag)

    def execute(self, instruction: Instruction) -> bool:
        counter = _counters(instruction.core).by_id[self.name]
        if not counter.pending:
            return False
        count = counter.pending.popleft()
        counter.taken += 1
        counter.waits.append(instruction)
        proceed(instruction, count)
        return True

    def awaited(self, instruction: Instruction) -> Awaited:
        core, (kind, flag) = instruction.core, self.name
        what = f"{kind} counter {flag}"
        for (_, mode, sent), meeting in _pending(core.launch).meetings.items():
            if sent == flag and meeting and _would_reach(next(iter(meeting)), mode, core):
                return _incomplete(what, meeting, mode)
        for pending in (queued for peer in core.peers for pipe in peer.pipes for queued in pipe.queue):
            if isinstance(action := pending.plan.action, Signal) and action.flag == flag:
                return Awaited(what, "", [(pending, f"its signal is queued behind a wait of {pending.pipe.name}")])
        return Awaited(what, *_no_signal(core, self.name))


def _no_signal(core: Core, name: tuple[str, int]) -> tuple[str, list[tuple[Instruction, str]]]:
    """Why no signal is on its way to a counter, and the one that comes closest."""
    counters, flag = _counters(core).by_id, name[1]
    sent = [(mode, signal) for peer in core.peers for (mode, n), signal in _counters(peer).sent.items() if n == flag]
    if taken := counters[name].taken:
        if ended := [signal for _, signal in sent if signal.core.returned]:
            hint = f"it has taken {plural(taken, 'signal')} and the sender has ended: let both loops run equally often"
            return hint, [(ended[0], "the last signal on this id")]
    elif astray := [(mode, signal) for mode, signal in sent if mode < 3 and not _would_reach(signal.core, mode, core)]:
        mode, signal = astray[0]
        if signal.core is not core:
            wanted = "2" if signal.core.kind != core.kind else "0 or 1"
            hint = f"a mode {mode} signal from a {signal.core.kind} core does not reach this one: use mode {wanted}"
            return hint, [(signal, f"this signal has the right id, but mode {mode}")]
    if not taken:
        for (_, other), counter in sorted(counters.items(), key=lambda item: item[1].taken):
            if counter.pending and not counter.taken and counter.pending[0][0].core.kind != core.kind:
                hint = f"nothing has waited for the signal on id {other}: make the signal and the wait name the same id"
                return hint, [(counter.pending[0][0], "this signal nearly matches")]
    others = [peer for peer in core.peers if peer is not core and not peer.returned]
    if any(pipe.queue for peer in others for pipe in peer.pipes[1:]):
        return "", []
    if any(peer.kind != core.kind for peer in others):
        return "the other cores of the block wait too: check that each signals before it waits, on the right id", []
    return f"no core has a signal left for it: each wait on id {flag} needs a signal of its own", []


def _would_reach(sender: Core, mode: int, receiver: Core) -> bool:
    return (mode == 0 or sender.peers is receiver.peers) and (sender.kind == receiver.kind) == (mode != 2)


def _incomplete(what: str, meeting: dict[Core, deque[Count]], mode: int) -> Awaited:
    sender, signals = next(iter(meeting.items()))
    launch, size = sender.launch, _group(sender, mode)[1]
    near = [(signals[0][0], f"only {len(meeting)} of {size} {sender.kind} cores have sent this")]
    if mode == 0 and len(launch.chosen) > launch.capacity:
        return Awaited(what, f"mode 0 needs every block on the chip at once: launch at most {launch.capacity}", near)
    group: Sequence[Core] = launch.resident if mode == 0 else sender.peers
    missing = [f"({core.name})" for core in group if core.kind == sender.kind and core not in meeting][:3]
    who = f"; {listing(missing)} did not" if missing else ""
    scope = "of the launch" if mode == 0 else "of the block"
    return Awaited(what, f"in mode {mode} every {sender.kind} core {scope} must signal, even an idle one{who}", near)


def ffts_cross_core_sync(op: Op, *, pipe: int, mode: int, flag_id: int, needs_base: bool = False) -> Action:
    if mode == 1 and op.kind != "vector":
        raise Fault("wrong-core", "mode 1 joins the two vector cores of a block", "put it under `if is_vector():`")
    if needs_base and op.register_or_none("ffts_base_addr") is None:
        hint = "call set_ffts_base_addr first: on a device with the address that the runtime gives, and here 0 will do"
        op.warn("unset-register", f"{op.name} needs the FFTS base address, which this kernel has not set", hint)
    return Signal(pipe_index(op, pipe), mode, flag_id)


def wait_flag_dev(op: Op, *, flag_id: int, pipe: int | None = None) -> Action:
    return WaitForSignal(S if pipe is None else pipe_index(op, pipe), "cross-core", flag_id)


def _intra_block_id(op: Op, flag_id: int) -> int:
    if flag_id >= _SECOND_CORE and op.kind != "cube":
        message = f"{op.name} on a vector core takes an id below {_SECOND_CORE}, not {flag_id}"
        raise Fault("operand", message, f"only the cube core adds {_SECOND_CORE}, to name vector core 1")
    return flag_id


def set_intra_block(op: Op, *, pipe: int, flag_id: int) -> Action:
    return Signal(pipe_index(op, pipe), _INTRA_BLOCK, _intra_block_id(op, flag_id))


def wait_intra_block(op: Op, *, pipe: int, flag_id: int) -> Action:
    return WaitForSignal(pipe_index(op, pipe), "intra-block", _intra_block_id(op, flag_id))
