"""What would order the two sides of a race, and why the synchronisation near them does not."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

from cceinterp._checks import placement
from cceinterp._checks.conflict import Conflict
from cceinterp._diagnostics.finding import Fix
from cceinterp._diagnostics.sources import resolve
from cceinterp._machine.clocks import PIPES, M, S
from cceinterp._machine.endings import flag_arguments
from cceinterp._machine.instruction import Instruction

_NEARBY = 4  # instructions


class Remedy(NamedTuple):
    hint: str
    fixes: list[Fix]
    notes: list[str]


def remedy(conflict: Conflict) -> Remedy:
    first, second = (side.instruction for side in conflict.in_program_order)
    if conflict.cache:
        return _for_cache(conflict)
    if conflict.mixed_atomics:
        return Remedy("use one operation and type on these bytes, or let one update finish before the other", [], [])
    if not conflict.same_core:
        return _across_cores(conflict)
    one, two = placement.parting(first, second)
    pair = PIPES[first.pipe.index], PIPES[second.pipe.index]
    core, spell = second.core, _Spelling(second)
    event = _free_event(first, second)
    if conflict.same_pipe or event is None or pair not in core.launch.target.flag_pairs[core.kind]:
        fix = placement.before(two, spell.barrier(first.pipe.name if conflict.same_pipe else "PIPE_ALL"))
        small = ["only mads of at least 10 fractals (m/16 * n/16) are ordered by hardware"]
        return Remedy(f"insert before line {fix.line}", [fix], small * (conflict.same_pipe and first.pipe.index == M))
    notes = list(dict.fromkeys(_misplaced(first, second)))[:2]
    if placement.through_ascendc(first) or placement.through_ascendc(second):
        notes.append("EnQue and DeQue, or a Mutex around each side, make this hand-over for you")
    if first.pipe.index == S and not conflict.in_program_order[0].reads:
        notes.append("being issued later is not enough to see a scalar store")
    free = f"EVENT_ID{event} is free from {first.pipe.name} to {second.pipe.name}"
    lines = spell.flag("set", pair, event), spell.flag("wait", pair, event)
    unused = (first.pipe.index, second.pipe.index, event) not in core.flags
    if unused and (fixes := placement.around_loop(one, two, *lines)):
        how = "set a flag before the loop, take it and give it back in each round, and wait for it after the loop"
        return Remedy(f"the race runs from one round of the loop into a later one: {how} ({free})", fixes, notes)
    fix = placement.before(two, *lines)
    between = one.file == two.file and one.line < fix.line
    place = f"between lines {one.line} and {fix.line}" if between else f"before line {fix.line}"
    return Remedy(f"insert {place} ({free})", [fix], notes)


class _Spelling:
    """Writes a call in the language of the code around an instruction."""

    def __init__(self, beside: Instruction) -> None:
        self._end = "" if placement.is_python(beside) else ";"
        self._ascendc = placement.through_ascendc(beside)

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


def _line(instruction: Instruction) -> int:
    return resolve(instruction.stack)[0].line


def _misplaced(first: Instruction, second: Instruction) -> Iterator[str]:
    """Remarks on the flags and barriers around the two that look meant to order them."""
    core, source, target = second.core, first.pipe.index, second.pipe.index
    for key, flag in core.flags.items():
        if (setter := flag.last_set) is None or key[2] > 7:
            continue
        waited = flag.last_wait.number if flag.last_wait else 0
        name = f"the flag ({flag_arguments(key)}) set on line {_line(setter)}"
        between = first.number < setter.number < second.number
        idle = core.pipes[key[1]].latest < setter.number or key[1] == target
        if key[:2] == (source, target):
            if setter.number < first.number and (waited > first.number or first.number - setter.number <= _NEARBY):
                yield f"{name} is set too early: it does not cover line {_line(first)}, which is issued after it"
            elif between and flag.balance > 0:
                yield f"{name} would do, but its wait does not come before line {_line(second)}"
        elif between and idle and key[:2] == (target, source):
            yield f"{name} points the wrong way: it makes {first.pipe.name} wait for {second.pipe.name}"
        elif between and idle and key[0] == source and second.number - setter.number <= _NEARBY:
            yield f"{name} holds back PIPE_{PIPES[key[1]]}, but the access is on {second.pipe.name}"
        elif between and key[1] == target and core.pipes[key[0]].latest < first.number < waited:
            if second.number - setter.number <= _NEARBY:
                yield f"{name} waits for PIPE_{PIPES[key[0]]}, but the earlier access is on {first.pipe.name}"
    for pipe in (first.pipe, second.pipe):
        if pipe.barrier and max(first.number, second.number - _NEARBY) < pipe.barrier.number < second.number:
            yield f"the barrier on line {_line(pipe.barrier)} orders {pipe.name} only with itself"


def _for_cache(conflict: Conflict) -> Remedy:
    if conflict.cache == "line":
        hint = "give each core a 64-byte line of its own, or store through UB and a copy_ubuf_to_gm_align_*"
        return Remedy(hint, [], [])
    if conflict.cache == "unflushed":
        store = conflict.before.instruction
        hint = f"after line {_line(store)}, call dcci(pointer, SINGLE_CACHE_LINE), then order the two accesses"
    else:
        line = _line(conflict.now.instruction)
        hint = f"call dcci(pointer, SINGLE_CACHE_LINE) before line {line}; a poll needs it in each round"
    return Remedy(hint, [], ["the scalar unit reaches GM through a private cache, which copies and other cores bypass"])


def _across_cores(conflict: Conflict) -> Remedy:
    first, second = conflict.in_program_order
    if first.reads and not second.reads and _line(second.instruction) < _line(first.instruction):
        first, second = second, first  # the reader only happened to run first
    one, two = first.instruction, second.instruction
    a, b = one.core, two.core
    notes = []
    for signal in getattr(a.sync.get("cross-core"), "sent", {}).values():
        if signal.number > one.number and signal.pipe is not one.pipe:
            notes.append(
                f"the signal on line {_line(signal)} waits only for {signal.pipe.name}, not for {one.pipe.name}"
            )
    if a.kind == b.kind and not first.reads and not second.reads and _line(one) == _line(two):
        offset = "get_subblockid()" if a.block == b.block else "get_block_idx()"
        hint = f"both cores write the same bytes: offset the address by {offset}, or accumulate with set_atomic_add()"
        return Remedy(hint, [], notes[:1])
    if "ffts_cross_core_sync" not in a.launch.target.intrinsics:
        return Remedy(
            "give each core bytes of its own, or let the second poll a word that the first then writes", [], []
        )
    mode = 0 if a.block != b.block else 1 if a.kind == b.kind else 2
    taken = {flag for core in (a, b) for _, flag in getattr(core.sync.get("cross-core"), "sent", {})}
    flag = next((n for n in range(11) if n not in taken), 15)
    pipe = one.pipe.name if one.pipe.index != S else "PIPE_FIX" if a.kind == "cube" else "PIPE_MTE3"
    signal_call = f"ffts_cross_core_sync({pipe}, {1 | mode << 4 | flag << 8:#x})"
    signal_call = f"pipe_barrier(PIPE_ALL), then {signal_call}" if one.pipe.index == S else signal_call
    takes_pipe = "pipe" in a.launch.target.intrinsics["wait_flag_dev"].operands
    wait_call = f"wait_flag_dev({'PIPE_S, ' * takes_pipe}{flag})"
    senders = {0: f"every {a.kind} core", 1: "both vector cores", 2: f"the {a.kind} core{'s' * (a.kind == 'vector')}"}
    hint = f"on {senders[mode]}, add {signal_call} (mode {mode}, id {flag}) after line {_line(one)}"
    if mode == 0 and a.kind != b.kind:
        hint += f" and {wait_call}; then pass it on to the {b.kind} cores in mode 2 before line {_line(two)}"
    else:
        hint += f", and {wait_call} before line {_line(two)}"
    return Remedy(hint, [], notes[:1])
