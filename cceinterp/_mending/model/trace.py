"""What a launch issued, reduced to what decides ordering. A set of memory instructions is an int's bits."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from cceinterp._checks.repairs.spelling import INTRA_BLOCK, Sync
from cceinterp._diagnostics.sites import SourceLocation

_SECOND_CORE = 16  # in the intra-block mode, the cube's ids for vector core 1 start here
Lines = frozenset[tuple[str, int]]  # the source lines of the two sides of a race


class CallChain(NamedTuple):
    """Where the user's source asks for an instruction."""

    stack: tuple[SourceLocation, ...]  # innermost first
    ascendc: bool
    direct: bool  # whether no library stands between the two


@dataclass(slots=True, eq=False)
class TraceStep:
    """An instruction. Beside those of a Sync, its verb may be "work", or "other" for what only `after` tells."""

    origin: CallChain
    sync: Sync
    name: str
    automatic: bool
    bit: int = 0
    earlier: int = 0  # the work that its core has issued before and that must finish first
    remote: int = 0  # the work of other cores that it must not overlap
    feeding: int = 0  # those among them that write what this one reads
    atomic: bool = False  # whether it is an atomic update
    after: Sequence[int] = ()  # the work that released it, through a unit flag or a poll
    releases: bool = False  # whether it is in another's `after`


class CoreTrace(NamedTuple):
    kind: str
    block: int
    subblock: int
    steps: list[TraceStep]
    has_ffts_base: bool


class SignalGroup(NamedTuple):
    """Once each of the senders has signalled, each receiver's counter gets a count. Cores are given by index."""

    senders: tuple[int, ...]
    receivers: tuple[int, ...]
    counter: tuple[int, int]  # 0 or INTRA_BLOCK, and an id


class Trace(NamedTuple):
    """Cores that depend on no others: one block, or a whole launch."""

    target: str
    mix: bool
    cores: list[CoreTrace]
    ended: bool  # whether its launch ran to the end
    racing: frozenset[Lines]  # the races that the checker found in its launch, but for those of the data cache

    def link(self, sender: int, mode: int, flag: int) -> SignalGroup:
        own, cores = self.cores[sender], [*enumerate(self.cores)]
        block = [(n, core) for n, core in cores if core.block == own.block]
        across = tuple(n for n, core in block if core.kind != own.kind)
        if mode == INTRA_BLOCK and own.kind == "cube":
            side, flag = divmod(flag, _SECOND_CORE)
            return SignalGroup((sender,), across[side : side + 1], (mode, flag))
        if mode == INTRA_BLOCK:
            return SignalGroup((sender,), across, (mode, flag + _SECOND_CORE * own.subblock))
        pair = block if self.mix else [(n, core) for n, core in cores if core.block // 2 == own.block // 2]
        senders = tuple(n for n, core in (pair if mode else cores) if core.kind == own.kind)
        return SignalGroup(senders, across if mode == 2 else senders, (0, flag))
