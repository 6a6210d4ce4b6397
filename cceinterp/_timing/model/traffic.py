"""The transfers that are under way through GM, which slow each other once they ask for more than it can give."""

from __future__ import annotations

from collections import Counter
from heapq import heappop, heappush
from itertools import count
from math import inf
from typing import Generic, TypeVar

from cceinterp._machine.options import Options
from cceinterp._timing.model.costs import Cost, GlobalRates
from cceinterp._timing.model.l2 import L2
from cceinterp._timing.model.prices import Transfer
from cceinterp._timing.model.sampling import Sample

Owner = TypeVar("Owner")
_SLOWEST = 1e-9  # bytes per cycle; keeps every time finite


class Traffic(Generic[Owner]):
    """All transfers slow down by one factor, so their order of finishing is kept on a clock that slows with them.

    Each asks for a share of what L2 can give, and for one of what the memory behind it can. The fuller one counts.
    """

    def __init__(self, rates: GlobalRates, options: Options, sample: Sample) -> None:
        self._rates, self._options, self._sample = rates, options, sample
        self.shared_rate = max(options.gm_shared_rate or rates.shared_rate, _SLOWEST)
        self._l2_rate = rates.l2_rate * self.shared_rate / rates.shared_rate
        self.now = 0.0
        self.saturated = 0.0  # the cycles for which a shared rate was the limit
        self._progress = 0.0  # the time on the clock that slows with the transfers
        self._of_memory = self._of_l2 = 0.0  # the shares of memory, and of L2, that the transfers ask for in all
        self._slowdown = 1.0
        self._active: list[tuple[float, int, float, float, Transfer, Owner]] = []
        self._serial = count()
        self._l2 = L2(rates.l2_bytes, sample.copies)
        self._bypassing: Counter[object] = Counter()  # the transfers of each tile that are under way past L2

    def next_finish(self) -> float:
        return self.now + (self._active[0][0] - self._progress) * self._slowdown if self._active else inf

    def _pass(self, until: float) -> None:
        if until > self.now:
            self._progress += (until - self.now) / self._slowdown
            self.saturated += (until - self.now) * (self._slowdown > 1)
            self.now = until

    def start(self, time: int, transfer: Transfer, cost: Cost, owner: Owner) -> None:
        self._pass(time)
        cold, behind_l2 = self._past_l2(transfer) if transfer.bypasses else self._through_l2(transfer)
        if chosen := self._options.gm_write_rate if transfer.writes else self._options.gm_read_rate:
            alone = transfer.bytes / max(chosen, _SLOWEST)
        else:
            alone = transfer.bytes * ((1 - cold) / cost.rate + cold / (cost.cold_rate or cost.rate))
            alone += (transfer.rows - 1) * cost.row_cycles
        alone = max(cost.minimum, alone)
        of_memory = behind_l2 / alone / self.shared_rate
        of_l2 = transfer.bytes * self._sample.crowd / alone / self._l2_rate
        self._ask(of_memory, of_l2)
        heappush(self._active, (self._progress + alone, next(self._serial), of_memory, of_l2, transfer, owner))

    def _through_l2(self, transfer: Transfer) -> tuple[float, float]:
        """The share of it that waits for the memory, and the bytes that it costs the memory."""
        missed, evicted = self._l2.touch(transfer)
        missed *= not transfer.writes
        copies = self._sample.copies.get(transfer.tile[0], 1)
        fetched = missed * copies * max(transfer.bytes, (transfer.rows - 1) * self._rates.shortest_cold_row)
        return missed * copies / self._sample.crowd, fetched + evicted * self._rates.write_back

    def _past_l2(self, transfer: Transfer) -> tuple[float, float]:
        size = max(transfer.bytes, transfer.rows * self._rates.shortest_bypass_row) * self._sample.crowd
        self._bypassing[transfer.tile] += 1
        return 1, size * (self._rates.same_address if self._bypassing[transfer.tile] > 1 else 1)

    def _ask(self, of_memory: float, of_l2: float) -> None:
        self._of_memory += of_memory
        self._of_l2 += of_l2
        self._slowdown = max(1.0, self._of_memory, self._of_l2)

    def finish(self) -> Owner:
        """Moves on to the end of the next transfer."""
        self._pass(self.next_finish())
        _, _, of_memory, of_l2, transfer, owner = heappop(self._active)
        self._ask(*((-of_memory, -of_l2) if self._active else (-self._of_memory, -self._of_l2)))
        if transfer.bypasses:
            self._bypassing[transfer.tile] -= 1
        return owner
