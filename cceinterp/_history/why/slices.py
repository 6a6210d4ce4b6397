"""The backward slice: every instruction and every input on which some elements depend."""

from __future__ import annotations

import heapq
from dataclasses import dataclass, field, replace
from typing import NamedTuple

import numpy as np

from cceinterp._history.why.events import Event, QueryCache, Values
from cceinterp._history.why.scalars import guesses
from cceinterp._history.why.writers import Lineage, origins

MOST_INSTRUCTIONS = 5000


class Visit(NamedTuple):
    """The part that one instruction has in a slice."""

    event: Event
    write: int
    values: Values  # what it wrote
    operands: list[Values]  # what it made them from
    moved: bool  # whether it only copied them
    padding: Values | None = None  # those that a copy made up


def visit(event: Event, write: int, values: Values) -> Visit:
    if moved := event.moved(write, values):
        return Visit(event, write, values, moved[0], True, moved[1] if len(moved[1]) else None)
    return Visit(event, write, values, event.operands(write, values) + guesses(event, write, values), False)


@dataclass
class Slice:
    visits: list[Visit] = field(default_factory=list)  # latest first
    reads: list[list[Lineage]] = field(default_factory=list)  # each operand, divided by its writers
    leaves: list[Lineage] = field(default_factory=list)  # what no recorded instruction wrote
    cut: bool = False  # whether it stops at MOST_INSTRUCTIONS

    @property
    def guessed(self) -> bool:
        return any(operand.guess for each in self.visits for operand in each.operands)

    @property
    def events(self) -> list[Event]:
        """Latest first, with the loads that scalars are thought to come from."""
        loads = {operand.reader for each in self.visits for operand in each.operands if operand.reader}
        return sorted(loads.union(each.event for each in self.visits), key=lambda event: event.time, reverse=True)


def slice_of(cache: QueryCache, root: Values) -> Slice:
    found = Slice()
    waiting: dict[Event, list[Lineage]] = {}
    latest: list[tuple[list[int], Event]] = []

    def follow(values: Values) -> None:
        found.reads.append(parts := origins(cache, values))
        for origin in parts:
            if (event := origin.event) is None:
                found.leaves.append(origin)
            elif event in waiting:
                waiting[event].append(origin)
            else:
                waiting[event] = [origin]
                heapq.heappush(latest, ([-each for each in event.time], event))

    follow(root)
    for _ in range(MOST_INSTRUCTIONS):
        if not latest:
            break
        event = heapq.heappop(latest)[1]
        alike: dict[object, list[Lineage]] = {}
        for origin in waiting.pop(event):
            user = origin.values.user and origin.values.user.statement  # which the clues want to know
            alike.setdefault((origin.write, origin.values.dtype, user), []).append(origin)
        for group in alike.values():
            found.visits.append(made := visit(event, group[0].write, merged([each.values for each in group])))
            for operand in made.operands:
                follow(operand)
    found.cut = bool(latest)
    return found


def merged(parts: list[Values]) -> Values:
    """Of one memory and type, each element once."""
    addresses, first = np.unique(np.concatenate([part.addresses for part in parts]), return_index=True)
    return replace(parts[0], addresses=addresses, data=np.concatenate([part.data for part in parts])[first])
