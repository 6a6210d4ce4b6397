"""Finds the loads and stores of one vector function that meet in UB with no mem_bar between them.

Inside a function the hardware follows dependences through registers, and not through UB. It takes a variable for one
register, so it misses a race that the compiler makes by giving a variable two, and one whose loaded lanes are dropped.
"""

from __future__ import annotations

from bisect import bisect
from collections import defaultdict
from collections.abc import Iterator
from functools import partial
from weakref import WeakSet

import numpy as np

from cceinterp._diagnostics.finding import Diagnostic
from cceinterp._machine.functions.actions import MemoryBarrier
from cceinterp._machine.functions.body import FunctionBody
from cceinterp._machine.functions.footprints import FunctionEffect, step_of
from cceinterp._machine.state import Instruction
from cceinterp._machine.watcher import Watcher
from cceinterp._memory.region import span_text

Meeting = tuple[int, int, int, int]  # the earlier step, the later one, and the start and end of their common bytes
_STEP_BITS = 24


class FunctionRaces(Watcher):
    turn = -1

    def __init__(self) -> None:
        self._checked: WeakSet[FunctionEffect] = WeakSet()

    def committing(self, instruction: Instruction) -> None:
        effect = instruction.effect
        if type(effect) is not FunctionEffect or not (effect.touches and effect.body.schedule.meets):
            return
        if effect in self._checked:
            return
        self._checked.add(effect)
        order, steps, seen = _Order(effect), effect.body.steps, set()
        for meeting in sorted(_meetings(effect), key=lambda meeting: (meeting[1], -meeting[0])):
            first, second = steps[meeting[0]][0], steps[meeting[1]][0]
            if (first, second) not in seen and not order.holds(*meeting[:2]):
                seen.add((first, second))
                kinds = order.kinds[meeting[0]], order.kinds[meeting[1]]
                severity = "error" if kinds[1].endswith("LD") else "warning"
                pair = step_of(instruction, first, meeting[0]), step_of(instruction, second, meeting[1])
                build = partial(_describe, *pair, kinds, meeting)
                findings = instruction.core.launch.findings
                findings.add("race", severity, (second.stack, first.stack), build, variant="same-pipe", ordered=True)


def _meetings(effect: FunctionEffect) -> Iterator[Meeting]:
    """Each access with the last store to its bytes, and each store with the loads since the one before."""
    keys = [
        ((addresses << _STEP_BITS | np.array(batch.steps)[:, None]) << 1 | bool(batch.action.stored))[live]
        for batch, addresses, live in effect.touches
    ]
    ordered = np.sort(np.concatenate(keys))
    address, step = ordered >> _STEP_BITS + 1, ordered >> 1 & (1 << _STEP_BITS) - 1
    stores, everything = np.flatnonzero(ordered & 1), np.arange(len(ordered))
    if not len(stores):
        return
    loads = np.flatnonzero(~ordered & 1)
    following = stores[np.minimum(np.searchsorted(stores, loads), len(stores) - 1)]
    earlier = np.concatenate([stores[np.searchsorted(stores, everything) - 1], loads])
    later = np.concatenate([everything, following])
    meet = (address[earlier] == address[later]) & (step[earlier] < step[later])
    pairs, places = step[earlier[meet]] << _STEP_BITS | step[later[meet]], address[later[meet]]
    distinct, which = np.unique(pairs, return_inverse=True)
    starts, ends = np.full(len(distinct), 1 << 40), np.zeros(len(distinct), np.int64)
    np.minimum.at(starts, which, places)
    np.maximum.at(ends, which, places + 1)
    for pair, start, end in zip(distinct.tolist(), starts.tolist(), ends.tolist(), strict=True):
        yield pair >> _STEP_BITS, pair % (1 << _STEP_BITS), start, end


class _Order:
    def __init__(self, effect: FunctionEffect) -> None:
        self._body = body = effect.body
        self.kinds: dict[int, str] = {}  # the kind of access, for each step that accesses UB
        for batch, _, _ in effect.touches:
            kind = "V" * (not batch.action.scalar) + ("ST" if batch.action.stored else "LD")
            self.kinds |= dict.fromkeys(batch.steps, kind)
        self._barriers: dict[tuple[str, str], list[int]] = defaultdict(list)
        for operation in body.operations:
            for pair in operation.action.pairs if isinstance(operation.action, MemoryBarrier) else ():
                self._barriers[pair] = sorted(self._barriers[pair] + operation.steps)
        self._fed_by = _latest_loads(body, self.kinds)

    def holds(self, first: int, second: int) -> bool:
        kinds = self.kinds[first], self.kinds[second]
        if "V" not in kinds[0] + kinds[1] or self._is_barred(first, second, kinds):
            return True
        if not self._variables(first).isdisjoint(self._variables(second)):
            return True
        if kinds[1] != "VST":
            return False
        load = self._fed_by[second]  # a store waits for what it is computed from, and loads keep their order
        if kinds[0] == "LD":  # the scalar unit has its value before it issues more
            return True
        return load >= first if kinds[0] == "VLD" else self._is_barred(first, load, (kinds[0], "VLD"))

    def _is_barred(self, first: int, second: int, kinds: tuple[str, str]) -> bool:
        barriers = self._barriers[kinds]
        return bisect(barriers, first) < bisect(barriers, second)

    def _variables(self, step: int) -> set[int]:
        """Those that it loads or stores."""
        call, words = self._body.steps[step]
        moved = zip(call.operands, words, strict=True)
        return {word >> 32 for operand, word in moved if operand.key.startswith(("src", "dst"))} - {0}


def _latest_loads(body: FunctionBody, kinds: dict[int, str]) -> dict[int, int]:
    """By step: the latest load that it depends on through registers, or -1."""
    by_step: dict[int, int] = {}
    by_value: dict[int, int] = {}
    for step, node in body.schedule.nodes.items():
        latest = step if kinds.get(step) == "VLD" else max([by_value.get(value, -1) for value in node.sources] or [-1])
        by_step[step] = latest
        by_value |= dict.fromkeys(node.results, latest)
    return by_step


def _describe(first: Instruction, second: Instruction, kinds: tuple[str, str], meeting: Meeting) -> Diagnostic:
    first_reads, second_reads = (kind.endswith("LD") for kind in kinds)
    where, verb = span_text("UB", *meeting[2:]), "reads" if second_reads else "writes"
    doing = "reading" if first_reads else "writing"
    message = f"{second.plan.name} {verb} {where} while {first.plan.name} may still be {doing} it"
    sites = [
        second.site(f"it {verb} them, and inside a vector function only registers keep order"),
        first.site(f"{'reads' if first_reads else 'writes'} these bytes earlier in the same function"),
    ]
    hint = f"put mem_bar({kinds[0]}_{kinds[1]}) between the two"
    notes = ["shipped libraries have hazards of this kind; --ignore race:same-pipe silences them"] * (not second_reads)
    hazard = ("R" if second_reads else "W") + "A" + ("R" if first_reads else "W")
    details = {"hazard": hazard, "scope": "same-pipe", "space": "ubuf", "memory": "UB", "start": meeting[2]}
    details |= {"end": meeting[3], "bytes": meeting[3] - meeting[2]}
    return Diagnostic("race", "error" if second_reads else "warning", message, hint, sites, notes, details=details)
