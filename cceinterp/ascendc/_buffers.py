"""On-chip memory without flags: TBuf, LocalMemAllocator, and what a queue has in common with a TBuf."""

from __future__ import annotations

from dataclasses import dataclass, field

from cceinterp._diagnostics.finding import Fault
from cceinterp._diagnostics.sources import Stack
from cceinterp._memory.pointer import Pointer, bounded
from cceinterp.ascendc._calls import Template, Templated, instance, integer, method, round_up
from cceinterp.ascendc._enums import HardEvent, Hardware, TPosition
from cceinterp.ascendc._events import EventIds
from cceinterp.ascendc._state import State, here, state
from cceinterp.ascendc._tensors import Lease, LocalTensor, element_type, local_tensor


@dataclass(eq=False)
class Slot:
    """One buffer of a queue."""

    pointer: Pointer
    size: int
    lease: Lease | None = None  # unless it is free
    queued: Stack | None = None  # the EnQue that it waits in the queue since
    event: int | None = None  # the id of the flag that its last EnQue or FreeTensor set
    # The event ids that it keeps for good, in a queue of depth 0.
    own_ids: dict[HardEvent, int] = field(default_factory=dict)


class Buffers(Templated):
    """What TPipe.InitBuffer gives memory to."""

    _position: TPosition
    _events: EventIds | None = None
    _slots: list[Slot]

    def _owner(self, call: str) -> EventIds:
        if self._events is None or self._events.core is not state(call):
            hint = "call pipe.InitBuffer on it first, on this core, and again after pipe.Reset"
            raise Fault("queue", f"{call} is called on {self._name}, which has no buffers", hint)
        return self._events

    def _bind(self, core: State) -> str:
        """Prepares it for new buffers, and gives their memory."""
        return core.on_chip(self._position)

    def _open(self, events: EventIds) -> None:
        """It has just been given its buffers."""
        raise NotImplementedError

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

    def _open(self, events: EventIds) -> None:
        self._slots[0].lease = Lease(here(), "InitBuffer")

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


class LocalMemAllocator(Templated):
    """`LocalMemAllocator[Hardware.UB]()`: hands out one buffer from address 0 on, with no padding and no TPipe."""

    @method(1)
    def _construct(self, template: Template) -> None:
        self._hardware = instance(template[0], Hardware, "the template argument") if template else Hardware.UB
        self._space, self._head = state("LocalMemAllocator").on_chip(self._hardware.value), 0

    @method(3)
    def Alloc(self, template: Template, tileSize: int | None = None) -> LocalTensor:
        """`Alloc[half, count]()` or `Alloc[half](count)`: the next elements. A TPosition may precede the dtype."""
        position = self._hardware.value
        if template and isinstance(template[0], TPosition):
            position, template = template[0], template[1:]
        if len(template) + (tileSize is not None) != 2 or not template:
            raise Fault("operand", "Alloc needs a dtype and one count", "write Alloc[half, n]() or Alloc[half](n)")
        if state("Alloc").space(position) != self._space:
            raise Fault("address-space", f"{position} is not in {self._hardware}", "use that buffer's own allocator")
        count = integer(template[1] if tileSize is None else tileSize, "tileSize", 1)
        tensor = LocalTensor[template[0]](position, self._head, count)
        self._head += count * tensor._dtype.size
        return tensor

    @method()
    def GetCurAddr(self, _: Template) -> int:
        """The byte address of the next tensor."""
        return self._head
