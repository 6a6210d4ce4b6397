"""Merges the copies that a line makes one after another, at even steps, into one with several bursts."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator
from itertools import groupby, pairwise

from cceinterp._memory.footprint import strided
from cceinterp._spec.pipes import S
from cceinterp._timing.advice.recording import Playback, RecordedInstruction, Track
from cceinterp._timing.advice.suggestion import Suggestion
from cceinterp._timing.model.prices import BARRIER, WORK
from cceinterp._timing.model.steps import Call

_NAMES = ("copy_gm_to_ubuf", "copy_ubuf_to_gm", "copy_gm_to_cbuf")
_BLOCK, _MOST_BURSTS, _WIDEST_GAP = 32, 4095, 65535 * 32
_LINES = 3


def _plain(played: RecordedInstruction) -> bool:
    name = played.call.name
    simple = len(played.extents) == 2 and all(extent.footprint.dense for extent in played.extents)
    return simple and played.transfer is not None and name.partition("_align_")[0] in _NAMES


def _pitches(copies: list[RecordedInstruction]) -> tuple[int, ...] | None:
    """From one copy to the next, in the source and in the destination, if one instruction can do them all."""
    sizes = {extent.footprint.span for played in copies for extent in played.extents}
    places = [played.extents for played in copies]
    steps = {tuple(b.start - a.start for a, b in zip(*pair, strict=True)) for pair in pairwise(places)}
    memories = {tuple(extent.memory for extent in extents) for extents in places}
    if len(steps) != 1 or len(memories) != 1 or len(copies) > _MOST_BURSTS:
        return None
    pitches, size = steps.pop(), max(sizes)
    in_blocks = "_align_" not in copies[0].call.name
    whole = all(p % _BLOCK == 0 for p, r in zip(pitches, places[0], strict=True) if in_blocks or r.space != "gm")
    alike = len({played.price.bytes for played in copies}) == 1
    return pitches if alike and whole and all(0 <= pitch - size <= _WIDEST_GAP for pitch in pitches) else None


def _runs(track: Track) -> Iterator[list[RecordedInstruction]]:
    """Copies of one line, between which there are only copies that do not meet them, barriers and register settings."""

    def harmless(played: RecordedInstruction) -> bool:
        role = played.price.role
        return _plain(played) or role == BARRIER or (role == WORK and played.pipe == S and not played.extents)

    for inside, group in groupby(track, harmless):
        run = list(group)
        if inside and not any(other.number >= run[0].number for played in run for other in played.earlier):
            by_call = defaultdict(list)
            for played in filter(_plain, run):
                by_call[played.call].append(played)
            yield from (copies for copies in by_call.values() if len(copies) > 1 and _pitches(copies))


def _as_one(copies: list[RecordedInstruction]) -> RecordedInstruction:
    transfers = [played.transfer for played in copies if played.transfer]
    memory, start, footprint = transfers[0].tile
    bursts = strided((len(copies),), (transfers[1].tile[1] - start,), footprint.span)
    size, rows = (bursts.size, 1) if bursts.dense else (sum(each.bytes for each in transfers), len(copies))
    return copies[0]._replace(transfer=transfers[0]._replace(tile=(memory, start, bursts), bytes=size, rows=rows))


def short_copies(recording: Playback) -> Iterator[Suggestion]:
    runs: defaultdict[Call, list[list[RecordedInstruction]]] = defaultdict(list)
    for track in recording.tracks:
        for copies in _runs(track):
            runs[copies[0].call].append(copies)
    calls = sorted(sorted(runs, key=lambda call: -sum(map(len, runs[call])))[:_LINES])
    if not calls:
        return
    merges = [copies for call in calls for copies in runs[call]]
    wholes = {copies[0].number: _as_one(copies) for copies in merges}
    gone = {played.number for copies in merges for played in copies[1:]}
    share = recording.saving_by(lambda track: [wholes.get(p.number, p) for p in track if p.number not in gone])
    lines = [(call.line, [_how(recording, runs[call][0])]) for call in calls]
    yield Suggestion("merge-copies", "merge these short copies", lines, share)


def _how(recording: Playback, copies: list[RecordedInstruction]) -> str:
    size, (source, target) = copies[0].price.bytes, _pitches(copies) or ()
    start = f"in place of {len(copies):,} copies of {size:,} bytes, make one of"
    if source == target == size:
        return f"{start} {size * len(copies):,} bytes"
    count = "blockCount" if recording.in_ascendc(copies[0].call) else "nBurst"
    pitches = f"which start {source:,} bytes apart in the source and {target:,} in the destination"
    return f"{start} {len(copies):,} bursts ({count}), {pitches}"
