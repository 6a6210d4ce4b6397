"""Deals the work of each block out to the cores that have none.

A block is cut after its stores to GM. Each part also repeats whatever earlier work made the data that it reads on chip.
There is no advice if two parts would meet in GM, if a round builds on the last, or if the cores signal to each other.
"""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterator
from itertools import pairwise

from cceinterp._checks.races.history import History
from cceinterp._diagnostics.finding import plural
from cceinterp._spec.pipes import S, V
from cceinterp._timing.advice.hazards import PAGE_SHIFT
from cceinterp._timing.advice.recording import Playback, RecordedInstruction, Track
from cceinterp._timing.advice.suggestion import Suggestion
from cceinterp._timing.model.prices import SIGNAL
from cceinterp._timing.model.steps import Line


def _stores(played: RecordedInstruction) -> bool:
    return played.transfer is not None and played.transfer.writes


def _cut(track: Track, most: int) -> list[Track]:
    """Into rounds that end where the line of the last store has run, and these into at most so many parts."""
    last = next((played.call for played in reversed(track) if _stores(played)), None)
    calls = [(place, played.call) for place, played in enumerate(track) if played.extents]
    ends = [place + 1 for (place, call), (_, then) in pairwise(calls) if call == last and then != last]
    ends = [0, *ends, len(track)]
    count = min(most, rounds := len(ends) - 1)
    return [track[ends[n * rounds // count] : ends[(n + 1) * rounds // count]] for n in range(count)]


def _with_its_sources(part: Track, numbered: dict[int, RecordedInstruction]) -> Track:
    """Those come first, and each waits for its own."""
    repeated: dict[int, RecordedInstruction] = {}
    pending = list(part)
    while pending:
        for _, number, extent in pending.pop().earlier:
            if extent and extent.kind == "read" and number < part[0].number and number not in repeated:
                pending.append(repeated.setdefault(number, numbered[number]))

    def waiting(played: RecordedInstruction) -> RecordedInstruction:
        sources = [other.number for other in played.earlier if other.number in repeated]
        return played._replace(after=[*played.after, *sources]) if sources else played

    return [waiting(played) for played in (*sorted(repeated.values()), *part)]


def _meet_in_gm(parts: list[Track]) -> bool:
    histories: defaultdict[object, History] = defaultdict(lambda: History(PAGE_SHIFT))
    owners: defaultdict[object, set[int]] = defaultdict(set)
    for n, part in enumerate(parts):
        for extent in (extent for played in part for extent in played.extents if extent.space == "gm"):
            cell = histories[extent.memory].cell(extent.start, extent.footprint, extent.kind)
            if any(owners[rival] - {n} for rival in cell.rivals):
                return True
            owners[cell].add(n)
    return False


def idle_cores(recording: Playback) -> Iterator[Suggestion]:
    launch, tracks = recording.launch, recording.tracks
    most = launch.capacity // launch.blocks
    if most < 2 or len(tracks) != launch.blocks or len(launch.block_cores) > 1:
        return
    everything = [played for track in tracks for played in track]
    if any(played.price.role == SIGNAL for played in everything) or (recording.shares_gm and not recording.whole):
        return
    parts: list[Track] = []
    reads_values = False  # on the scalar unit, after the first part
    repeated: dict[Line, None] = {}
    for track in filter(None, tracks):
        numbered, own = {played.number: played for played in track}, []
        for part in _cut(track, most):
            own.append(whole := _with_its_sources(part, numbered))
            sources = whole[: -len(part)]
            if not {p.call for p in sources if p.pipe in (S, V)}.isdisjoint(played.call for played in part):
                return
            repeated.update(dict.fromkeys(played.call.line for played in sources))
        if _meet_in_gm(own):
            return
        parts += own
        scalar = (played for part in own[1:] for played in part if played.pipe == S)
        reads_values |= any(extent.kind == "read" for played in scalar for extent in played.extents)
    if len(parts) <= launch.blocks:
        return
    store = Counter(played.call for played in everything if _stores(played)).most_common(1)[0][0]
    blocks = f"{len(parts)} blocks" + ("" if recording.whole or len(parts) == most * launch.blocks else " or more")
    index = "GetBlockIdx()" if recording.in_ascendc(store) else "get_block_idx()"
    steps = [f"launch {blocks}, and let {index} choose each one's share of the rounds that end here"]
    if reads_values:
        steps.append("this holds only if no variable carries a value that it has read from one round to the next")
    title = f"use the idle cores: the launch has {plural(launch.blocks, 'block')} for {launch.capacity} cores"
    if repeated:
        places = (str(line.number if line.file == store.line.file else line) for line in sorted(repeated))
        steps.append(f"each block then also needs what its rounds read from earlier ones: line {', '.join(places)}")
    yield Suggestion("use-cores", title, [(store.line, steps)], recording.saving([[part] for part in parts]))
