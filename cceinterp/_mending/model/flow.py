"""When each core passed the gaps between statements, inferred from the call stacks of its instructions.

It sees only statements that issue something, and takes a jump backwards for a new round of the innermost loop that
explains it. Where that guess is wrong, the rerun rejects the edit that rests on it.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from itertools import count, takewhile
from typing import NamedTuple

from cceinterp._checks.repairs.placement import shared_levels
from cceinterp._checks.repairs.rewriting import Gap
from cceinterp._checks.repairs.spelling import Sync
from cceinterp._checks.repairs.syntax.lookup import Path, path_of
from cceinterp._checks.repairs.syntax.tree import Body, CodeStatement
from cceinterp._mending.model.trace import CallChain, CoreTrace, Trace, TraceStep


class Round:
    """One run through a block."""

    def __init__(self, block: Body, outer: Round | None) -> None:
        self.block, self.outer = block, outer
        self.at = -1  # the index of its current statement
        self.issued = defaultdict[CodeStatement, list[Sync]](list)  # by the statement that led to it, work too

    def outwards(self) -> Iterator[Round]:
        each: Round | None = self
        while each:
            yield each
            each = each.outer


class Pass(NamedTuple):
    core: int  # an index among the cores of all traces
    position: int  # the index of the step that follows
    tick: int  # orders the passes at one position
    round: Round


class Flow:
    def __init__(self, traces: Sequence[Trace], editable: Collection[str]) -> None:
        self.cores: list[CoreTrace] = [core for trace in traces for core in trace.cores]
        self.paths: dict[CallChain, Path] = {}
        self.passes: dict[Gap, list[Pass]] = defaultdict(list)
        self.issued = defaultdict[CodeStatement, set[Sync]](set)  # as Round.issued, over all rounds
        self.callees = defaultdict[CodeStatement, set[Body]](set)  # the functions that it has been seen to run
        self._kinds = defaultdict[CodeStatement, set[str]](set)  # of the cores that ran it
        self._ticks, self._editable = count(), editable
        for kind, origin, sync in dict.fromkeys((c.kind, s.origin, s.sync) for c in self.cores for s in c.steps):
            if origin not in self.paths:
                self.paths[origin] = path = _own(path_of(origin.stack), editable)
                for n, statement in enumerate(path):
                    self.callees[statement].update(each.block for each in path[n + 1 :] if not each.block.owner)
            for statement in self.paths[origin]:
                self._kinds[statement].add(kind)
                self.issued[statement].add(sync)
        self.issued.default_factory = None
        self.ascendc = {s.file for origin, path in self.paths.items() if origin.ascendc for s in path}
        for n in range(len(self.cores)):
            self._follow(n)
        self.passes = dict(self.passes)

    def _follow(self, core: int) -> None:
        rounds: list[Round] = []
        last: Path = ()
        seen: set[object] = set()  # what the current statement has issued so far
        for position, step in enumerate(self.cores[core].steps):
            path, call = self.paths[step.origin], (step.origin, step.name, step.sync)
            again = path == last and call in seen and not step.automatic and self._repeats(step, path)
            if path != last or again:
                keep = _rounds_kept(last, path, again)
                while len(rounds) > keep:
                    self._move(rounds.pop(), None, core, position)
                for level, statement in enumerate(path):
                    if level == len(rounds):
                        rounds.append(Round(statement.block, rounds[-1] if rounds else None))
                    if rounds[level].at != statement.index:
                        self._move(rounds[level], statement, core, position)
                last, seen = path, set()
            if not step.automatic:
                seen.add(call)
                for each, statement in zip(rounds, path, strict=True):
                    each.issued[statement].append(step.sync)
        while rounds:
            self._move(rounds.pop(), None, core, len(self.cores[core].steps))

    def _repeats(self, step: TraceStep, path: Path) -> bool:
        """Whether the same instruction again means a new round, and not a loop inside a library."""
        loop = max((n for n, statement in enumerate(path) if statement.block.repeats), default=None)
        if loop is None:
            return False
        direct = step.origin.direct and step.origin.stack[0].file in self._editable
        return direct or all(each in path or each not in self.issued for s in path[loop:] for each in s.block.walk())

    def _move(self, current: Round, goal: CodeStatement | None, core: int, position: int) -> None:
        """Notes the gaps on the way to a statement of the block, or to its end."""
        statements, kind = current.block.statements, self.cores[core].kind
        ahead = statements[current.at + 1 : goal.index if goal else None]
        gaps = [Gap(statements[current.at], after=True)] if current.at >= 0 else []
        if goal is None:
            left = statements[current.at]
            if left.escapes and (not left.blocks or any(each in self.issued for each in ahead)):
                return
            ahead = [*takewhile(lambda statement: not statement.escapes, ahead)]
        for statement in ahead:
            if statement in self.issued and (kind in self._kinds[statement] or not statement.conditional):
                gaps += [Gap(statement), Gap(statement, after=True)]
        if goal:
            gaps.append(Gap(goal))
            current.at = goal.index
        for gap in gaps:
            self.passes[gap].append(Pass(core, position, next(self._ticks), current))


def _own(path: Path, editable: Collection[str]) -> Path:
    """A call into code that may not be edited counts as one statement."""
    return tuple(statement for statement in path if statement.file in editable)


def _rounds_kept(last: Path, path: Path, again: bool) -> int:
    """How many of the blocks around one instruction are still in the same round at the next."""
    level = shared_levels(last, path)
    if not again:
        if level in (len(last), len(path)):
            return level
        old, new = last[level], path[level]
        if old.block is new.block and new.index > old.index:
            return level + 1
        if old.block is not new.block and not (new.block.owner and new.block.owner.kind == "branch"):
            return level
    levels = range(min(level, len(path) - 1), -1, -1)
    return next((n for n in levels if path[n].block.repeats), min(level, len(path) - 1))
