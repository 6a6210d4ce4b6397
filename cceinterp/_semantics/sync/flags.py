"""Flags and barriers between the pipes of one core."""

from __future__ import annotations

from cceinterp._decode.op import Op
from cceinterp._diagnostics.finding import Fault, listing
from cceinterp._machine.actions import drain, release
from cceinterp._machine.endings import flag_arguments
from cceinterp._machine.state import Action, Awaited, Flag, Instruction
from cceinterp._spec.enums import enumerator_name
from cceinterp._spec.pipes import PIPES, S

Key = tuple[int, int, int]
_HSET_IDS = 8  # hset_flag has ids of its own, kept from here on
_MEMORIES = ("cbuf", "ca", "cb", "cc", "ubuf", "bt")  # by mem_t


def pipe_index(op: Op, pipe: int) -> int:
    """The queue of a pipe_t, with a warning if this kind of core lacks it."""
    name = enumerator_name("pipe_t", pipe).removeprefix("PIPE_")
    if name not in op.target.pipes[op.kind]:
        hint = f"its pipes are {listing('PIPE_' + own for own in op.target.pipes[op.kind])}"
        op.warn("wrong-core", f"{op.name} names PIPE_{name}, which the {op.kind} core does not have", hint)
    return PIPES.index(name)


def _key(op: Op, pipe: int, tpipe: int, event: int) -> Key:
    source, waiter = pipe_index(op, pipe), pipe_index(op, tpipe)
    if not op.warnings and (PIPES[source], PIPES[waiter]) not in op.target.flag_pairs[op.kind]:
        message = f"no public source lists a flag from PIPE_{PIPES[source]} to PIPE_{PIPES[waiter]} on this core"
        way = "use pipe_barrier to order a pipe with itself" if source == waiter else "pass it on through a third pipe"
        op.warn("operand", message, way)
    return source, waiter, event


class Set(Action):
    def __init__(self, key: Key) -> None:
        self.key, self.pipe = key, key[0]

    def issue(self, instruction: Instruction) -> None:
        flags = instruction.core.flags
        flag = flags.get(self.key) or flags.setdefault(self.key, Flag())
        if flag.balance > 0:
            _double_set(self.key, flag, instruction)
        flag.balance += 1
        flag.last_set = instruction

    def execute(self, instruction: Instruction) -> bool:
        core = instruction.core
        core.flags[self.key].fired.append(instruction)
        instruction.carried = {}  # actions.release, inlined
        for hook in core.hooks.released:
            hook(instruction)
        return True


class Wait(Action):
    def __init__(self, key: Key) -> None:
        self.key, self.pipe = key, key[1]

    def issue(self, instruction: Instruction) -> None:
        flags = instruction.core.flags
        flag = flags.get(self.key) or flags.setdefault(self.key, Flag())
        flag.balance -= 1
        flag.last_wait = instruction

    def execute(self, instruction: Instruction) -> bool:
        core = instruction.core
        fired = core.flags[self.key].fired
        if not fired:
            return False
        instruction.after = (fired.popleft(),)  # actions.proceed, inlined
        for hook in core.hooks.waited:
            hook(instruction)
        return True

    def awaited(self, instruction: Instruction) -> Awaited:
        core, key = instruction.core, self.key
        what = f"flag ({flag_arguments(key)})"
        source, call = core.pipes[key[0]], f"set_flag({flag_arguments(key)})"
        for pending in (*source.armed, *source.queue):
            if isinstance(action := pending.plan.action, Set) and action.key == key:
                if pending in source.armed:
                    hint = f"hset_flag fires after the next access of {source.name} to its memory; issue one after it"
                    return Awaited(what, hint, [(pending, "no such access follows this")])
                oldest = instruction.number == min(pipe.queue[0].number for pipe in core.pipes if pipe.queue)
                hint = (
                    f"if this is a loop's first round, prime the flag with {call} before the loop; or move its set up"
                )
                return Awaited(what, hint * oldest, [(pending, f"its set is queued behind a wait of {source.name}")])
        for other, flag in sorted(core.flags.items(), key=lambda item: _distance(key, item[0])):
            if flag.balance > 0 and flag.last_set and _distance(key, other) <= 1:
                how = (
                    "the other way round"
                    if other[:2] == key[1::-1]
                    else "with another " + ("id" if other[:2] == key[:2] else "pipe")
                )
                hint = f"the set is ({flag_arguments(other)}): make the set and the wait name the same two pipes and id"
                return Awaited(what, hint, [(flag.last_set, f"this set nearly matches, {how}")])
        if (earlier := core.flags[key].last_set) is not None:
            hint = f"each wait needs a set of its own: add {call}, before the loop if this is its first round"
            return Awaited(what, hint, [(earlier, "an earlier wait has taken this set")])
        return Awaited(what, f"nothing has set it: add {call} after the producer, or before the loop to prime it")


