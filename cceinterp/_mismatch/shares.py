"""Patterns in who stored the wrong elements: nobody, some of the cores, one line, or one round of a loop."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterator
from dataclasses import dataclass

import numpy as np

from cceinterp._diagnostics.finding import listing
from cceinterp._history.why.clues import Clue
from cceinterp._history.why.events import Event, QueryCache, Values
from cceinterp._history.why.names import Lines, subscripts
from cceinterp._history.why.writers import Provenance, last_writers
from cceinterp._memory.dtypes import Array

_MOST_BLOCKS = 6  # the most blocks that a message names


@dataclass
class LastStores:
    """The last store to each element of an array, in flat order."""

    stores: list[Event]
    numbers: Array  # into `stores`; -1 where there was none
    source: Provenance  # of those

    @classmethod
    def of(cls, cache: QueryCache, values: Values) -> LastStores:
        writers, numbers, lost = last_writers(cache, values, values.addresses)
        return cls([event for event, _ in writers], numbers, Provenance.FORGOTTEN if lost else Provenance.UNWRITTEN)

    @property
    def unwritten(self) -> Array:
        return (self.numbers < 0) & (self.source is Provenance.UNWRITTEN)


def _grouped(events: list[Event], key: Callable[[Event], Hashable]) -> dict[Hashable, list[Event]]:
    groups: dict[Hashable, list[Event]] = {}
    for event in sorted(events, key=lambda event: event.time):
        groups.setdefault(key(event), []).append(event)
    return groups


def patterns(shares: LastStores, wrong: Array, lines: Lines) -> Iterator[str]:
    numbers = shares.numbers[wrong.reshape(-1)]
    if (numbers < 0).any():
        return
    failing = {shares.stores[n] for n in np.unique(numbers)}
    cores = _grouped(shares.stores, lambda event: (event.tape.serial, event.step.core))
    guilty = [stores for stores in cores.values() if failing.intersection(stores)]
    if len(guilty) < len(cores):
        names = [stores[0].step.core for stores in guilty]
        if len(guilty) == 1:
            yield f"one core's share: all were stored by {names[0]}, and the other {len(cores) - 1:,} are right"
        else:
            blocks = sorted({int(name.split(",")[0].removeprefix("block ")) for name in names})
            shown = [*blocks[:_MOST_BLOCKS], *["more"] * (len(blocks) > _MOST_BLOCKS)]
            where = f"block{'s' * (len(blocks) > 1)} {listing(shown)}"
            yield f"the shares of {len(guilty):,} of the {len(cores):,} cores, in {where}"
    by_line = _grouped(shares.stores, lambda event: event.line)
    if len(by_line) > 1 and len(own := _grouped(list(failing), lambda event: event.line)) == 1:
        yield f"all were stored by {lines(*next(iter(own.values()))[:1])}, and what other lines stored is right"
    if any(len(stores) > 1 for stores in guilty):
        if all(failing.isdisjoint(stores[:-1]) for stores in guilty):
            yield "only the last tile that a core stores"
        elif all(stores[0] not in failing and failing.issuperset(stores[1:]) for stores in guilty):
            yield "every tile after the first that a core stores"
        elif all(failing.isdisjoint(stores[1:]) for stores in guilty):
            yield "only the first tile that a core stores"


def nearest_store(shares: LastStores, flat: int, start: int, shape: tuple[int, ...]) -> Iterator[Clue]:
    """For an element that no store reached: the one that stops short of it. `shares` begin at index `start`."""
    if (written := np.flatnonzero(shares.numbers >= 0)).size:
        number = shares.numbers[written[max(int(written.searchsorted(flat)) - 1, 0)]]
        store, own = shares.stores[number], np.flatnonzero(shares.numbers == number)
        text = f"the nearest store is this one, of {subscripts('got', own + start, shape)} by {store.step.core}"
        yield Clue(store, f"{text}: check its length and address, and the loop around it")
