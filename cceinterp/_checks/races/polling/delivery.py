"""Which of the writes hidden from a waiting core it is given next, and which of those order it.

The choice rests on happens-before and on the cores' numbers, never on the order in which the writes happened to run.
"""

from __future__ import annotations

from collections import Counter, defaultdict
from math import inf

from cceinterp._checks.clocks import REMOTE, Exported, merged
from cceinterp._checks.races.polling.readings import Reading
from cceinterp._checks.races.small_writes import SmallWrite, told_by
from cceinterp._machine.state import Core

_ONE_BY_ONE = 8  # of more arrivals than this, all but the last are given at once


def rank(core: Core) -> int:
    return core.block * len(core.peers) + core.peers.index(core)


class Deliveries:
    """For one moment at which no core can move."""

    def __init__(self) -> None:
        self._pairs: dict[SmallWrite, tuple[set[SmallWrite], set[SmallWrite]]] = {}
        self._common: dict[tuple[frozenset[SmallWrite], int], Exported] = {}

    def _followers(self, write: SmallWrite, among: set[SmallWrite]) -> set[SmallWrite]:
        """Many cores wait on the same writes, so each pair is compared once."""
        compared, following = self._pairs.setdefault(write, (set(), set()))
        following.update(other for other in among - compared if write.precedes(other))
        compared |= among
        return following & among

    def _earliest(self, writes: list[SmallWrite]) -> list[SmallWrite]:
        firsts = {write.side.record.instruction.pipe: write for write in reversed(writes)}
        among = set(firsts.values())
        later = set().union(*(self._followers(write, among) for write in among))
        return [write for write in firsts.values() if write not in later]

    def give(self, core: Core, readings: list[Reading]) -> bool:
        """Gives some writes to the readings of a core's loop, and says whether there were any."""
        offers: dict[SmallWrite, list[Reading]] = {}
        for reading in readings:
            # No read can tell whether a write that changes nothing has happened, and a cached store has not.
            telling = [w for w in reading.hidden if w.old != w.new and w.side.record.done != inf]
            for write in self._earliest(telling):
                offers.setdefault(write, []).append(reading)
        # Of two writes to different bytes the later goes first: the loop may end on a flag, with old data in hand.
        among = set(offers)
        chosen = [write for write in offers if len(readings) == 1 or not self._followers(write, among)]
        # Which arrival comes last differs from core to core, as a barrier that is one short can lose any.
        own, count = rank(core), core.launch.blocks * len(core.peers)
        chosen.sort(
            key=lambda write: ((rank(write.core) - own) * (1 if own % 2 else -1) % count, write.side.cell.start)
        )
        chosen = chosen[:-1] if len(chosen) > _ONE_BY_ONE else chosen[:1]
        for reading in readings:
            if writes := [write for write in chosen if reading in offers[write]]:
                reading.give(writes)
                self._weigh(reading)
        return bool(chosen)

    def _weigh(self, reading: Reading) -> None:
        """Works out what the writes given so far prove.

        A count does not say who has arrived. While some updates of a counter are missing, any of them could have stood
        in for one that was given, so the count proves only what every such choice of updates would.
        """
        missing = Counter(write.counter for write in reading.hidden if write.atomic and write.old != write.new)
        reading.needed = [write for write in reading.given if not (write.atomic and missing[write.counter])]
        for counter in {write.counter for write in reading.given if write.atomic} & missing.keys():
            writes = (*reading.given, *reading.hidden, *reading.own)
            key = frozenset(w for w in writes if w.atomic and w.old != w.new and w.counter == counter), missing[counter]
            if key not in self._common:
                self._common[key] = _common_to(*key)
            reading.common = merged(reading.common, self._common[key]) if reading.common else self._common[key]


def _common_to(writes: frozenset[SmallWrite], left_out: int) -> Exported:
    """What these writes prove whichever `left_out` of them are not counted."""
    numbers: defaultdict[object, list[int]] = defaultdict(list)
    base, *others = (write.side.record.clock[REMOTE].base for write in writes)
    shared = base if all(other is base for other in others) else {}
    for write in writes:
        for key, number in told_by([write], but=shared).items():
            numbers[key].append(number)
    return merged(
        shared, {key: sorted(found)[-1 - left_out] for key, found in numbers.items() if len(found) > left_out}
    )
