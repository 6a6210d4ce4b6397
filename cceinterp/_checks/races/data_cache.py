"""The scalar unit's private cache of GM lines, which nothing keeps coherent."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator
from math import inf
from typing import NamedTuple

from cceinterp._checks.conflict import Conflict, Side, precedes
from cceinterp._checks.races.clocks import Clock
from cceinterp._checks.races.history import Cell
from cceinterp._machine.core import Core
from cceinterp._machine.instruction import Instruction
from cceinterp._memory.buffers import Access

LINE_SHIFT = 6
Line = tuple[object, int]  # an array, and a line's number in it


class Cached(NamedTuple):
    filled: int  # the instruction that brought the line in
    clock: Clock  # what had finished by then, which is all that the line can hold
    dirty: dict[int, Instruction]  # by offset


class DataCaches:
    def __init__(self) -> None:
        self._lines: defaultdict[Core, dict[Line, Cached]] = defaultdict(dict)
        self._stores: defaultdict[Line, dict[Core, Side]] = defaultdict(dict)  # each core's latest

    def touch(self, instruction: Instruction, access: Access) -> Cached:
        lines, line = self._lines[instruction.core], (access.memory, access.start >> LINE_SHIFT)
        if (cached := lines.get(line)) is None:
            cached = lines[line] = Cached(instruction.number, instruction.pipe.clock, {})
        return cached

    def renew(self, instruction: Instruction, access: Access) -> None:
        """A line in which a poll has seen a write also holds all that came before that write."""
        cached = self.touch(instruction, access)._replace(clock=instruction.pipe.clock)
        self._lines[instruction.core][access.memory, access.start >> LINE_SHIFT] = cached

    def store(self, instruction: Instruction, access: Access, cell: Cell) -> Iterator[Conflict]:
        """Holds a store back until its line is flushed, and yields other cores' stores that the line would undo."""
        core, cached = instruction.core, self.touch(instruction, access)
        instruction.done = inf
        cached.dirty[access.start] = instruction
        stores = self._stores[access.memory, access.start >> LINE_SHIFT]
        for other, side in list(stores.items()):
            if other is not core:
                del stores[other]
                if not precedes(side.instruction, core, cached.clock):
                    yield Conflict(Side(instruction, cell), side, access, "line")
        stores[core] = Side(instruction, cell)

    def flush(self, instruction: Instruction, at: tuple[object, int] | None) -> bool:
        """Says whether anything was written back."""
        lines, wrote = self._lines[instruction.core], False
        for line in list(lines) if at is None else [(at[0], at[1] >> LINE_SHIFT)]:
            if cached := lines.pop(line, None):
                for store in cached.dirty.values():
                    store.done, wrote = instruction.number, True
        return wrote
