"""The registers of a vector function as text."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from itertools import groupby

from cceinterp._debugger.terminal.values import active_text, lane_texts
from cceinterp._diagnostics.sources import display_path, resolve
from cceinterp._history.register_lanes import RegisterLanes
from cceinterp._machine.functions.actions import BYTES


def _stretches(rows: list[list[str]], room: int) -> Iterator[tuple[slice, list[str]]]:
    """The lanes of each line, a power of two that fits `room`; with a note in place of lines that would repeat it."""
    step = 1 << max(room, 1).bit_length() - 1
    for _, alike in groupby(range(0, len(rows[0]), step), lambda first: [row[first : first + step] for row in rows]):
        first, *rest = alike
        yield slice(first, first + step), [f"and the same again to lane {last + step - 1}" for last in rest[-1:]]


def table_lines(registers: Mapping[str, RegisterLanes], width: int, hexadecimal: bool = False) -> Iterator[str]:
    """One above another, lane by lane. The narrowest lanes are numbered, and a wider one stands at its first."""
    unit = min(register.width for register in registers.values())
    count = BYTES // unit
    rows = {"lane": list(map(str, range(count)))}
    for name, register in registers.items():
        rows[name] = [""] * count
        rows[name][:: register.width // unit] = lane_texts(register, hexadecimal)
    margin, size = max(map(len, rows)), max(len(text) for texts in rows.values() for text in texts)
    for lanes, again in _stretches(list(rows.values())[1:], (width - margin - 3) // (size + 1)):
        for name, texts in rows.items():
            shown = " ".join(text.rjust(size) for text in texts[lanes])
            yield f"{name:>{margin}} {' ' if name == 'lane' else '|'} {shown}".rstrip()
        yield from (" " * (margin + 3) + note for note in again)


def register_lines(register: RegisterLanes, width: int, hexadecimal: bool) -> Iterator[str]:
    """Where it was written and under which predicate, and then its lanes, each row after the number of its first."""
    function, step = register.function, register.writer
    kind = f"{len(register)} lanes of {register.element}" if register.element else f"predicate, {active_text(register)}"
    if step is None or function.replay is None:
        yield f"{register.element or 'predicate'} register, unset"
        return
    call = function.replay.steps[step][0]
    place = resolve(call.stack)[0]
    yield f"{kind}, from #{function.first + step} {call.name} at {display_path(place.file)}:{place.line}"
    if (mask := function.operands(step).get("mask")) is not None:
        yield f"  under its mask: {active_text(mask)}"
    if register.element:
        texts = lane_texts(register, hexadecimal)
        size = max(map(len, texts))
        for lanes, again in _stretches([texts], (width - 9) // (size + 1)):
            yield f"{lanes.start:>5} | {' '.join(text.rjust(size) for text in texts[lanes])}"
            yield from (" " * 8 + note for note in again)
