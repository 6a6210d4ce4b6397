"""Words a race for the user."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial

from cceinterp._checks.conflict import LINE, QUEUE_DEPTH, Conflict, Side, is_register
from cceinterp._checks.repairs.remedies import remedy
from cceinterp._diagnostics.finding import Diagnostic, plural
from cceinterp._machine.functions.footprints import FunctionEffect
from cceinterp._machine.state import Instruction, Launch
from cceinterp._memory.footprint import intersection
from cceinterp._memory.region import span_text
from cceinterp._spec.pipes import S

Explain = Callable[[Conflict], tuple[str, str] | None]  # a note and a hint, where a broken protocol is the cause


def _named(side: Side) -> Instruction:
    """Its instruction; in a vector function, the load or the store."""
    instruction, cell = side.instruction, side.cell
    if type(effect := instruction.effect) is FunctionEffect:
        for region, kind in zip(effect.regions, effect.kinds, strict=True):
            if (region.start, region.footprint, kind) == (cell.start, cell.footprint, cell.kind):
                return effect.part(instruction, region)
    return instruction


def _verb(side: Side) -> str:
    return "reads" if side.reads else "atomically updates" if side.cell.kind.startswith("atomic") else "writes"


def _doing(side: Side) -> str:
    return "reading" if side.reads else "updating" if side.cell.kind.startswith("atomic") else "writing"


def _shared(conflict: Conflict) -> tuple[int, int, int]:
    """The start, end and number of the common bytes, in the memory of the executing access."""
    now, before, access = conflict.now, conflict.before, conflict.access
    starts, ends = intersection(now.cell.footprint, before.cell.footprint, before.cell.start - now.cell.start)
    if not len(starts):
        return conflict.line, conflict.line + LINE, LINE
    return access.start + int(starts[0]), access.start + int(ends[-1]), int((ends - starts).sum())


def _story(conflict: Conflict, where: str, size: str) -> tuple[str, str, str]:
    """The message, and the labels of the first and the second access."""
    first, second = conflict.in_program_order
    one, two = _named(first), _named(second)
    start = f"{two.plan.name} {_verb(second)} {where}"
    did = f"{one.pipe.name} {_verb(first)} these {size}"
    if conflict.cache == "line":
        message = f"two cores store to the cache line {where}, and each writes the whole line back"
        return message, "stores to this line", "stores to the same line, and one of the two is lost"
    if conflict.cache == "unflushed":
        store = conflict.before.instruction
        other = conflict.now
        message = f"{other.instruction.plan.name} {_verb(other)} {where} while a scalar store to it may still be cached"
        labels = "no dcci writes this back to GM", f"{other.instruction.pipe.name} {_verb(other)} GM, past that cache"
        return (message, *labels) if store is one else (message, *labels[::-1])
    if conflict.cache == "stale":
        return f"{start} from a cache line that may be older than the write", did, "no dcci drops the cached line"
    if conflict.mixed_atomics:
        return f"{start} with {second.cell.kind}, unordered with {first.cell.kind}", did, "the order changes the result"
    whose = "" if conflict.same_core else " on another core"
    why = "and a pipe does not wait for itself" if conflict.same_pipe else "and nothing makes it wait"
    message = f"{start} while {one.plan.name}{whose} may still be {_doing(first)} it"
    return message, did, f"{two.pipe.name} {_verb(second)} them, {why}"


def _why_a_warning(conflict: Conflict) -> list[str]:
    first = conflict.in_program_order[0]
    if conflict.severity != "warning" or conflict.mixed_atomics:
        return []
    if conflict.fenced:
        return ["a dsb stands between the two, but only a flag from PIPE_S or PIPE_ALL is documented to order them"]
    if first.instruction.pipe.index == S:
        return ["a scalar load normally ends before later work starts, but no document promises it"]
    if conflict.distance > QUEUE_DEPTH:
        return [f"more than {QUEUE_DEPTH} memory instructions lie between the two, so they are unlikely to overlap"]
    return ["shipped libraries have hazards of this kind; --ignore race:same-pipe silences those within one pipe"]


def report_races(launch: Launch, conflicts: list[Conflict], explain: Explain) -> None:
    """The gravest and nearest go first, as that is the one at which the launch stops."""
    conflicts.sort(key=lambda c: (c.severity, c.cache == "line", -c.before.instruction.number, not c.now.reads))
    for conflict in conflicts:
        earlier, later = conflict.in_program_order
        stacks = _named(later).stack, _named(earlier).stack
        build, variant = partial(describe, conflict, explain), "same-pipe" * conflict.same_pipe
        launch.findings.add("race", conflict.severity, stacks, build, variant=variant, ordered=conflict.same_core)


def describe(conflict: Conflict, explain: Explain) -> Diagnostic:
    first, second = conflict.in_program_order
    start, end, size = _shared(conflict)
    memory = conflict.access.memory
    where = memory.label if is_register(conflict.access) else span_text(memory.label, start, end)
    message, first_label, second_label = _story(conflict, where, plural(size, "byte"))
    sites = [
        _named(side).site(f"{label} (#{side.instruction.number})")
        for side, label in ((second, second_label), (first, first_label))
    ]
    hint, edits, notes = remedy(conflict)
    if protocol := explain(conflict):
        notes, hint = [protocol[0], *notes], protocol[1]
    details = {
        "hazard": ("R" if second.reads else "W") + "A" + ("R" if first.reads else "W"),
        "scope": "same-pipe" if conflict.same_pipe else "same-core" if conflict.same_core else "cross-core",
        "space": memory.space,
        "memory": memory.label,
        "start": start,
        "end": end,
        "bytes": size,
    } | ({"cache": conflict.cache} if conflict.cache else {})
    sizes = sorted(side.cell.footprint.size for side in (first, second))
    if not conflict.cache and 4 * size <= sizes[0]:
        accesses = f"accesses of {sizes[0]:,} and {sizes[1]:,} bytes"
        notes.append(f"only {size:,} bytes are common to {accesses}: if none should be, check the strides and the mask")
    notes += _why_a_warning(conflict)
    return Diagnostic("race", conflict.severity, message, hint, sites, notes, details=details, edits=edits)
