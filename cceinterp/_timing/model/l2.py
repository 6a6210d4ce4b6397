"""Which bytes of GM the shared L2 holds, and what it has to write back."""

from __future__ import annotations

from collections import deque
from collections.abc import Mapping
from functools import lru_cache

import numpy as np

from cceinterp._memory.buffers import Memory
from cceinterp._memory.dtypes import Array
from cceinterp._memory.footprint import Footprint
from cceinterp._timing.model.prices import Transfer

SECTOR = 128  # bytes that are held or missed together


@lru_cache(maxsize=4096)
def _sectors(footprint: Footprint, lead: int) -> Array:
    first, last = (footprint.starts + lead) // SECTOR, (footprint.ends + (lead - 1)) // SECTOR
    counts = last - first + 1
    return np.unique(np.arange(counts.sum()) + np.repeat(first - (np.cumsum(counts) - counts), counts))


def sectors(start: int, footprint: Footprint) -> slice | Array:
    """Those that an access touches, as an index into a table of its array's sectors."""
    if footprint.dense:
        return slice(start // SECTOR, (start + footprint.span - 1) // SECTOR + 1)
    return _sectors(footprint, start % SECTOR) + start // SECTOR


class L2:
    """It starts empty. A sector is gone once `capacity` bytes have come in since its last use.

    `copies` says, for an array, how many different sectors one stands for when only some blocks are timed.
    """

    def __init__(self, capacity: int, copies: Mapping[Memory, float]) -> None:
        self._capacity, self._copies = capacity, copies
        self._clock = 0.0  # the bytes that have come in
        self._expiry: dict[Memory, Array] = {}  # for each sector, the value of `_clock` at which it leaves L2
        self._dirty: deque[tuple[float, float]] = deque()  # when written bytes expire, and how many

    def touch(self, transfer: Transfer) -> tuple[float, float]:
        """The share of the transfer that L2 lacks, and the written bytes that leave to make room for it."""
        memory, start, footprint = transfer.tile
        if (expiry := self._expiry.get(memory)) is None:
            expiry = self._expiry[memory] = np.zeros(memory.size // SECTOR + 1)
        touched = sectors(start, footprint)
        missed = np.count_nonzero(expiry[touched] <= self._clock) * SECTOR
        arrived = missed * self._copies.get(memory, 1)
        self._clock += arrived
        expiry[touched] = until = self._clock + self._capacity
        if transfer.writes and missed:
            self._dirty.append((until, arrived))
        evicted = 0.0
        while self._dirty and self._dirty[0][0] <= self._clock:
            evicted += self._dirty.popleft()[1]
        return min(missed / footprint.size, 1), evicted
