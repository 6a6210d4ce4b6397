"""The transfers that are under way through GM, which slow each other once they ask for more than it can give."""

from __future__ import annotations

from collections import OrderedDict
from heapq import heappop, heappush
from itertools import count
from math import inf
from typing import Generic, TypeVar

from cceinterp._machine.options import Options
from cceinterp._timing.model.costs import Cost, GlobalRates
from cceinterp._timing.model.steps import Transfer

Owner = TypeVar("Owner")
_SLOWEST = 1e-9  # bytes per cycle; keeps every time finite


class Traffic(Generic[Owner]):
    """All transfers slow down by one factor, so their order of finishing is kept on a clock that slows with them."""

    def __init__(self, rates: GlobalRates, options: Options) -> None:
        self._rates, self._options = rates, options
        self.shared_rate = max(options.gm_shared_rate or rates.shared_rate, _SLOWEST)
        self.now = 0.0
        self.saturated = 0.0  # the cycles for which the shared rate was the limit
        self._progress = 0.0  # the slowed clock
        self._demand = 0.0
        self._active: list[tuple[float, int, float, Owner]] = []
        self._serial = count()
        self._l2: OrderedDict[object, float] = OrderedDict()
        self._l2_bytes = 0.0

    @property
    def _slowdown(self) -> float:
        return max(1.0, self._demand / self.shared_rate)

    def next_finish(self) -> float:
        return self.now + (self._active[0][0] - self._progress) * self._slowdown if self._active else inf

    def _pass(self, until: float) -> None:
        if until > self.now:
            self._progress += (until - self.now) / self._slowdown
            self.saturated += (until - self.now) * (self._slowdown > 1)
            self.now = until

    def start(self, time: int, transfer: Transfer, cost: Cost, owner: Owner) -> None:
        self._pass(time)
        cached = self._touch(transfer)
        chosen = self._options.gm_write_rate if transfer.writes else self._options.gm_read_rate
        rate = max(chosen or (cost.rate if cached else cost.cold_rate or cost.rate), _SLOWEST)
        alone = max(cost.minimum, transfer.bytes / rate)
        demand = transfer.bytes / alone * (self._rates.shared_rate / self._rates.l2_rate if cached else 1)
        self._demand += demand
        heappush(self._active, (self._progress + alone, next(self._serial), demand, owner))

    def finish(self) -> Owner:
        """Moves on to the end of the next transfer."""
        self._pass(self.next_finish())
        _, _, demand, owner = heappop(self._active)
        self._demand = self._demand - demand if self._active else 0.0
        return owner

    def _touch(self, transfer: Transfer) -> bool:
        """Whether L2 holds the tile from an earlier transfer."""
        if transfer.tile in self._l2:
            self._l2.move_to_end(transfer.tile)
            return True
        self._l2[transfer.tile] = transfer.bytes
        self._l2_bytes += transfer.bytes
        while self._l2_bytes > self._rates.l2_bytes:
            self._l2_bytes -= self._l2.popitem(last=False)[1]
        return False
