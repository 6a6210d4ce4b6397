"""Queues, which hand buffers from one pipe to another with real flags, and TBuf, which does not."""

from __future__ import annotations

from collections import deque
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from cceinterp._diagnostics.finding import Fault, plural
from cceinterp._diagnostics.sources import Stack
from cceinterp._machine.pointer import Pointer, bounded
from cceinterp.ascendc._calls import Template, Templated, cce, instance, integer, method, required, round_up
from cceinterp.ascendc._enums import HardEvent, TPosition
from cceinterp.ascendc._state import State, here, label, state
from cceinterp.ascendc._tensors import Lease, LocalTensor, element_type, local_tensor

if TYPE_CHECKING:
    from cceinterp.ascendc._pipe import TPipe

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


@dataclass(eq=False)
class Slot:
    """One buffer of a queue."""

    pointer: Pointer
    size: int
    lease: Lease | None = None  # unless it is free
    queued: Stack | None = None  # the EnQue that it waits in the queue since
    event: int | None = None  # the id of the flag that its last EnQue or FreeTensor set


class Buffers(Templated):
    """What TPipe.InitBuffer gives memory to."""

    _position: TPosition
    _pipe: TPipe | None = None
    _slots: list[Slot]

    def _owner(self, call: str) -> TPipe:
        if self._pipe is None or self._pipe._core is not state(call):
            hint = "call pipe.InitBuffer on it first, on this core, and again after pipe.Reset"
            raise Fault("queue", f"{call} is called on {self._name}, which has no buffers", hint)
        return self._pipe

    def _bind(self, core: State) -> str:
        """Prepares it for new buffers, and gives their memory."""
        return core.on_chip(self._position)

    @property
    def _name(self) -> str:
        return f"the {self._position.name} {type(self).__name__}"

    def __repr__(self) -> str:
        return f"<{self._name}>"


class TBuf(Buffers):
    """`TBuf[TPosition.VECCALC]()`: one buffer for temporary values. It issues no flags."""

    @method(1)
    def _construct(self, template: Template) -> None:
        self._position = instance(template[0], TPosition, "the position") if template else TPosition.VECCALC

    @method(1)
    def Get(self, template: Template, len: int | None = None) -> LocalTensor:
        """`buf.Get[half]()`: all of it, or its first `len` elements."""
        return self._part("Get", template, len, 0)

    @method(1)
    def GetWithOffset(self, template: Template, size: int, bufOffset: int) -> LocalTensor:
        """`size` elements from byte `bufOffset` on."""
        return self._part("GetWithOffset", template, integer(size, "size"), integer(bufOffset, "bufOffset"))

    def _part(self, call: str, template: Template, count: int | None, offset: int) -> LocalTensor:
        dtype = element_type(template, f"{call}[half](...)")
        self._owner(call)
        slot = self._slots[0]
        size = slot.size if count is None else integer(count, "len") * dtype.size
        if offset + size > slot.size:
            message = f"{call} asks for bytes {offset:,} to {offset + size:,} of a TBuf of {slot.size:,}"
            raise Fault("out-of-bounds", message, "the length counts elements here, and bytes in InitBuffer")
        if offset % 32:
            raise Fault("alignment", f"bufOffset is {offset}, not a multiple of 32", "start on a 32-byte boundary")
        pointer = bounded(slot.pointer + offset, round_up(size, 32), f"its tensor of {self._name}")
        return local_tensor(pointer.cast(dtype), self._position, size, slot.lease)


