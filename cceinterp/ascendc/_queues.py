"""Queues, which hand buffers from one pipe to another with real flags."""

from __future__ import annotations

from collections import deque
from typing import Any

from cceinterp._diagnostics.finding import Fault, plural
from cceinterp._memory.dtypes import DType
from cceinterp.ascendc._buffers import Buffers, Slot
from cceinterp.ascendc._calls import Template, cce, instance, integer, method, required
from cceinterp.ascendc._enums import HardEvent, TPosition
from cceinterp.ascendc._events import EventIds
from cceinterp.ascendc._state import M200, State, here, label
from cceinterp.ascendc._system import signal
from cceinterp.ascendc._tensors import Lease, LocalTensor, element_type, local_tensor

# The positions between which TQue[position] moves data.
_ENDS = {
    **{name: ("GM", name) for name in ("A1", "B1", "C1", "VECIN")},
    **{name: (name, "GM") for name in ("VECOUT", "CO2")},
    **{f"{side}2": (f"{side}1", f"{side}2") for side in "ABC"},
    "CO1": ("CO1", "CO2"),
    "C2PIPE2GM": ("B1", "C2PIPE2GM"),
    "VECCALC": ("VECCALC", "VECCALC"),
}
# The pipe that fills a buffer and the pipe that drains it, by the memories at the two ends.
_PIPES = {
    ("gm", "ubuf"): "MTE2 V",
    ("gm", "cbuf"): "MTE2 MTE1",
    ("gm", "ca"): "MTE2 M",
    ("gm", "cb"): "MTE2 M",
    ("ubuf", "gm"): "V MTE3",
    ("ubuf", "ubuf"): "MTE2 MTE3",
    ("ubuf", "cbuf"): "MTE3 MTE1",
    ("ubuf", "cc"): "V V",
    ("cbuf", "ubuf"): "MTE1 V",
    ("cbuf", "ca"): "MTE1 M",
    ("cbuf", "cb"): "MTE1 M",
    ("cbuf", "bt"): "MTE1 M",
    ("cbuf", "fbuf"): "MTE1 FIX",
    ("cc", "ubuf"): "M V",
    ("cc", "gm"): "M FIX",
}


