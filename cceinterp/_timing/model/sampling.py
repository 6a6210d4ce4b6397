"""Times a long launch from some of its blocks, which stand for the rest."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Mapping
from math import ceil
from typing import NamedTuple

import numpy as np

from cceinterp._machine.state import Core, Launch
from cceinterp._memory.buffers import Memory
from cceinterp._timing.model.l2 import SECTOR, sectors
from cceinterp._timing.model.prices import Transfer

BUDGET = 400_000  # instructions: a launch with more is sampled
_FEWEST = 3
_KEY = "timing sample"


class Sample(NamedTuple):
    """What the blocks that ran stand for. The default is for a launch that ran whole."""

    crowd: float = 1  # the cores that use GM at once, for each one that ran
    rounds: float = 1  # the blocks that a core runs in turn, for each one that it ran
    copies: Mapping[Memory, float] = {}  # by array: the different bytes that such a crowd reaches for each of theirs


def sample_of(launch: Launch) -> Sample:
    return launch.sync.get(_KEY) or Sample()


class Sampler:
    """The first block shows how many fit the budget. They are spread evenly, from the first to the last.

    Every block runs after all if those wait for one another, or if their scalar units read different data.
    """

    def __init__(self, launch: Launch, loads: dict[int, set[object]]) -> None:
        self._launch, self._loads = launch, loads
        self._count = launch.blocks  # after which to stop
        self._ended = 0

    def core_finished(self, core: Core) -> None:
        launch = self._launch
        if not all(peer.done for peer in core.peers):
            return
        self._ended += 1
        if len(launch.resident) > len(core.peers):
            self._count = launch.blocks
        elif self._ended == 1:
            self._choose(max(BUDGET // max(launch.issued, 1), _FEWEST))
        elif self._ended == self._count < launch.blocks:
            chosen = launch.chosen[: self._count]
            if all(self._loads.get(block) == self._loads.get(0) for block in chosen):
                launch.chosen, launch.unstarted = chosen, 0

    def _choose(self, count: int) -> None:
        launch = self._launch
        if count < launch.blocks:
            self._count = count - count % launch.capacity if count > launch.capacity else count
            self._count = max(self._count, 2)
            spread = [n * (launch.blocks - 1) // (self._count - 1) for n in range(self._count)]
            launch.chosen = list(dict.fromkeys([*spread, *range(launch.blocks)]))

    def weigh(self, transfers: Iterable[Transfer]) -> None:
        """Other blocks are taken to reach other bytes of an array, as far as it has any, and else the same ones."""
        launch = self._launch
        ran, blocks, capacity = len(launch.chosen), launch.blocks, launch.capacity
        if ran == blocks:
            return
        tiles = defaultdict(set)
        for memory, start, footprint in (transfer.tile for transfer in transfers):
            tiles[memory].add((start, footprint))
        crowd, copies = min(blocks, capacity) / min(ran, capacity), {}
        for memory, places in tiles.items():
            reached = np.zeros(memory.size // SECTOR + 1, bool)
            for place in places:
                reached[sectors(*place)] = True
            copies[memory] = crowd * min(reached.size / np.count_nonzero(reached) * ran / blocks, 1)
        launch.sync[_KEY] = Sample(crowd, ceil(blocks / capacity) / ceil(ran / capacity), copies)
