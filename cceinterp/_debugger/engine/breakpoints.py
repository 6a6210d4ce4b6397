"""What a breakpoint or a watchpoint fires on."""

from __future__ import annotations

from dataclasses import dataclass, field

from cceinterp._checks.values.nonfinite import NonFinite
from cceinterp._checks.values.nonfinite_causes import Cause
from cceinterp._debugger.engine.lines import Stretch
from cceinterp._history.function_steps import FunctionStep, is_function
from cceinterp._history.journal import CorePosition, Moment, MomentKind, core_number
from cceinterp._history.storage import ByteRange
from cceinterp._machine.state import Launch
from cceinterp._machine.watcher import watcher_of
from cceinterp._memory.gm import GlobalArray
from cceinterp._memory.pointer import Pointer


@dataclass
class Breakpoint:
    condition: str = field(default="", kw_only=True)
    hits: int = field(default=0, kw_only=True)
    kind = MomentKind.ISSUE

    def level(self, position: CorePosition) -> int | None:
        """The frame in which it fires, counted from the innermost; None if it does not."""
        raise NotImplementedError

    def fires(self, moment: Moment) -> int | None:
        return self.level(moment.position) if moment.kind is self.kind else None


@dataclass
class OnLine(Breakpoint):
    stretch: Stretch

    def level(self, position: CorePosition) -> int | None:
        return next((level for level, frame in enumerate(position.frames) if self.stretch.reached_by(frame)), None)


@dataclass
class OnName(Breakpoint):
    """An intrinsic, a pipe, a helper function or a call of cceinterp.ascendc."""

    name: str

    def level(self, position: CorePosition) -> int | None:
        instruction, frames = position.instruction, position.frames
        if instruction and self.name in (instruction.plan.name, instruction.pipe.name):
            return 0
        if frames and frames[0].new_line and self.name == position.through:
            return 0
        calls = (n for n, frame in enumerate(frames) if frame.function == self.name and not frame.previous_line)
        return next(calls, None)


@dataclass
class OnNonFinite(Breakpoint):
    """Where an infinity or a NaN is made."""

    kind = MomentKind.EXECUTION

    def level(self, position: CorePosition) -> int | None:
        return 0 if self.cause(position) else None

    def cause(self, position: CorePosition) -> Cause | None:
        instruction = position.instruction
        if instruction is None or isinstance(instruction, FunctionStep):  # only a whole function's are known
            return None
        return watcher_of(instruction.core.launch, NonFinite).made.get(instruction.number)


@dataclass
class Watchpoint(Breakpoint):
    pointer: Pointer
    count: int
    writing: bool
    core: int | None  # the number of the core whose buffer it is in
    start: str  # the buffer or array and the address in it
    owner: str  # the name of that core
    stale: bool = False  # its GM array belongs to an earlier run of the program
    kind = MomentKind.EXECUTION

    def level(self, position: CorePosition) -> int | None:
        instruction, pointer, size = position.instruction, self.pointer, self.count * self.pointer.dtype.size
        if instruction is None or is_function(instruction) or not instruction.accesses:
            return None
        if isinstance(array := pointer._array, GlobalArray):
            span = ByteRange(None, "gm", array.location + pointer.address - array.address, size)
        else:
            owner = next((peer for peer in instruction.core.peers if core_number(peer) == self.core), None)
            span = ByteRange(owner, pointer.space, pointer.address, size)
        return 0 if span.touched_by(instruction, self.writing) else None

    def follow(self, launch: Launch) -> None:
        """After a restart, moves to the new array of the same name."""
        old, pointer = self.pointer._array, self.pointer
        if self.stale and old is not None:
            for array in launch.memory.arrays.values():
                if (array.label, array.size) == (old.label, old.size):
                    self.pointer = Pointer("gm", pointer.dtype, pointer.address - old.address + array.address, array)
                    self.stale = False
