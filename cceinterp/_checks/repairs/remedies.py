"""What would order the two sides of a race, and why the synchronisation near them does not."""

from __future__ import annotations

import re
from collections.abc import Iterator

from cceinterp._checks.conflict import Conflict
from cceinterp._checks.repairs import placement
from cceinterp._checks.repairs.cross_core import across_cores
from cceinterp._checks.repairs.data_cache import flushes
from cceinterp._checks.repairs.placement import Remedy, line_of, path_to, spelling_beside, through_ascendc
from cceinterp._checks.repairs.rewriting import Gap, rewrite
from cceinterp._checks.repairs.spelling import Sync, event_ids, route
from cceinterp._checks.repairs.syntax.lookup import is_cxx, source_text
from cceinterp._diagnostics.edits import Edit, insert_lines
from cceinterp._diagnostics.sources import resolve
from cceinterp._machine.endings import flag_arguments
from cceinterp._machine.state import Instruction
from cceinterp._spec.pipes import PIPES, M, S

_NEARBY = 4  # instructions
# The pipes at the two ends of Ascend C's queues.
_QUEUED = {("MTE2", "V"), ("V", "MTE3"), ("MTE2", "MTE3"), ("MTE2", "MTE1"), ("MTE1", "M"), ("M", "FIX")}
_DEQUEUED = re.compile(r"(\w+)\s*=[^=;]*\bDeQue\b")


def remedy(conflict: Conflict) -> Remedy:
    first, second = (side.instruction for side in conflict.in_program_order)
    if conflict.cache:
        return _for_cache(conflict)
    if conflict.mixed_atomics:
        return Remedy("use one operation and type on these bytes, or let one update finish before the other", [], [])
    if not conflict.same_core:
        return across_cores(conflict)
    if conflict.same_pipe:
        line, edits = _before(first, second, [Sync("barrier", first.pipe.index)])
        small = ["only mads of at least 10 fractals (m/16 * n/16) are ordered by hardware"]
        what = "a PipeBarrier " * _in_cxx_ascendc(first, second)
        return Remedy(f"insert {what}before line {line}", edits, small * (first.pipe.index == M))
    notes = list(dict.fromkeys(_misplaced(first, second)))[:2]
    if not _in_cxx_ascendc(first, second) and (through_ascendc(first.stack) or through_ascendc(second.stack)):
        notes.append("EnQue and DeQue, or a Mutex around each side, make this hand-over for you")
    if first.pipe.index == S and not conflict.in_program_order[0].reads:
        notes.append("being issued later is not enough to see a scalar store")
    if not (calls := _hand_over(first, second)):
        return Remedy(f"no flag from {first.pipe.name} to {second.pipe.name} is free: wait for one first", [], notes)
    key = calls[0][1:]
    free = f"EVENT_ID{key[2]} is free from {first.pipe.name} to PIPE_{PIPES[key[1]]}"
    if len(calls) > 2:
        free += f", which passes it on: no flag leads straight to {second.pipe.name}"
    elif key not in second.core.flags and (edits := _around_loop(first, second, *calls)):
        how = "set a flag before the loop, take it and give it back in each round, and wait for it after the loop"
        return Remedy(f"the race runs from one round of the loop into a later one: {how} ({free})", edits, notes)
    line, edits = _before(first, second, calls)
    earlier = placement.parted(path, path_to(second)) if (path := path_to(first)) else None
    between = earlier is not None and earlier.file == edits[-1].file and earlier.start[0] < line
    place = f"between lines {earlier.start[0]} and {line}" if earlier and between else f"before line {line}"
    if not _in_cxx_ascendc(first, second):
        return Remedy(f"insert {place} ({free})", edits, notes)
    return Remedy(f"{_by_queue(conflict)}insert set_flag({flag_arguments(key)}) and its wait {place}", edits, notes)


