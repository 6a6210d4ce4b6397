"""Words what is wrong with a protocol of flags or arrivals in GM."""

from __future__ import annotations

from collections.abc import Iterable, Mapping

from cceinterp._checks.conflict import Conflict
from cceinterp._checks.races.history import Cell
from cceinterp._checks.races.polling.readings import Reading, Waiter
from cceinterp._checks.races.small_writes import SmallWrite
from cceinterp._checks.repairs.placement import line_of
from cceinterp._diagnostics.finding import listing, plural
from cceinterp._machine.state import Awaited, Core

_NAMED = 6  # the most cores that a message names
_LOOKED_BACK = 64  # how many of the latest readings are searched


def _names(cores: Iterable[Core]) -> str:
    names = [f"({core.name})" for core in sorted(set(cores), key=lambda core: core.name.zfill(32))]
    return listing(names[:_NAMED] + [f"{len(names) - _NAMED} more"] * (len(names) > _NAMED))


def broken_protocol(conflict: Conflict, waiters: Mapping[Core, Waiter]) -> tuple[str, str] | None:
    """A note and a hint, if one side of a race has read a flag that the other writes and has gone on without it."""
    for own, other in ((conflict.now, conflict.before), (conflict.before, conflict.now)):
        if (waiter := waiters.get(own.instruction.core)) is None or conflict.same_core or conflict.cache:
            continue
        for reading, _ in zip(reversed(waiter.readings.values()), range(_LOOKED_BACK), strict=False):
            if 0 < reading.last <= own.instruction.number or reading.record is own.record:
                for write in (*reading.given, *reading.hidden):
                    after = write.side.instruction.number >= other.instruction.number
                    if write.core is other.instruction.core and after and (found := _why(reading, write)):
                        return found
    return None


def _why(reading: Reading, write: SmallWrite) -> tuple[str, str] | None:
    read, writer = reading.record.instruction, write.side.instruction
    where, theirs = f"{reading.access} on {line_of(read)}", f"({write.core.name}) writes on {line_of(writer)}"
    if write.old == write.new and (reading.last or read.effect.cached):
        note = f"the read of {where} waits for nothing: those bytes already hold what {theirs}"
        return note, "clear the flag before each use, or let it count the rounds and wait for each round's own value"
    if reading.arrived:
        missing = [each.core for each in reading.hidden if each.old != each.new]
        note = f"the wait for {where} ended when {_names(reading.arrived)} had arrived, without {_names(missing)}"
        if write in reading.given:
            note += f"; a count does not say who has arrived, so ({write.core.name}) may be the one missing"
        return (
            note,
            f"wait for every arrival: the condition of that loop lets it end {plural(len(missing), 'write')} early",
        )
    if reading.looks > 1:
        note = f"the loop that reads {where} ended after {plural(reading.looks, 'look')}, without seeing what {theirs}"
        return note, "wait until the flag has its value, and treat running out of tries as a failure"
    return None


def endless_wait(reading: Reading) -> Awaited:
    """For a core whose poll nobody answers."""
    cell = reading.cell
    assert isinstance(cell, Cell)
    writes = [record.instruction for rival in cell.rivals for record in rival.records.values()]
    hint = (
        "no core is left to change these bytes: check the writer's address and value, and that it does not wait for "
        "this core first; if the loop ends by itself in the end, raise ci.options(max_polls=...)"
    )
    if not writes:
        return Awaited(f"{reading.access} to change, which no core has written", hint)
    last = max(writes, key=lambda instruction: instruction.number)
    what = f"{reading.access} to change, which ({last.core.name}) wrote last"
    return Awaited(what, hint, [(last, "the last write to those bytes")])