def _distance(a: Key, b: Key) -> float:
    return 0.5 if (a[1], a[0], a[2]) == b else sum(x != y for x, y in zip(a, b, strict=True))


def _double_set(key: Key, flag: Flag, instruction: Instruction) -> None:
    assert flag.last_set is not None
    flags = instruction.core.flags
    free = [n for n in range(8) if (other := flags.get((*key[:2], n))) is None or not other.balance]
    instead = f", or use EVENT_ID{free[0]} for this set and its wait" if free and key[2] < _HSET_IDS else ""
    message = f"flag ({flag_arguments(key)}) is set again before its wait"
    hint = f"a flag holds one bit: issue wait_flag({flag_arguments(key)}) between the two sets{instead}"
    first = flag.last_set, "first set here"
    instruction.core.launch.fault(Fault("double-set", message, hint), instruction, first, label="set again here")


class DeferredSet(Set):
    """Fires after the next access of its pipe to one memory."""

    def __init__(self, key: Key, space: str) -> None:
        super().__init__(key)
        self._space = space

    def execute(self, instruction: Instruction) -> bool:
        instruction.pipe.armed += (instruction,)
        return True

    def accessed(self, instruction: Instruction, by: Instruction) -> None:
        if any(access.memory.space == self._space for access in by.accesses):
            pipe = instruction.pipe
            pipe.armed = tuple(other for other in pipe.armed if other is not instruction)
            instruction.core.flags[self.key].fired.append(by)
            release(by)


class Barrier(Action):
    def __init__(self, pipe: int) -> None:
        self.pipe = pipe

    def execute(self, instruction: Instruction) -> bool:
        instruction.pipe.barrier = instruction
        drain(instruction)
        return True


class BarrierAll(Action):
    pipe = S

    def execute(self, instruction: Instruction) -> bool:
        core = instruction.core
        if core.queued > len(instruction.pipe.queue):
            return False
        drain(instruction, every_pipe=True)
        return True

    def awaited(self, instruction: Instruction) -> Awaited:
        return Awaited(f"{listing(pipe.name for pipe in instruction.core.pipes[1:] if pipe.queue)} to drain")


def set_flag(op: Op, *, pipe: int, tpipe: int, event: int) -> Action:
    return Set(_key(op, pipe, tpipe, event))


def wait_flag(op: Op, *, pipe: int, tpipe: int, event: int) -> Action:
    return Wait(_key(op, pipe, tpipe, event))


def hset_flag(op: Op, *, pipe: int, tpipe: int, event: int, memory: int, v: int) -> Action:
    key = _key(op, pipe, tpipe, event + _HSET_IDS)
    return Set(key) if v else DeferredSet(key, _MEMORIES[memory])


def hwait_flag(op: Op, *, pipe: int, tpipe: int, event: int) -> Action:
    return Wait(_key(op, pipe, tpipe, event + _HSET_IDS))


def pipe_barrier(op: Op, *, pipe: int) -> Action:
    return BarrierAll() if enumerator_name("pipe_t", pipe) == "PIPE_ALL" else Barrier(pipe_index(op, pipe))


class Fence(Action):
    """The vendor's sanitizer does not count a dsb as publishing scalar accesses, so it only softens their races."""

    def execute(self, instruction: Instruction) -> bool:
        instruction.core.fences.append(instruction.number)
        return True


def dsb(op: Op, *, memory: int) -> Action | None:
    return None if enumerator_name("mem_dsb_t", memory) == "DSB_SEQ" else Fence()
