"""The rules of queues and of InitBuffer, from the notes that instrument/ascendc.py has the child send.

It proves that on the path that a run takes, no queue is exhausted, overfilled or read while empty, and no tensor is
freed twice. It misses a tensor that is never freed, and the use of a freed one whose buffer has been allocated again.

Whether a rule is broken is read from the library's own objects. What is kept here says where things happened.
"""

from __future__ import annotations

import re
from bisect import insort
from collections import defaultdict
from dataclasses import dataclass, field
from typing import Any

from cceinterp._cxx import wire
from cceinterp._diagnostics.finding import Fault, plural
from cceinterp._diagnostics.sources import Stack, source_line
from cceinterp._machine.state import Core, Instruction, site
from cceinterp._memory.dtypes import uint8

Note = Any  # the values and facts of a QueueNote, as attributes
Part = tuple[Stack, str]  # a call, and its part in a finding

# TPosition, in order, with the buffer of each on a split core.
_POSITIONS = {"GM": "gm", "A1": "cbuf", "A2": "ca", "B1": "cbuf", "B2": "cb", "C1": "cbuf", "C2": "bt", "CO1": "cc"}
_POSITIONS |= {"CO2": "gm", "VECIN": "ubuf", "VECOUT": "ubuf", "VECCALC": "ubuf", "SPM": "cbuf", "TSCM": "cbuf"}
_POSITIONS |= {"C2PIPE2GM": "fbuf"}
_SPLIT = dict(enumerate(_POSITIONS.values()))
_COUPLED = dict(enumerate((_POSITIONS | {"C1": "ubuf", "C2": "cc", "CO2": "ubuf"}).values()))
_CO1 = list(_POSITIONS).index("CO1")
_OBJECT = re.compile(r"[\w.]*\w(?:\[[^\[\]]*\])?(?=\s*(?:\.|->)\s*(?:template\s+)?$)")


def spaces(core: Core) -> dict[int, str]:
    """The buffer behind each TPosition."""
    return _COUPLED if core.kind == "coupled" else _SPLIT


@dataclass
class QueueBuffer:
    start: int
    end: int
    made: Stack  # the call of InitBuffer that made it
    taken: Stack = ()
    queued: Stack = ()
    # Each time that it was free: after which instruction, up to which, and by which calls it was taken and freed.
    gaps: list[list[Any]] = field(default_factory=list)


