"""What a call of the check has reached, and the sizes that matter to its kernels."""

from __future__ import annotations

import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

from cceinterp._diagnostics.sources import Stack, identity, resolve
from cceinterp._machine.report import Report
from cceinterp._machine.state import Instruction, Launch
from cceinterp._machine.watcher import Watcher

_INTEGER = re.compile(rb"(?<![\w.])([1-9]\d{0,11})[uUlL]*(?![\w.])")
_LARGEST_SOURCE = 1 << 20


class ReachedLines(Watcher):
    """It hears only of accesses, since a watcher of every issue would take scalar loops out of their bulk runs."""

    def __init__(self) -> None:
        self.lines: set[tuple[str, int]] = set()
        self.keys: set[int] = set()
        self.blocks: set[int] = set()
        self.lengths: set[int] = set()  # of copies from and to GM, and in the tiling data
        self._stacks: dict[object, Stack] = {}

    def committing(self, instruction: Instruction) -> None:
        self._stacks[identity(instruction.stack)] = instruction.stack
        for access in instruction.accesses:
            if access.memory.space == "gm" and instruction.plan.intrinsic:
                self.lengths.add((access.end - access.start) // max(access.region.place.dtype.size, 1))

    def launch_finished(self, launch: Launch, report: Report) -> None:
        self.lines |= {(place.file, place.line) for stack in self._stacks.values() for place in resolve(stack)}
        self._stacks.clear()
        self.blocks.add(report.blocks)
        if report.tiling_key is not None:
            self.keys.add(report.tiling_key)
        self.lengths.update(_integers(report.tiling))

    def features(self) -> set[object]:
        return {*self.lines, *self.keys, *(("blocks", count) for count in self.blocks)}


def _integers(tiling: Any) -> Iterator[int]:
    if isinstance(tiling, dict | list):
        for field in tiling.values() if isinstance(tiling, dict) else tiling:
            yield from _integers(field)
    elif isinstance(tiling, int):
        yield tiling


def constants(kernel_file: str) -> set[int]:
    """The integers in a kernel's source and in the host side of its project, among which are their thresholds."""
    files, found = [kernel := Path(kernel_file)], set[int]()
    for folder in kernel.parents:
        if folder.name == "op_kernel":
            files += folder.with_name("op_host").glob("*.[ch]*")
    for file in files:
        with suppress(OSError), file.open("rb") as stream:
            found.update(map(int, _INTEGER.findall(stream.read(_LARGEST_SOURCE))))
    return found
