"""Races between a small read and a small write. They stand unless their bytes turn out to be a signal."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field

from cceinterp._checks.conflict import Conflict, Side, Touched
from cceinterp._checks.races.report import Explain, describe
from cceinterp._diagnostics.finding import Diagnostic
from cceinterp._diagnostics.sites import LibraryCall
from cceinterp._diagnostics.sources import Stack, call_lines, identity, resolve
from cceinterp._machine.state import Launch

_DECLARATION = re.compile(r"(?:#|//|/\*).*?\bcce:\s*signal\b")
_CELLS_KEPT = 4096  # for one pair of call sites; more tell nothing new
Bytes = tuple[object, int, int]  # the log of an array, a start and an end


def bytes_of(log: object, cell: Touched) -> Bytes:
    return log, cell.start, cell.start + cell.footprint.span


@dataclass
class _Suspect:
    """The races of one pair of call sites, by the bytes that they share."""

    # The finding for the first race, worded at once: its hint needs the state of that moment.
    diagnostic: Diagnostic | None
    conflicts: dict[Bytes, Conflict] = field(default_factory=dict)
    misled: bool = False  # whether a reader went on with an old value


class Suspects:
    def __init__(self, launch: Launch) -> None:
        self._launch = launch
        self._suspects: dict[object, _Suspect] = {}
        self._declared: dict[object, tuple[bool, bool, Stack]] = {}
        self.signals: set[Bytes] = set()
        self.signal_sites: set[object] = set()  # the call sites of reads that have waited, and been released

    def _source_says(self, stack: Stack) -> tuple[bool, bool, Stack]:
        if (known := self._declared.get(key := identity(stack))) is None:
            lines = (line for place in resolve(stack) for line in call_lines(place))
            in_library = isinstance(call := resolve(stack)[0], LibraryCall) and call.polls
            silent = not self._launch.options.checks or self._launch.findings.silences("race", stack)
            known = self._declared[key] = in_library or any(map(_DECLARATION.search, lines)), silent, stack
        return known

    def is_declared(self, stack: Stack) -> bool:
        """Whether a comment says that this read is of a signal, or it is a library's that is known to be."""
        return self._source_says(stack)[0]

    def is_silenced(self, stack: Stack) -> bool:
        return self._source_says(stack)[1]

    def add(self, log: object, conflict: Conflict, explain: Explain, misled: bool = False) -> None:
        read, write = _read_and_write(conflict)
        if self.is_declared(read.instruction.stack):
            self.signals.add(bytes_of(log, read.cell))
        if bytes_of(log, read.cell) in self.signals:
            return
        key = identity(read.instruction.stack), identity(write.instruction.stack)
        if (suspect := self._suspects.get(key)) is None:
            silent = self.is_silenced(read.instruction.stack)
            suspect = self._suspects[key] = _Suspect(None if silent else describe(conflict, explain))
        suspect.misled |= misled
        if len(suspect.conflicts) < _CELLS_KEPT:
            (_, *one), (_, *other) = bytes_of(log, read.cell), bytes_of(log, write.cell)
            suspect.conflicts.setdefault((log, max(one[0], other[0]), min(one[1], other[1])), conflict)

    def report(self, explain: Explain, waited_on: Iterable[Bytes] = ()) -> None:
        """Reports those that stand, leaving aside the bytes that cores are still waiting on."""
        signals, findings = {*self.signals, *waited_on}, self._launch.findings
        suspects, self._suspects = self._suspects, {}
        standing: list[tuple[_Suspect, Conflict, Callable[[], Diagnostic]]] = []
        for suspect in suspects.values():
            for n, (shared, conflict) in enumerate(suspect.conflicts.items()):
                if identity(_read_and_write(conflict)[0].instruction.stack) in self.signal_sites:
                    break
                if shared not in signals and not any(_within(shared, signal) for signal in signals):
                    standing.append((suspect, conflict, _wording(conflict, None if n else suspect.diagnostic, explain)))
                    break
        standing.sort(key=lambda found: (found[1].severity, not found[0].misled))
        causes = 0
        for suspect, conflict, build in standing:
            count = len(findings.diagnostics)
            stacks = conflict.now.instruction.stack, conflict.before.instruction.stack
            try:
                findings.add("race", conflict.severity, stacks, build, variant="same-pipe" * conflict.same_pipe)
            finally:  # an old value may have caused what was found in the meantime
                if suspect.misled and len(findings.diagnostics) > count:
                    findings.diagnostics.insert(causes, findings.diagnostics.pop())
                    causes += 1
            if not self._launch.options.keep_going and any(d.severity == "error" for d in findings.diagnostics):
                return


def _wording(conflict: Conflict, ready: Diagnostic | None, explain: Explain) -> Callable[[], Diagnostic]:
    return lambda: ready or describe(conflict, explain)


def _read_and_write(conflict: Conflict) -> tuple[Side, Side]:
    return (conflict.now, conflict.before) if conflict.now.reads else (conflict.before, conflict.now)


def _within(part: Bytes, whole: Bytes) -> bool:
    return part[0] is whole[0] and whole[1] <= part[1] and part[2] <= whole[2]