class TQueBind(Buffers):
    """`TQueBind[TPosition.VECIN, TPosition.VECOUT, depth]()`: a queue between any two positions."""

    @method(3)
    def _construct(self, template: Template) -> None:
        src, dst, depth = required(template, 3, "TQueBind[TPosition.VECIN, TPosition.VECOUT, 1]()")
        self._connect(instance(src, TPosition, "src"), instance(dst, TPosition, "dst"), depth)

    def _connect(self, src: TPosition, dst: TPosition, depth: Any) -> None:
        self._ends, self._depth = (src, dst), integer(depth, "depth", 0, 64)
        if not self._depth:
            raise Fault("unsupported", "a queue of depth 0 is not modelled", "use depth 1 and the returning calls")
        self._position = src if dst is TPosition.GM or src is TPosition.CO1 else dst

    def _bind(self, core: State) -> str:
        space, spaces = core.on_chip(self._position), (core.space(self._ends[0]), core.space(self._ends[1]))
        if spaces not in _PIPES:
            message = f"no queue leads from {label(spaces[0])} to {label(spaces[1])}"
            raise Fault("queue", message, "bind positions that a copy joins, the source first")
        producer, consumer = _PIPES[spaces].split()
        self._ready, self._free = HardEvent[f"{producer}_{consumer}"], HardEvent[f"{consumer}_{producer}"]
        self._waiting: deque[Slot] = deque()
        self._cursor = 0
        return space

    @method(1)
    def AllocTensor(self, template: Template) -> LocalTensor:
        """`que.AllocTensor[half]()`: the next free buffer. The producer waits until its last consumer is done."""
        dtype, pipe = element_type(template, "AllocTensor[half]()"), self._owner("AllocTensor")
        count = len(self._slots)
        index = next(
            (n % count for n in range(self._cursor, self._cursor + count) if not self._slots[n % count].lease), -1
        )
        if index < 0:
            message = f"{self._name} has no free buffer: {plural(count, 'tensor')} from it may still be in use"
            hint = "call FreeTensor on one first, or give InitBuffer more buffers; the device would spin here for ever"
            holders = [(slot.lease.taken, "AllocTensor", "not freed yet") for slot in self._slots if slot.lease]
            raise pipe._core.abort(Fault("queue", message, hint), (here(), "AllocTensor", "finds none"), *holders[:4])
        slot, self._cursor = self._slots[index], index + 1
        self._await(pipe, slot, self._free)
        slot.lease = Lease(here())
        return local_tensor(slot.pointer.cast(dtype), self._position, slot.size, slot.lease)

    @method(1)
    def EnQue(self, _: Template, tensor: LocalTensor) -> None:
        """Hands a tensor to the consumer: sets a flag once the producer's earlier work has finished."""
        pipe = self._owner("EnQue")
        if (slot := self._held(pipe, "EnQue", tensor)) is None:
            return
        if len(self._waiting) == self._depth:
            message = f"{self._name} is full: its depth is {self._depth}"
            raise Fault("queue", message, "call DeQue first, or raise the depth in the queue's template arguments")
        if self._ready is not HardEvent.V_V:
            slot.event = pipe._set(self._ready)
        slot.queued = here()
        self._waiting.append(slot)

    @method(1)
    def DeQue(self, template: Template) -> LocalTensor:
        """`que.DeQue[half]()`: the oldest tensor. The consumer waits for its flag."""
        dtype, pipe = element_type(template, "DeQue[half]()"), self._owner("DeQue")
        if not self._waiting:
            raise Fault("queue", f"DeQue finds {self._name} empty", "call EnQue on the tensor once it has been filled")
        slot = self._waiting.popleft()
        slot.queued = None
        if self._ready is HardEvent.V_V:
            cce.pipe_barrier(cce.PIPE_V)
        self._await(pipe, slot, self._ready)
        return local_tensor(slot.pointer.cast(dtype), self._position, slot.size, slot.lease)

    @method(1)
    def FreeTensor(self, _: Template, tensor: LocalTensor) -> None:
        """Gives a buffer back: sets a flag once the consumer's earlier work has finished."""
        pipe = self._owner("FreeTensor")
        if (slot := self._held(pipe, "FreeTensor", tensor)) is None or slot.lease is None:
            return
        if self._free is not HardEvent.V_V:
            slot.event = pipe._set(self._free)
        slot.lease.ended, slot.lease = (here(), "FreeTensor"), None

    @method()
    def FreeAllEvent(self, _: Template) -> None:
        """Waits for the flags of the free buffers, so that their event ids can be used again."""
        self._drain(self._owner("FreeAllEvent"))

    @method()
    def HasTensorInQue(self, _: Template) -> bool:
        return self.GetTensorCountInQue() > 0

    @method()
    def VacantInQue(self, _: Template) -> bool:
        return self.GetTensorCountInQue() < self._depth

    @method()
    def GetTensorCountInQue(self, _: Template) -> int:
        self._owner("GetTensorCountInQue")
        return len(self._waiting)

    @method()
    def HasIdleBuffer(self, _: Template) -> bool:
        self._owner("HasIdleBuffer")
        return not all(slot.lease for slot in self._slots)

    def _await(self, pipe: TPipe, slot: Slot, event: HardEvent) -> None:
        if slot.event is not None:
            pipe._wait(event, slot.event)
            slot.event = None

    def _drain(self, pipe: TPipe) -> None:
        for slot in self._slots:
            if slot.lease is None:
                self._await(pipe, slot, self._free)

    def _held(self, pipe: TPipe, call: str, tensor: Any) -> Slot | None:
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
        pipe._core.report(Fault("queue", f"{call} is given a tensor that {problem}", hint), (here(), call, ""), *others)
        return None


class TQue(TQueBind):
    """`TQue[TPosition.VECIN, depth]()`. The depth bounds the tensors between EnQue and DeQue, not the buffers."""

    @method(2)
    def _construct(self, template: Template) -> None:
        position, depth = required(template, 2, "TQue[TPosition.VECIN, 1]()")
        if instance(position, TPosition, "the position") is TPosition.GM:
            raise Fault("address-space", "a queue cannot be in GM", "use a GlobalTensor for data in GM")
        src, dst = _ENDS[position.name]
        self._connect(TPosition[src], TPosition[dst], depth)