class QueueChecker:
    """For one core. There is a method for each event."""

    def __init__(self) -> None:
        self.buffers: dict[int, QueueBuffer] = {}  # by handle
        # By the length in elements that SetGlobalBuffer was given, or None: the addresses in order; each one's end.
        self.starts: defaultdict[int | None, list[int]] = defaultdict(list)
        self.ranges: dict[tuple[int | None, int], tuple[int, Stack]] = {}

    def declared(self, core: Core, here: Stack, note: Note) -> None:
        length, address = getattr(note, "number0", None), note.address % (1 << wire.ADDRESS_BITS)
        end = address + ((length or 0) * note.bits + 7) // 8
        if (known := self.ranges.get((length, address))) is None:
            insort(self.starts[length], address)
        if known is None or known[0] < end:
            self.ranges[length, address] = end, here

    def hinted(self, core: Core, here: Stack, note: Note) -> None:
        """For the estimate of time, which takes the hint for the whole array. Mode 0 is CACHE_MODE_DISABLE."""
        if array := core.launch.memory.pointer(uint8, note.address % (1 << wire.ADDRESS_BITS))._array:
            (core.uncached.discard if note.number0 else core.uncached.add)(array)

    def rounded_down(self, core: Core, here: Stack, note: Note) -> None:
        moved = note.count - note.count % max(256 // note.bits, 1)
        message = f"DataCopy moves only {moved:,} of {plural(note.count, 'element')}: it rounds down to 32 bytes"
        hint = "use DataCopyPad, which takes any number of bytes, or round the count up if both tensors have room"
        report(core, Fault("operand", message, hint, severity="warning"), (here, ""))

    def initialising(self, core: Core, here: Stack, note: Note) -> None:
        if note.taken + _count(note) > note.room:
            message = f"InitBuffer makes buffer {note.taken + _count(note)} of a pool that holds at most {note.room}"
            hint = "use fewer, larger buffers, and call InitBuffer once, outside any loop"
            report(core, Fault("queue", message, hint), (here, ""), fatal=True)

    def initialised(self, core: Core, here: Stack, note: Note) -> None:
        if not hasattr(note, "number0"):  # at addresses of the user's choice
            return
        for n in range(count := _count(note)):
            start = note.address + n * note.size
            self.buffers[note.first + n * note.stride] = QueueBuffer(start, start + note.size, here)
        position = note.source if note.source == _CO1 or not note.target else note.target
        if (buffer := core.launch.target.buffers.get(spaces(core).get(position, ""))) is None:
            return
        limits = [(buffer.label, 0, buffer.usable)]
        limits += [("its TBufPool", note.start, note.length)] if hasattr(note, "length") else []
        for label, first, room in limits:
            if (taken := note.address - first) + (size := count * note.size) > room:
                message = f"{size:,} more bytes do not fit in {label}: {taken:,} of its {room:,} are taken"
                hint = "use smaller tiles or fewer buffers, and call InitBuffer once, outside any loop"
                # Generated kernels declare a whole buffer as one TBuf, generously, and use only what is there.
                severity = "warning" if not taken and not hasattr(note, "number1") else "error"
                return report(core, Fault("queue", message, hint, severity=severity), (here, ""))

    def allocating(self, core: Core, here: Stack, note: Note) -> None:
        if not note.count:
            hint = "give it some with pipe.InitBuffer(queue, count, bytes) first"
            report(core, Fault("queue", f"{_name(here)} has no buffers", hint), (here, ""), fatal=True)
        if note.occupied.bit_count() == note.count:
            message = f"{_name(here)} has no free buffer: {plural(note.count, 'tensor')} from it may still be in use"
            hint = "call FreeTensor on one first, or give InitBuffer more buffers; the device would spin here for ever"
            held = (self.buffers.get(note.first + n * note.stride) for n in range(note.count))
            holders = dict.fromkeys((buffer.taken, "not freed yet") for buffer in held if buffer and buffer.taken)
            report(core, Fault("queue", message, hint), (here, "finds none"), *list(holders)[:4], fatal=True)

    def allocated(self, core: Core, here: Stack, note: Note) -> None:
        buffer = self.buffers.get(note.handle)
        if buffer is None or (buffer.start, buffer.end) != (note.address, note.address + note.size):
            buffer = self.buffers[note.handle] = QueueBuffer(note.address, note.address + note.size, ())
        buffer.taken, buffer.queued = here, ()
        if not core.queued:  # every instruction so far has been checked
            buffer.gaps.clear()
        elif buffer.gaps:
            buffer.gaps[-1][1] = min(buffer.gaps[-1][1], core.launch.issued)

    def enqueuing(self, core: Core, here: Stack, note: Note) -> None:
        buffer = self._held(core, here, note)
        if 0 < note.depth <= note.queued:
            hint = "call DeQue first, or raise the depth in the queue's template arguments"
            fault = Fault("queue", f"{_name(here)} is full: its depth is {note.depth}", hint)
            report(core, fault, (here, ""))
        if buffer:
            buffer.queued = here

    def dequeuing(self, core: Core, here: Stack, note: Note) -> None:
        if note.depth and not note.queued:
            hint = "call EnQue on the tensor once it has been filled"
            report(core, Fault("queue", f"DeQue finds {_name(here)} empty", hint), (here, ""), fatal=True)

    def dequeued(self, core: Core, here: Stack, note: Note) -> None:
        if buffer := self.buffers.get(note.handle):
            buffer.queued = ()

    def freeing(self, core: Core, here: Stack, note: Note) -> None:
        if buffer := self._held(core, here, note):
            buffer.gaps.append([core.launch.issued, float("inf"), buffer.taken, here])

    def _held(self, core: Core, here: Stack, note: Note) -> QueueBuffer | None:
        """The buffer of the tensor in a call, unless that is not one that the kernel holds."""
        buffer, (index, odd) = self.buffers.get(note.handle), divmod(note.handle - note.first, note.stride)
        if odd or not 0 <= index < note.count:
            problem, hint = f"is not from {_name(here)}", "call it on the queue whose AllocTensor gave the tensor"
            other = (buffer.taken or buffer.made if buffer else ()), "the tensor is from here"
        elif not note.occupied >> index & 1:
            problem, hint = "was already given back by FreeTensor", "free each tensor once, after its last use"
            other = (buffer.gaps[-1][3] if buffer and buffer.gaps else ()), "given back here"
        elif buffer and buffer.queued and note.queued:
            problem, hint = f"is still in {_name(here)}", "take it out with DeQue first"
            other = buffer.queued, "queued here"
        else:
            return buffer
        fault = Fault("queue", f"{here[0].call} is given a tensor that {problem}", hint)
        report(core, fault, (here, ""), other, fatal=buffer is None)  # the library would write through a stray handle
        return None


def _count(note: Note) -> int:
    """The buffers that an InitBuffer makes."""
    return note.number0 if hasattr(note, "number1") else 1


def _name(call: Stack) -> str:
    """Of the queue whose method is called, as the source spells it."""
    where = call[0]
    match = _OBJECT.search(source_line(where.file, where.line)[: where.column][-200:])
    return match[0] if match else "the queue"


def report(core: Core, fault: Fault, *parts: Part, instruction: Instruction | None = None, fatal: bool = False) -> None:
    """`instruction` is the one that the first part issued."""
    known = [(stack, label) for stack, label in parts if stack]

    def build() -> Any:
        first, *others = (site(stack, stack[0].call, "PIPE_S", core, label) for stack, label in known)
        return fault.at(instruction.site(first.label) if instruction else first, *others)

    core.launch.findings.add(fault.code, fault.severity, [stack for stack, _ in known], build, fatal=fatal)
