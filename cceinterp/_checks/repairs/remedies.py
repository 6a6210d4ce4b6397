"""What would order the two sides of a race, and why the synchronisation near them does not."""

from __future__ import annotations

from collections.abc import Iterator

from cceinterp._checks.conflict import Conflict
from cceinterp._checks.repairs import placement
from cceinterp._checks.repairs.cross_core import across_cores
from cceinterp._checks.repairs.placement import Remedy, line_of
from cceinterp._machine.endings import flag_arguments
from cceinterp._machine.functions.function import NAME as VECTOR_FUNCTION
from cceinterp._machine.state import Instruction
from cceinterp._spec.pipes import PIPES, M, S

_NEARBY = 4  # instructions
# The pipes at the two ends of Ascend C's queues.
_QUEUED = {("MTE2", "V"), ("V", "MTE3"), ("MTE2", "MTE3"), ("MTE2", "MTE1"), ("MTE1", "M"), ("M", "FIX")}


def remedy(conflict: Conflict) -> Remedy:
    first, second = (side.instruction for side in conflict.in_program_order)
    if conflict.cache:
        return _for_cache(conflict)
    if conflict.mixed_atomics:
        return Remedy("use one operation and type on these bytes, or let one update finish before the other", [], [])
    if not conflict.same_core:
        return across_cores(conflict)
    one, two = placement.parting(first, second)
    pair = PIPES[first.pipe.index], PIPES[second.pipe.index]
    core, spell = second.core, _Spelling(second)
    event = _free_event(first, second)
    if conflict.same_pipe or event is None or pair not in core.launch.target.flag_pairs[core.kind]:
        edit = placement.before(two, spell.barrier(first.pipe.name if conflict.same_pipe else "PIPE_ALL"))
        small = ["only mads of at least 10 fractals (m/16 * n/16) are ordered by hardware"]
        what = "a PipeBarrier " * _in_cxx_ascendc(first, second)
        return Remedy(
            f"insert {what}before line {edit.line}", [edit], small * (conflict.same_pipe and first.pipe.index == M)
        )
    notes = list(dict.fromkeys(_misplaced(first, second)))[:2]
    if placement.is_python(second) and (placement.through_ascendc(first) or placement.through_ascendc(second)):
        notes.append("EnQue and DeQue, or a Mutex around each side, make this hand-over for you")
    if first.pipe.index == S and not conflict.in_program_order[0].reads:
        notes.append("being issued later is not enough to see a scalar store")
    free = f"EVENT_ID{event} is free from {first.pipe.name} to {second.pipe.name}"
    lines = spell.flag("set", pair, event), spell.flag("wait", pair, event)
    unused = (first.pipe.index, second.pipe.index, event) not in core.flags
    if unused and (edits := placement.around_loop(one, two, *lines)):
        how = "set a flag before the loop, take it and give it back in each round, and wait for it after the loop"
        return Remedy(f"the race runs from one round of the loop into a later one: {how} ({free})", edits, notes)
    edit = placement.before(two, *lines)
    between = one.file == two.file and one.line < edit.line and first.plan.name != VECTOR_FUNCTION  # never inside one
    place = f"between lines {one.line} and {edit.line}" if between else f"before line {edit.line}"
    if not _in_cxx_ascendc(first, second):
        return Remedy(f"insert {place} ({free})", [edit], notes)
    if conflict.in_program_order[0].reads:
        queue = "give the tensor back with FreeTensor after its last use and take it again with AllocTensor, or "
    else:
        queue = "hand the tensor over with EnQue and DeQue, or "
    flags = f"insert {lines[0].rstrip(';')} and its wait {place}"
    return Remedy(queue * (pair in _QUEUED or pair[::-1] in _QUEUED) + flags, [edit], notes)


def _in_cxx_ascendc(*instructions: Instruction) -> bool:
    return any(placement.through_ascendc(each) and not placement.is_python(each) for each in instructions)


