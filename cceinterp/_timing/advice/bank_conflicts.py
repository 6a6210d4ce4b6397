"""Finds the address, or the stride, that ends a bank conflict."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from cceinterp._diagnostics.finding import listing, plural
from cceinterp._memory.region import Region
from cceinterp._timing.advice.recording import Playback, RecordedInstruction
from cceinterp._timing.advice.suggestion import Suggestion
from cceinterp._timing.model.banks import Stream, repeat_cycles
from cceinterp._timing.model.costs import Banks
from cceinterp._timing.model.prices import BankConflict, Price, held
from cceinterp._timing.model.usage import Usage, merged

_GAPS_TRIED = 4  # the highest ones, which are the likeliest to be spare
_LINES, _ADDRESS_SETS = 5, 4


class Move(NamedTuple):
    """Of all operands that lie in one span of UB: those that share bytes can only move together."""

    start: int
    end: int
    distance: int

    def takes(self, stream: Stream) -> bool:
        return self.start <= stream.region.start < self.end

    def holds(self, start: int, end: int) -> bool:
        return self.start <= start and end <= self.end

    @property
    def target(self) -> tuple[int, int]:
        return self.start + self.distance, self.end + self.distance


class _Trial:
    """Tries changes on one instruction."""

    def __init__(self, price: Price, conflict: BankConflict, banks: Banks) -> None:
        self._cost, self._conflict, self._banks = price.cost, conflict, banks
        self.streams = conflict.streams
        touching = merged([(stream.region.start, stream.region.end - 1) for stream in self.streams])
        self.spans = [(start, last + 1) for start, last in reversed(touching)]

    def cured(self, streams: Sequence[Stream], *moves: Move) -> bool:
        row = self._banks.row
        moved = [stream.moved(sum(move.distance for move in moves if move.takes(stream)) // row) for stream in streams]
        cycles = repeat_cycles(moved, self._conflict.repeats, self._cost.slope, self._banks)
        return held(self._cost, cycles) == self._conflict.ideal

    def addresses(self, *moves: Move) -> str:
        moved = ((stream.region, move.distance) for stream in self.streams for move in moves if move.takes(stream))
        return listing(dict.fromkeys(f"{region.place.name} to {region.origin + by:#x}" for region, by in moved))


class BankAdviser:
    """The bytes that it offers are ones that the launch leaves unused, and it offers them for one operand only."""

    def __init__(self, banks: Banks, size: int, taken: Sequence[tuple[int, int]]) -> None:
        self._banks, self._size, self._taken = banks, size, list(taken)
        self._advised: dict[Move, None] = {}

    def advice(self, price: Price) -> str | None:
        """None if it finds no change that ends the whole conflict."""
        assert price.conflict is not None
        trial = _Trial(price, price.conflict, self._banks)
        for stream in trial.streams:
            if not trial.cured([stream]):
                return self._stride(trial, stream)
        where = listing(dict.fromkeys(f"{s.region.place.name} at {s.region.origin:#x}" for s in trial.streams))
        cure = self._relocate(trial) or self._shift(trial)
        return cure and f"{where} meet in the same banks: {cure}"

    def _stride(self, trial: _Trial, stream: Stream) -> str | None:
        """For an operand whose own blocks collide, which no address mends."""
        region, row = stream.region, self._banks.row
        if region.index is not None or len(region.shape) != 3:
            return None
        strides = region.strides[0], region.strides[1] + row, region.strides[2]
        place = replace(region.place, buffer=None)  # unbounded, as the user is to lay it out anew
        wider = Region(place, region.dtype, region.shape, strides, region.origin, None, region.mask, "")
        if not trial.cured([Stream.of(wider, stream.writes, self._banks)]):
            return None
        stride = region.strides[1] // row
        return (
            f"the blocks of {region.place.name}, at a block stride of {stride}, fall into the same banks: "
            f"pad its layout to a block stride of {stride + 1}"
        )

    def _relocate(self, trial: _Trial) -> str | None:
        """One move; or else one that parts the sources, and another for the rest."""
        moves = self._find(trial, trial.streams, ())
        if not moves and (first := self._find(trial, [stream for stream in trial.streams if not stream.writes], ())):
            moves = self._find(trial, trial.streams, first)
        if not moves:
            return None
        self._advised.update(dict.fromkeys(moves))
        self._taken = merged([*self._taken, *(move.target for move in moves)])
        return f"move {trial.addresses(*moves)}, which {'is' if len(moves) == 1 else 'are'} free"

    def _find(self, trial: _Trial, streams: Sequence[Stream], made: tuple[Move, ...]) -> tuple[Move, ...]:
        """`made` and one more move, which together cure `streams`; or nothing."""
        taken = merged([*self._taken, *(move.target for move in made)])
        advised = {span: [move for move in self._advised if move.holds(*span)] for span in trial.spans}
        for span in sorted(trial.spans, key=lambda span: not advised[span]):
            if not any(move.holds(*span) for move in made):
                for move in advised[span] or self._into_gaps(*span, taken):
                    if trial.cured(streams, *made, move):
                        return *made, move
        return ()

    def _into_gaps(self, start: int, end: int, taken: Sequence[tuple[int, int]]) -> Iterator[Move]:
        """To each bank group, at the start of each gap and of each bank in it."""
        bank = self._banks.bank_bytes
        edges = [0, *(edge for span in taken for edge in span), self._size]
        gaps = [(low, high) for low, high in zip(edges[::2], edges[1::2], strict=True) if high - low >= end - start]
        for low, high in gaps[-_GAPS_TRIED:]:
            for base in (low, *range(low // bank * bank + bank, high, bank)):
                yield from (Move(start, end, by) for by in self._distances(base - start) if end + by <= high)

    def _distances(self, least: int) -> list[int]:
        """One to each group. Half a turn of the groups comes first, since it is the usual cure."""
        row, groups = self._banks.row, self._banks.groups
        first = -(-least // row)
        return [row * n for n in sorted(range(first, first + groups), key=lambda n: n % groups != groups // 2)]

    def _shift(self, trial: _Trial) -> str | None:
        """Where UB has no gap that is large enough."""
        for start, end in trial.spans:
            for move in (Move(start, end, by) for by in self._distances(self._banks.row) if end + by <= self._size):
                if trial.cured(trial.streams, move):
                    return f"move {trial.addresses(move)}, and make room for those {move.distance} bytes behind it"
        return None


def bank_conflicts(recording: Playback, usage: Usage) -> Iterator[Suggestion]:
    """One for each of the lines that lose most. Without a cure it is only a note."""
    ub = recording.launch.target.buffers["ubuf"]
    adviser = BankAdviser(recording.chip.banks, ub.bytes, usage.taken.get(ub, []))
    for call, lost in usage.lost.most_common(_LINES):
        prices = sorted(usage.conflicts[call], key=lambda price: -price.cycles)  # a tail goes where its tile does
        cures = list(dict.fromkeys(filter(None, map(adviser.advice, prices[:_ADDRESS_SETS]))))
        if cures and len(prices) > _ADDRESS_SETS:
            cures.append("this line has conflicts at further addresses")
        title = f"bank conflicts cost {call.name} an estimated {plural(lost, 'cycle')} over all cores"
        share = recording.saving_with(_without_conflict, call) if cures else None
        yield Suggestion("bank-conflict", title, [(call.line, cures)], share)


def _without_conflict(played: RecordedInstruction) -> RecordedInstruction:
    price = played.price
    return played._replace(price=replace(price, cycles=price.conflict.ideal)) if price.conflict else played