def _by_queue(conflict: Conflict) -> str:
    """The other way to mend it, if these bytes are a queue's and that step has not been taken."""
    first, second = conflict.in_program_order
    pipes = PIPES[first.instruction.pipe.index], PIPES[second.instruction.pipe.index]
    paths = path_to(first.instruction), path_to(second.instruction)
    sources = map(source_text, {statement.file for path in paths for statement in path})
    if conflict.access.memory.space == "gm" or not all(paths) or not any("AllocTensor" in text for text in sources):
        return ""
    if first.reads:
        advice = "give the tensor back with FreeTensor after its last use and take it again with AllocTensor, or "
        return advice * (pipes[::-1] in _QUEUED)
    shared = set(re.findall(r"\w+", paths[0][-1].text)).intersection(re.findall(r"\w+", paths[1][-1].text))
    earlier = (each for statement in paths[1] for each in statement.block.statements[: statement.index])
    dequeued = any(shared.intersection(_DEQUEUED.findall(each.text)) for each in earlier if not each.blocks)
    return "hand the tensor over with EnQue and DeQue, or " * (pipes in _QUEUED and not dequeued)


def _in_cxx_ascendc(*instructions: Instruction) -> bool:
    return any(through_ascendc(each.stack) and is_cxx(resolve(each.stack)[0].file) for each in instructions)


def _hand_over(first: Instruction, second: Instruction) -> list[Sync]:
    """Sets and waits, on ids that the kernel has not used between their pipes, or else that are not pending."""
    core, calls = second.core, []
    for pipes in route(core.launch.target.flag_pairs[core.kind], first.pipe.index, second.pipe.index):
        ids = event_ids(through_ascendc(first.stack) or through_ascendc(second.stack))
        flags = {event: core.flags.get((*pipes, event)) for event in ids}
        free = [event for event in ids if flags[event] is None]
        free += [event for event, flag in flags.items() if flag and not flag.balance]
        if not free:
            return []
        calls += [Sync(verb, *pipes, free[0]) for verb in ("set", "wait")]
    return calls


def _before(first: Instruction, second: Instruction, calls: list[Sync]) -> tuple[int, list[Edit]]:
    """The line in front of which the calls go, and the edits that put them there."""
    if not (path := path_to(second)):  # its source cannot be had
        where = resolve(second.stack)[0]
        lines = map(spelling_beside(second, where.file, first).call, calls)
        return where.line, [insert_lines(where.file, where.line, "", lines)]
    statement = placement.parted(path, path_to(first))
    spelling = spelling_beside(second, statement.file, first)
    return statement.start[0], rewrite((Gap(statement), spelling.call(call)) for call in calls)


def _around_loop(first: Instruction, second: Instruction, gives: Sync, takes: Sync) -> list[Edit]:
    """Only within one function, as a helper may also be called where nothing has primed the flag."""
    trip = placement.round_trip(path_to(first), path_to(second))
    if trip is None or trip.take.statement not in trip.loops[0].walk():
        return []
    loop, spelling = trip.loops[0], spelling_beside(second, trip.loops[0].file, first)
    calls = (Gap(loop), gives), (trip.take, takes), (trip.give, gives), (Gap(loop, after=True), takes)
    return rewrite((gap, spelling.call(call)) for gap, call in calls)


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
        store, other = conflict.before.instruction, conflict.now.instruction
        hint = f"after {line_of(store)}, call dcci(pointer, SINGLE_CACHE_LINE)"
        added = flushes(resolve(store.stack)[0], stores=True)
        if not conflict.issued_in_order:
            hint += ", then order the two accesses"
            if added and conflict.same_core and store.number < other.number:
                spelling = spelling_beside(store, added[0][0].statement.file, other)
                added += [(added[0][0], spelling.call(call)) for call in _hand_over(store, other)]
    else:
        load = conflict.now.instruction
        hint = f"call dcci(pointer, SINGLE_CACHE_LINE) before {line_of(load)}; a poll needs it in each round"
        added = flushes(resolve(load.stack)[0], stores=False)
    note = "the scalar unit reaches GM through a private cache, which copies and other cores bypass"
    return Remedy(hint, rewrite(added), [note])
