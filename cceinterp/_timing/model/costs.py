"""The cost data of a target, as isa/ gives it."""

from __future__ import annotations

from dataclasses import dataclass, field
from fnmatch import fnmatchcase
from functools import cache

from cceinterp._spec.loader import read_toml

TIMED_TARGET = "dav-c220"


@dataclass(frozen=True)
class Cost:
    """One `[[timing.cost]]` of timing.toml, which explains the fields."""

    names: list[str]
    source: str
    when: str = ""
    unit: str = ""
    fixed: float = 0
    slope: float = 0
    minimum: int = 1
    latency: int = 0
    rate: float = 0
    cold_rate: float = 0
    row_cycles: float = 0
    strided_rates: dict[str, float] = field(default_factory=dict)
    depth: int = 0
    hf32_depth: int = 0
    banks: bool = True


@dataclass(frozen=True)
class Banks:
    row: int
    groups: int
    bank_bytes: int
    read_write_stall: float


@dataclass(frozen=True)
class GlobalRates:
    shared_rate: float
    l2_rate: float
    l2_bytes: int
    line: int
    shortest_row: int
    shortest_cold_row: int
    shortest_bypass_row: int
    write_back: float
    same_address: float


ONE_CYCLE = Cost([], "what the scalar unit needs to issue anything")


class Chip:
    def __init__(self, target: str) -> None:
        data = read_toml(target, "timing.toml")["timing"]
        self.megahertz: int = data["megahertz"]
        self.queue_depth: int = data["queue_depth"]
        self._launch: dict[str, float] = data["launch"]
        self.banks, self.gm = Banks(**data["banks"]), GlobalRates(**data["gm"])
        self.costs = [Cost(**entry) for entry in data["cost"]]
        self._matches: dict[str, list[Cost]] = {}

    def microseconds(self, cycles: int, cores: int) -> float:
        """Of the whole task, as a profiler gives it: with the time to start and to end so many cores."""
        return cycles / self.megahertz + self._launch["fixed"] + self._launch["per_core"] * cores

    def cost(self, name: str, dtype: str = "") -> Cost:
        if name not in self._matches:
            self._matches[name] = [cost for cost in self.costs if any(fnmatchcase(name, p) for p in cost.names)]
        return next((cost for cost in self._matches[name] if cost.when in ("", dtype)), ONE_CYCLE)


@cache
def chip_of(target: str) -> Chip | None:
    """None for a target of which no timings are published."""
    return Chip(target) if target == TIMED_TARGET else None
