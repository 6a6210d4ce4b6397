"""Buffer mutexes: the pipes own one in the order in which their locks were issued."""

from __future__ import annotations

from collections import defaultdict
from dataclasses import dataclass, field

from cceinterp._decode.op import Op
from cceinterp._diagnostics.finding import Fault
from cceinterp._machine.actions import proceed, release
from cceinterp._machine.state import Action, Awaited, Core, Instruction, SyncState
from cceinterp._semantics.sync.flags import pipe_index


@dataclass
class BufferMutex:
    holder: Instruction | None = None  # the lock that holds it, going by issue order
    releases: dict[int, Instruction] = field(default_factory=dict)  # the latest that each pipe has issued


class Mutexes(SyncState):
    def __init__(self) -> None:
        self.by_id: defaultdict[int, BufferMutex] = defaultdict(BufferMutex)

    def rows(self) -> tuple[str, ...]:
        held = sorted((n, mutex.holder) for n, mutex in self.by_id.items() if mutex.holder)
        return tuple(f"mutex {n} locked by {holder.pipe.name} at #{holder.number}" for n, holder in held)

    def at_exit(self) -> None:
        for number, mutex in self.by_id.items():
            if holder := mutex.holder:
                hint = f"unlock it from {holder.pipe.name} after its last use; held, it blocks the next kernel"
                fault = Fault("mutex", f"mutex {number} is still locked when the kernel ends", hint)
                holder.core.launch.fault(fault, holder, label="locked here")


def _mutex(core: Core, number: int) -> BufferMutex:
    return (core.sync.get("mutexes") or core.sync.setdefault("mutexes", Mutexes())).by_id[number]


class _MutexAction(Action):
    def __init__(self, pipe: int, number: int, mode: int) -> None:
        self.pipe, self.number, self.mode = pipe, number, mode

    def misuse(self, instruction: Instruction, holder: Instruction | None, problem: str, hint: str) -> None:
        others = [(holder, f"{holder.pipe.name} locked it here")] if holder else []
        instruction.core.launch.fault(Fault("mutex", f"mutex {self.number} {problem}", hint), instruction, *others)


class Lock(_MutexAction):
    def issue(self, instruction: Instruction) -> None:
        mutex = _mutex(instruction.core, self.number)
        if holder := mutex.holder:
            hint = f"unlock it from {holder.pipe.name} first, or use another id"
            self.misuse(instruction, holder, "is locked again before it is unlocked", hint)
        mutex.holder = instruction
        if not self.mode:  # a release and a lock on one pipe do not order that pipe with itself
            instruction.after = [unlock for pipe, unlock in mutex.releases.items() if pipe != self.pipe]

    def execute(self, instruction: Instruction) -> bool:
        if any(unlock.carried is None for unlock in instruction.after):
            return False
        proceed(instruction, instruction.after)
        return True

    def awaited(self, instruction: Instruction) -> Awaited:
        unlock = next(unlock for unlock in instruction.after if unlock.carried is None)
        label = f"its unlock is queued behind a wait of {unlock.pipe.name}"
        return Awaited(f"mutex {self.number}", "", [(unlock, label)])


class Unlock(_MutexAction):
    def issue(self, instruction: Instruction) -> None:
        mutex = _mutex(instruction.core, self.number)
        if (holder := mutex.holder) is None:
            self.misuse(
                instruction, None, "is unlocked, but it is not locked", f"lock it from {instruction.pipe.name} first"
            )
        elif holder.pipe is not instruction.pipe or holder.plan.operands["mode"] != self.mode:
            hint = f"unlock it from {holder.pipe.name} with mode {holder.plan.operands['mode']}, as it was locked"
            self.misuse(instruction, holder, "is unlocked by another pipe or mode than locked it", hint)
        mutex.holder = None
        mutex.releases[instruction.pipe.index] = instruction
        instruction.carried = None  # until it has run

    def execute(self, instruction: Instruction) -> bool:
        release(instruction)
        return True


def get_buf(op: Op, *, pipe: int, buf_id: int, mode: int) -> Action:
    return Lock(pipe_index(op, pipe), buf_id, mode)


def rls_buf(op: Op, *, pipe: int, buf_id: int, mode: int) -> Action:
    return Unlock(pipe_index(op, pipe), buf_id, mode)
