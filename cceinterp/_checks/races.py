"""Finds accesses to common bytes that happens-before does not order."""

from __future__ import annotations

from collections.abc import Sequence

from cceinterp._checks.history import History
from cceinterp._diagnostics.finding import Fault
from cceinterp._machine.clocks import REMOTE, S
from cceinterp._machine.core import Core
from cceinterp._machine.instruction import Awaited, Instruction
from cceinterp._machine.launch import Launch
from cceinterp._machine.memory import Access


class RaceChecker:
    def __init__(self, launch: Launch) -> None:
        self._launch = launch
        self.changes = 0

    def access(self, instruction: Instruction, accesses: Sequence[Access]) -> None:
        pipe, core = instruction.pipe, instruction.core
        clock = pipe.clock
        if not self._launch.options.checks:
            return
        cells = []
        for access in accesses:
            memory = access.memory
            if memory.space != "gm" and memory.buffer.state or (access.region.kind and access.kind == "read"):
                continue
            memory.history = memory.history or History(9)
            cell = memory.history.cell(access, 0)
            cells.append(cell)
            for rival in cell.rivals:
                for other, earlier in rival.records.items():
                    known = clock[other.index] if other.core is core else clock[REMOTE].get(other, 0)
                    if earlier.done > known and not (other is pipe and pipe.index == S):
                        soft = other is pipe and access.kind != "read" and pipe.index == 1
                        fault = Fault(
                            "race",
                            f"{instruction} and {earlier} on {access}",
                            "order them",
                            severity="warning" if soft else "error",
                        )
                        self._launch.fault(fault, instruction, (earlier, ""))
        for cell in cells:
            cell.records[pipe] = instruction

    def flush(self, instruction: Instruction, line: tuple[object, int] | None) -> None: ...

    def poll_of(self, core: Core) -> tuple[Instruction, Awaited] | None:
        return None
