"""Which of the writes hidden from a waiting core it is given next, and which of those order it.

The choice rests on happens-before and on the cores' numbers, never on the order in which the writes happened to run.
"""

from __future__ import annotations

from math import inf

from cceinterp._checks.races.polling.readings import Reading
from cceinterp._checks.races.small_writes import SmallWrite
from cceinterp._machine.state import Core

_ONE_BY_ONE = 8  # of more arrivals than this, all but the last are given at once


def rank(core: Core) -> int:
    return core.block * len(core.peers) + core.peers.index(core)


class Deliveries:
    """For one moment at which no core can move."""

    def __init__(self) -> None:
        self._pairs: dict[SmallWrite, tuple[set[SmallWrite], set[SmallWrite]]] = {}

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
                reading.needed = self._needed(reading)
        return bool(chosen)

    def _needed(self, reading: Reading) -> list[SmallWrite]:
        """The writes given so far without which the reading could not have reached its value.

        A count does not say who has arrived: an atomic update is needed only if the others that can happen without it
        are too few to make up the number.
        """
        missing: dict[object, list[SmallWrite]] = {}
        for write in reading.hidden:
            if write.atomic and write.old != write.new:
                missing.setdefault(_counter(write), []).append(write)
        if not missing:
            return reading.given.copy()
        among = {*reading.given, *reading.hidden}
        return [
            write
            for write in reading.given
            if not write.atomic or len(self._followers(write, among)) >= len(missing.get(_counter(write), ()))
        ]


def _counter(write: SmallWrite) -> object:
    """The first element that an atomic update changes, in 4 bytes: one copy can update several counters."""
    changed = int.from_bytes(write.old, "little") ^ int.from_bytes(write.new, "little")
    return write.side.cell.start + ((changed & -changed).bit_length() - 1) // 8 >> 2