class _Spelling:
    """Writes a call in the language of the code around an instruction."""

    def __init__(self, beside: Instruction) -> None:
        self._end = "" if placement.is_python(beside) else ";"
        self._ascendc = not self._end and placement.through_ascendc(beside)  # C++ is respelt with its finding

    def barrier(self, pipe: str) -> str:
        return f"PipeBarrier[{pipe}]()" if self._ascendc else f"pipe_barrier({pipe}){self._end}"

    def flag(self, verb: str, pair: tuple[str, str], event: int) -> str:
        if self._ascendc:
            return f"{verb.title()}Flag[HardEvent.{pair[0]}_{pair[1]}]({event})"
        return f"{verb}_flag(PIPE_{pair[0]}, PIPE_{pair[1]}, EVENT_ID{event}){self._end}"


def _free_event(first: Instruction, second: Instruction) -> int | None:
    """An id that the kernel has not used between these pipes, or else one that is not pending."""
    flags = [second.core.flags.get((first.pipe.index, second.pipe.index, event)) for event in range(8)]
    unused = [event for event, flag in enumerate(flags) if flag is None]
    idle = [event for event, flag in enumerate(flags) if flag and not flag.balance]
    if unused and placement.through_ascendc(second):  # its queues take ids from 0 upwards, and it reserves 6 and 7
        return max(unused, key=lambda event: (event < 6, event))
    return next(iter(unused + idle), None)


def _misplaced(first: Instruction, second: Instruction) -> Iterator[str]:
    """Remarks on the flags and barriers around the two that look meant to order them."""
    core, source, target = second.core, first.pipe.index, second.pipe.index
    for key, flag in core.flags.items():
        if flag.balance < 0 and flag.last_wait and key[:2] == (target, source) and flag.last_wait.number > first.number:
            yield f"the wait on {line_of(flag.last_wait)} has its pipes the wrong way round: the waiting one is second"
        if (setter := flag.last_set) is None or key[2] > 7:
            continue
        waited = flag.last_wait.number if flag.last_wait else 0
        name = f"the flag ({flag_arguments(key)}) set on {line_of(setter)}"
        between = first.number < setter.number < second.number
        idle = core.pipes[key[1]].latest < setter.number or key[1] == target
        if key[:2] == (source, target):
            if setter.number < first.number and (waited > first.number or first.number - setter.number <= _NEARBY):
                yield f"{name} is set too early: it does not cover {line_of(first)}, which is issued after it"
            elif between and flag.balance > 0:
                yield f"{name} would do, but its wait does not come before {line_of(second)}"
        elif between and idle and key[:2] == (target, source):
            yield f"{name} points the wrong way: it makes {first.pipe.name} wait for {second.pipe.name}"
        elif between and idle and key[0] == source and second.number - setter.number <= _NEARBY:
            yield f"{name} holds back PIPE_{PIPES[key[1]]}, but the access is on {second.pipe.name}"
        elif between and key[1] == target and core.pipes[key[0]].latest < first.number < waited:
            if second.number - setter.number <= _NEARBY:
                yield f"{name} waits for PIPE_{PIPES[key[0]]}, but the earlier access is on {first.pipe.name}"
    for pipe in (first.pipe, second.pipe):
        if pipe.barrier and max(first.number, second.number - _NEARBY) < pipe.barrier.number < second.number:
            yield f"the barrier on {line_of(pipe.barrier)} orders {pipe.name} only with itself"


def _for_cache(conflict: Conflict) -> Remedy:
    if conflict.cache == "line":
        hint = "give each core a 64-byte line of its own, or store through UB and a copy_ubuf_to_gm_align_*"
        return Remedy(hint, [], [])
    if conflict.cache == "unflushed":
        store = conflict.before.instruction
        hint = f"after {line_of(store)}, call dcci(pointer, SINGLE_CACHE_LINE), then order the two accesses"
    else:
        line = line_of(conflict.now.instruction)
        hint = f"call dcci(pointer, SINGLE_CACHE_LINE) before {line}; a poll needs it in each round"
    return Remedy(hint, [], ["the scalar unit reaches GM through a private cache, which copies and other cores bypass"])
