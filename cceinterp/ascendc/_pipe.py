"""TPipe: the owner of on-chip memory and of event ids."""

from __future__ import annotations

from cceinterp._diagnostics.finding import Fault
from cceinterp._diagnostics.sources import Stack
from cceinterp.ascendc._buffers import Buffers, Slot
from cceinterp.ascendc._calls import Template, Templated, cce, function, instance, integer, method, round_up
from cceinterp.ascendc._enums import HardEvent
from cceinterp.ascendc._events import EventIds
from cceinterp.ascendc._queues import TQueBind
from cceinterp.ascendc._state import here, speaking_for, state
from cceinterp.ascendc._system import InitSocState, hard_event

_MAX_BUFFERS = 64
_PRESET = 3  # flags from M to MTE1 that a cube core sets at the start, for the library's matmul


class TPipe(Templated):
    """Gives memory to queues and TBufs. Its destructor runs when the kernel function returns."""

    _made: Stack

    @method()
    def _construct(self, _: Template) -> None:
        self._core = core = state("TPipe")
        if core.pipe is not None:
            fault = Fault("queue", "this core already has a TPipe", "share the first, or call its Destroy() before")
            raise core.abort(fault, (here(), "TPipe", "the second"), (core.pipe._made, "TPipe", "the first"))
        core.pipe, self._made, self._base = self, here(), dict(core.used)
        self._events = EventIds(core)
        self._buffers: list[Buffers] = []
        core.core.at_exit.append(self._destruct)
        InitSocState()
        self._preset = [self._events.announce(HardEvent.M_MTE1) for _ in range(_PRESET * (core.core.kind == "cube"))]

    @method()
    def InitBuffer(self, _: Template, que: Buffers, num: int, len: int | None = None) -> bool:
        """`InitBuffer(que, num, len)` gives a queue `num` buffers of `len` bytes; `InitBuffer(tbuf, len)` gives one."""
        self._alive("InitBuffer")
        instance(que, Buffers, "que", "pass a TQue or a TBuf; make one as TQue[TPosition.VECIN, 1]()")
        if isinstance(que, TQueBind) == (len is None):
            hint = "call InitBuffer(que, num, len) for a queue and InitBuffer(buf, len) for a TBuf"
            raise Fault("operand", f"InitBuffer has the wrong number of arguments for {que._name}", hint)
        count, size = (1, num) if len is None else (integer(num, "num", 1, 255), len)
        size = round_up(integer(size, "len", 1), 32)
        if que._events is not None:
            raise Fault("queue", f"{que._name} already has buffers", "call InitBuffer once, or pipe.Reset() before")
        if count + sum(1 for known in self._buffers for _ in known._slots) > _MAX_BUFFERS:
            raise Fault("queue", f"a TPipe holds at most {_MAX_BUFFERS} buffers", "use fewer, larger buffers")
        space, label = que._bind(self._core), f"its tensor of {que._name}"
        que._slots = [Slot(self._core.allocate(space, cce.uint8, size, label, "queue"), size) for _ in range(count)]
        que._open(self._events)
        que._events = self._events
        self._buffers.append(que)
        return True

    @method(1)
    def FetchEventID(self, template: Template, evt: HardEvent | None = None) -> int:
        """The lowest free id of a pair of pipes, without taking it."""
        return self._events.free_id(hard_event(template or (evt,) * (evt is not None), "FetchEventID"))

    @method(1)
    def AllocEventID(self, template: Template) -> int:
        """`pipe.AllocEventID[HardEvent.MTE2_V]()` takes the lowest free id, until ReleaseEventID."""
        return self._events.take(hard_event(template, "AllocEventID"))

    @method(1)
    def ReleaseEventID(self, template: Template, id: int) -> None:
        """Gives back an id from AllocEventID."""
        event = hard_event(template, "ReleaseEventID")
        if (number := integer(id, "id")) not in self._events.taken[event]:
            raise Fault("queue", f"id {number} of {event} is not taken", "release each id from AllocEventID once")
        self._events.taken[event].remove(number)

    @method()
    def Reset(self, _: Template) -> None:
        """Waits for the queues' flags and takes all memory back, for new calls of InitBuffer."""
        self._alive("Reset")
        self._release("Reset")
        InitSocState()

    @method()
    def Destroy(self, _: Template) -> None:
        """Runs the destructor now, so that another TPipe can be made."""
        self._alive("Destroy")
        self._release("Destroy")
        for number in self._preset:
            self._events.wait(HardEvent.M_MTE1, number)
        cce.pipe_barrier(cce.PIPE_ALL)
        if self._core.core.kind == "coupled":
            cce.dcci(0, cce.ENTIRE_DATA_CACHE)
        self._core.pipe = None

    def _destruct(self) -> None:
        if self._core.pipe is self:
            with speaking_for(self._made):
                self.Destroy()

    def _alive(self, call: str) -> None:
        if state(call).pipe is not self:
            raise Fault("queue", f"{call} is called on a TPipe that is gone", "make the TPipe inside the kernel")

    def _release(self, call: str) -> None:
        for que in self._buffers:
            if isinstance(que, TQueBind):
                self._report_leaks(que)
                que._drain(self._events)
            for slot in que._slots:
                if slot.lease:
                    slot.lease.ended = here(), call
            que._events = None
        self._buffers.clear()
        self._core.used = dict(self._base)

    def _report_leaks(self, que: TQueBind) -> None:
        for slot in que._slots:
            if slot.lease:
                events = [(slot.lease.taken, "AllocTensor", "allocated here")]
                events += [(slot.queued, "EnQue", "queued here, and never taken out")] if slot.queued else []
                hint = f"call {'DeQue and ' * bool(slot.queued)}FreeTensor on it after its last use"
                self._core.report(Fault("queue", f"a tensor of {que._name} is never freed", hint), *events)


@function()
def GetTPipePtr(_: Template) -> TPipe:
    """This core's TPipe."""
    if (pipe := state("GetTPipePtr").pipe) is None:
        raise Fault("queue", "this core has no TPipe", "make one first: pipe = TPipe()")
    return pipe