class TQueBind(Buffers):
    """`TQueBind[TPosition.VECIN, TPosition.VECOUT, depth]()`: a queue between any two positions."""

    @method(4)
    def _construct(self, template: Template) -> None:
        src, dst, *rest = required(template, 3, "TQueBind[TPosition.VECIN, TPosition.VECOUT, 1]()")
        self._connect(instance(src, TPosition, "src"), instance(dst, TPosition, "dst"), *rest)

    def _connect(self, src: TPosition, dst: TPosition, depth: Any, mask: Any = 0) -> None:
        self._ends, self._depth = (src, dst), integer(depth, "depth", 0, 64)
        self._nd2nz = integer(mask, "mask") & 1
        self._position = src if dst is TPosition.GM or src is TPosition.CO1 else dst

    def _bind(self, core: State) -> str:
        space, spaces = core.on_chip(self._position), (core.space(self._ends[0]), core.space(self._ends[1]))
        if spaces not in _PIPES:
            message = f"no queue leads from {label(spaces[0])} to {label(spaces[1])}"
            raise Fault("queue", message, "bind positions that a copy joins, the source first")
        if self._nd2nz and core.target == M200 and spaces == ("gm", "cbuf"):  # that copy goes through UB
            spaces = "ubuf", "cbuf"
        producer, consumer = _PIPES[spaces].split()
        self._ready, self._free = HardEvent[f"{producer}_{consumer}"], HardEvent[f"{consumer}_{producer}"]
        self._waiting: deque[Slot] = deque()
        self._cursor = 0
        return space

    def _open(self, events: EventIds) -> None:
        """At depth 0, each buffer takes its two event ids once, and starts with its free flag set."""
        if not self._depth and self._ready is not HardEvent.V_V:
            for slot in self._slots:
                slot.own_ids = {event: events.take(event) for event in (self._ready, self._free)}
                self._announce(events, slot, self._free)

    @method(1)
    def AllocTensor(self, template: Template, tensor: LocalTensor | None = None) -> LocalTensor:
        """`que.AllocTensor[half]()`: the next free buffer. The producer waits until its last consumer is done.

        At depth 0 it is `que.AllocTensor(tensor)`, which points a LocalTensor at the buffer.
        """
        dtype, events = self._dtype("AllocTensor", template, tensor), self._owner("AllocTensor")
        count = len(self._slots)
        index = next(
            (n % count for n in range(self._cursor, self._cursor + count) if not self._slots[n % count].lease), -1
        )
        if index < 0:
            message = f"{self._name} has no free buffer: {plural(count, 'tensor')} from it may still be in use"
            hint = "call FreeTensor on one first, or give InitBuffer more buffers; the device would spin here for ever"
            holders = [(slot.lease.taken, "AllocTensor", "not freed yet") for slot in self._slots if slot.lease]
            raise events.core.abort(Fault("queue", message, hint), (here(), "AllocTensor", "finds none"), *holders[:4])
        slot, self._cursor = self._slots[index], index + 1
        self._await(events, slot, self._free)
        slot.lease = Lease(here())
        return self._tensor(slot, dtype, tensor)

    @method(1)
    def EnQue(self, _: Template, tensor: LocalTensor) -> None:
        """Hands a tensor to the consumer: sets a flag once the producer's earlier work has finished."""
        events = self._owner("EnQue")
        if (slot := self._held(events, "EnQue", tensor)) is None:
            return
        if 0 < self._depth == len(self._waiting):
            message = f"{self._name} is full: its depth is {self._depth}"
            raise Fault("queue", message, "call DeQue first, or raise the depth in the queue's template arguments")
        self._announce(events, slot, self._ready)
        slot.queued = here()
        self._waiting.append(slot)

    @method(1)
    def DeQue(self, template: Template, tensor: LocalTensor | None = None) -> LocalTensor:
        """`que.DeQue[half]()`: the oldest tensor; at depth 0, `que.DeQue(tensor)`. The consumer waits for its flag."""
        dtype, events = self._dtype("DeQue", template, tensor), self._owner("DeQue")
        slot = next((slot for slot in self._waiting if tensor is None or slot.lease is tensor._lease), None)
        if slot is None:
            message = f"DeQue finds {self._name} {'without this tensor' if self._waiting else 'empty'}"
            raise Fault("queue", message, "call EnQue on the tensor once it has been filled")
        self._waiting.remove(slot)
        slot.queued = None
        if self._ready is HardEvent.V_V:
            cce.pipe_barrier(cce.PIPE_V)
        self._await(events, slot, self._ready)
        return self._tensor(slot, dtype) if tensor is None else tensor

    @method(1)
    def FreeTensor(self, _: Template, tensor: LocalTensor) -> None:
        """Gives a buffer back: sets a flag once the consumer's earlier work has finished."""
        events = self._owner("FreeTensor")
        if (slot := self._held(events, "FreeTensor", tensor)) is None or slot.lease is None:
            return
        self._announce(events, slot, self._free)
        slot.lease.ended, slot.lease = (here(), "FreeTensor"), None

    @method()
    def FreeAllEvent(self, _: Template) -> None:
        """Waits for the flags of the free buffers, so that their event ids can be used again."""
        self._drain(self._with_depth("FreeAllEvent"))

    @method()
    def HasTensorInQue(self, _: Template) -> bool:
        """Whether DeQue would find a tensor."""
        self._with_depth("HasTensorInQue")
        return bool(self._waiting)

    @method()
    def VacantInQue(self, _: Template) -> bool:
        """Whether EnQue would find room."""
        self._with_depth("VacantInQue")
        return len(self._waiting) < self._depth

    @method()
    def GetTensorCountInQue(self, _: Template) -> int:
        """The number of tensors between EnQue and DeQue."""
        self._with_depth("GetTensorCountInQue")
        return len(self._waiting)

    @method()
    def HasIdleBuffer(self, _: Template) -> bool:
        """Whether AllocTensor would find a buffer."""
        self._with_depth("HasIdleBuffer")
        return not all(slot.lease for slot in self._slots)

    def _with_depth(self, call: str) -> EventIds:
        if not self._depth:
            raise Fault("queue", f"a queue of depth 0 has no {call}", "give the queue a depth of 1 or more")
        return self._owner(call)

    def _dtype(self, call: str, template: Template, tensor: Any) -> DType:
        if (tensor is None) != bool(self._depth):
            form = f"tensor = que.{call}[half]()" if self._depth else f"que.{call}(tensor), with a LocalTensor[half]()"
            raise Fault("queue", f"this form of {call} is not for a queue of depth {self._depth}", f"write {form}")
        return (
            element_type(template, f"{call}[half]()") if self._depth else instance(tensor, LocalTensor, "tensor")._dtype
        )

    def _tensor(self, slot: Slot, dtype: DType, tensor: LocalTensor | None = None) -> LocalTensor:
        return local_tensor(slot.pointer.cast(dtype), self._position, slot.size, slot.lease, tensor)

    def _announce(self, events: EventIds, slot: Slot, event: HardEvent) -> None:
        if event is not HardEvent.V_V:
            slot.event = slot.own_ids[event] if slot.own_ids else events.take(event)
            signal(events.core, cce.set_flag, event, slot.event)

    def _await(self, events: EventIds, slot: Slot, event: HardEvent) -> None:
        if slot.event is not None:
            signal(events.core, cce.wait_flag, event, slot.event)
            if not slot.own_ids:
                events.taken[event].discard(slot.event)
            slot.event = None

    def _drain(self, events: EventIds) -> None:
        for slot in self._slots:
            if slot.lease is None:
                self._await(events, slot, self._free)
                for event, number in slot.own_ids.items():
                    events.taken[event].discard(number)

    def _held(self, events: EventIds, call: str, tensor: Any) -> Slot | None:
        """The buffer of a tensor that the kernel holds; None, after a finding, for any other."""
        lease = instance(tensor, LocalTensor, "tensor", "pass a tensor from AllocTensor or DeQue")._lease
        slot = next((slot for slot in self._slots if lease and slot.lease is lease), None)
        if lease and lease.ended:
            problem, hint = f"was already given back by {lease.ended[1]}", "free each tensor once, after its last use"
            others = [(*lease.ended, "given back here")]
        elif slot is None:
            problem, hint = f"is not from {self._name}", "call it on the queue whose AllocTensor gave the tensor"
            others = [(lease.taken, lease.taker, "the tensor is from here")] if lease else []
        elif slot.queued:
            problem, hint = f"is still in {self._name}", "take it out with DeQue first"
            others = [(slot.queued, "EnQue", "queued here")]
        else:
            return slot
        events.core.report(
            Fault("queue", f"{call} is given a tensor that {problem}", hint), (here(), call, ""), *others
        )
        return None


class TQue(TQueBind):
    """`TQue[TPosition.VECIN, depth]()`. The depth bounds the tensors between EnQue and DeQue, not the buffers.

    A third template argument of 1 says that DataCopy fills it with Nd2NzParams, which on dav-m200 ends on MTE3.
    """

    @method(3)
    def _construct(self, template: Template) -> None:
        position, *rest = required(template, 2, "TQue[TPosition.VECIN, 1]()")
        if instance(position, TPosition, "the position") is TPosition.GM:
            raise Fault("address-space", "a queue cannot be in GM", "use a GlobalTensor for data in GM")
        src, dst = _ENDS[position.name]
        self._connect(TPosition[src], TPosition[dst], *rest)
