"""Which lines of the kernels have issued an instruction, or called something that has."""

from __future__ import annotations

from collections import Counter, defaultdict
from types import FrameType

from cceinterp._diagnostics.sources import Stack, identity, resolve
from cceinterp._machine.state import Instruction
from cceinterp._machine.watcher import Watcher


class LineCoverage(Watcher):
    def __init__(self) -> None:
        self._counts: Counter[object] = Counter()
        self._stacks: dict[object, Stack] = {}

    def issuing(self, instruction: Instruction, frame: FrameType) -> None:
        self._counts[key := identity(instruction.stack)] += 1
        self._stacks[key] = instruction.stack

    def as_lcov(self) -> str:
        """Each line with the number of instructions that it has led to."""
        files: defaultdict[str, Counter[int]] = defaultdict(Counter)
        for key, count in self._counts.items():
            for file, line in {(place.file, place.line) for place in resolve(self._stacks[key]) if place.line}:
                files[file][line] += count
        rows = []
        for file, lines in sorted(files.items()):
            rows += [f"SF:{' '.join(file.splitlines())}", *(f"DA:{line},{n}" for line, n in sorted(lines.items()))]
            rows += [f"LF:{len(lines)}", f"LH:{len(lines)}", "end_of_record"]
        return "".join(f"{row}\n" for row in rows)
