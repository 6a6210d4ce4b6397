"""Gives tiles a second buffer, so that one round can fill its own while the last still uses the other.

A tile is a range of an on-chip buffer that one pipe fills again and again and others use. With two buffers, the wait
that guards its reuse takes the flag of the round before. Clocks then check that every access is still ordered.
"""

from __future__ import annotations

from bisect import bisect_right
from collections import Counter, defaultdict
from collections.abc import Collection, Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from cceinterp._diagnostics.finding import listing
from cceinterp._diagnostics.sources import source_line
from cceinterp._spec.pipes import PIPES, S
from cceinterp._timing.advice.clocks import FlagClocks
from cceinterp._timing.advice.hazards import AccessedBytes, Predecessor
from cceinterp._timing.advice.recording import NOTHING, Playback, RecordedInstruction, Track
from cceinterp._timing.advice.suggestion import Suggestion
from cceinterp._timing.model.prices import BARRIER_ALL, WAIT, WORK
from cceinterp._timing.model.steps import Call, Line
from cceinterp._timing.model.usage import Usage, merged

_SPACES = ("ubuf", "cbuf", "ca", "cb", "cc")


@dataclass(eq=False)
class ReusedTile:
    space: str
    start: int
    end: int
    filler: RecordedInstruction | None = None  # the first instruction to write it after another pipe has read it
    uses: set[tuple[Call, int]] = field(default_factory=set)  # each call, and which of its operands this is
    refilled: bool = False
    carries: bool = False  # whether a round reads what an earlier one wrote


class _Tiles:
    def __init__(self, tracks: list[Track]) -> None:
        spans = defaultdict(set)
        for extent in (extent for track in tracks for played in track for extent in played.extents):
            if extent.space in _SPACES:
                spans[extent.space].add((extent.start, extent.end - 1))  # neighbours stay apart
        self._tiles = {
            space: [ReusedTile(space, start, last + 1) for start, last in merged(list(found))]
            for space, found in spans.items()
        }
        self._starts = {space: [tile.start for tile in tiles] for space, tiles in self._tiles.items()}
        self.refills: defaultdict[int, list[ReusedTile]] = defaultdict(list)  # by the instruction that starts a round
        for track in tracks:
            self._find_fillers(track)
        for track in tracks:
            self._follow(track)

    def at(self, extent: AccessedBytes | None) -> ReusedTile | None:
        if extent is None or extent.space not in self._tiles:
            return None
        return self._tiles[extent.space][bisect_right(self._starts[extent.space], extent.start) - 1]

    def _find_fillers(self, track: Track) -> None:
        readers: defaultdict[ReusedTile, set[int]] = defaultdict(set)
        for played in track:
            for extent in played.extents:
                if (tile := self.at(extent)) is None or tile.filler:
                    continue
                if extent.kind == "read":
                    readers[tile].add(played.pipe)
                elif readers[tile] - {played.pipe}:
                    tile.filler = played

    def _follow(self, track: Track) -> None:
        began: dict[ReusedTile, int] = {}
        written: dict[ReusedTile, list[tuple[int, int]]] = {}  # in this round
        consumed: set[ReusedTile] = set()
        for played in track:
            for _, number, met in played.earlier:
                if met and met.kind == "read" and (tile := self.at(met)) and number < began.get(tile, 0):
                    tile.carries |= not any(start <= met.start and met.end <= end for start, end in written[tile])
            touched = [(extent, tile) for extent in played.extents if (tile := self.at(extent))]
            for operand, (extent, tile) in enumerate(touched):
                tile.uses.add((played.call, operand))
                if extent.kind != "read" and tile.filler:
                    if played.pipe == tile.filler.pipe and (tile in consumed or tile not in began):
                        tile.refilled |= tile in began
                        tile.carries |= tile in began and any(r.kind == "read" and t is tile for r, t in touched)
                        began[tile], written[tile] = played.number, []
                        consumed.discard(tile)
                        self.refills[played.number].append(tile)
                    if extent.footprint.dense:
                        written[tile] = merged([*written.get(tile, ()), (extent.start, extent.end)])
                if tile.filler and played.pipe != tile.filler.pipe:
                    consumed.add(tile)

    def single(self) -> list[ReusedTile]:
        """Tiles that the same operands use take turns already."""
        tiles = [tile for found in self._tiles.values() for tile in found]
        alike = defaultdict(list)
        for tile in tiles:
            alike[frozenset(tile.uses)].append(tile)
        return [tile for tile, *others in alike.values() if tile.refilled and not (others or tile.carries)]


class _ReuseWait(NamedTuple):
    """A wait since the last refill on its pipe, which so far has ordered nothing but a reuse."""

    place: int
    source: int  # the pipe


class _Doubling:
    """Rewrites tracks for one choice of tiles."""

    def __init__(self, recording: Playback, tiles: _Tiles, chosen: Collection[ReusedTile]) -> None:
        self._recording, self._tiles, self.chosen = recording, tiles, chosen
        self.waits: dict[tuple[Call, int, int], None] = {}  # that take the flag of the round before, with its pipes
        self.barriers: dict[Call, None] = {}  # the barriers that flags will replace
        self.flags: set[tuple[int, int]] = set()
        self.safe = True

    def __call__(self, track: Track) -> Track:
        changed = self._with_later_guards(self._renamed(track))
        barriers = Counter(played.call for played in track if played.price.role == BARRIER_ALL)
        replaced = {call for call, count in barriers.items() if count > 1 and self._recording.own(call)}
        before = {pair for pair in _unordered(track, replaced) if not pair[2]}
        needs = defaultdict(list)
        for number, other, by_barrier in _unordered(changed, replaced):
            if by_barrier:
                needs[number].append(other)
            elif (number, other, False) not in before:
                self.safe = False
        numbered = {played.number: played for played in track}
        for place, played in enumerate(changed):
            if played.call in replaced and place + 1 < len(track):
                self.barriers[played.call] = None
                changed[place] = played._replace(price=NOTHING)
            elif others := needs.get(played.number):
                self.flags.update((numbered[other].pipe, played.pipe) for other in others)
                changed[place] = played._replace(after=[*played.after, *others])
        return changed

    def _renamed(self, track: Track) -> Track:
        """Each round of a tile follows the last but one, in place of the last."""
        began: dict[ReusedTile, int] = {}
        # For each round of a tile, each pipe's last access.
        rounds: defaultdict[ReusedTile, list[dict[int, int]]] = defaultdict(list)
        changed = []
        for played in track:
            earlier: list[Predecessor] = []
            for tile in self._tiles.refills.get(played.number, ()):
                if tile in self.chosen:
                    began[tile] = played.number if tile in began else 0
                    rounds[tile] = [*rounds[tile][-2:], {}]
                    earlier += (Predecessor(*last) for past in rounds[tile][:-2] for last in past.items())
            for extent in played.extents:
                if (used := self._tiles.at(extent)) and used in began:
                    rounds[used][-1][played.pipe] = played.number
            for other in played.earlier:
                if not (met := self._tiles.at(other.extent)) or other.number >= began.get(met, 0):
                    earlier.append(other)
            earlier = [other for other in earlier if not other.pipe == played.pipe == S]
            changed.append(played._replace(earlier=earlier) if earlier or played.earlier else played)
        return changed

    def _with_later_guards(self, track: Track) -> Track:
        pipes = {played.number: played.pipe for played in track}
        feeds = {(o.pipe, p.pipe) for p in track for o in p.earlier if o.extent and o.extent.kind == "read"}
        guards: defaultdict[int, list[_ReuseWait]] = defaultdict(list)
        taken: dict[object, Collection[int]] = {}  # what each guard waited for in the round before
        for place, played in enumerate(track):
            pipe = played.pipe
            if played.price.role == WAIT and played.after and played.after[0] in pipes:
                if (source := pipes[played.after[0]], pipe) not in feeds and self._changeable(played.call):
                    guards[pipe].append(_ReuseWait(place, source))
            elif played.price.role == WORK and guards[pipe]:
                tiles = [tile for tile in self._tiles.refills.get(played.number, ()) if tile in self.chosen]
                for n, guard in enumerate(guards[pipe] if tiles else ()):
                    wait = track[guard.place]
                    track[guard.place] = wait._replace(after=[*taken.get((tiles[0], n), ())])
                    taken[tiles[0], n] = wait.after
                    self.waits[wait.call, guard.source, pipe] = None
                needed = {other.pipe for other in played.earlier}
                guards[pipe] = [guard for guard in guards[pipe] if not tiles and guard.source not in needed]
        return track

    def _changeable(self, call: Call) -> bool:
        return (call.name == "wait_flag" and self._recording.own(call)) or _allocates(call)


def _allocates(call: Call) -> bool:
    return "AllocTensor" in source_line(*call.line)


def _unordered(track: Track, replaced: set[Call]) -> Iterator[tuple[int, int, bool]]:
    """The later and the earlier number of what no flag orders, and whether one of the replaced barriers does."""
    clocks = FlagClocks()
    for played in track:
        if played.price.role == BARRIER_ALL and played.call not in replaced:
            clocks.drain(played.number)
            continue
        for other in clocks.run(played.number, played.pipe, played.price.role, played.after, played.earlier, True):
            yield played.number, other.number, other.number < clocks.barrier


def _queue_buffers(recording: Playback, call: Call) -> list[tuple[int, int, Line]]:
    """The bytes that each InitBuffer of a C++ kernel sets aside, and its line."""
    queues = getattr(recording.stacks[call], "queues", None)
    buffers = queues.buffers.values() if queues else ()
    return [(each.start, each.end, Line(each.made[0].file, each.made[0].line)) for each in buffers if each.made]


def _fits(recording: Playback, usage: Usage, tiles: list[ReusedTile]) -> bool:
    """They lie in one buffer. What a queue sets aside counts, used or not."""
    buffer = recording.launch.target.buffers[tiles[0].space]
    assert tiles[0].filler
    declared = [span[:2] for span in _queue_buffers(recording, tiles[0].filler.call)] if buffer.name == "ubuf" else []
    added = [(tile.start, tile.end) for tile in tiles]
    added += [(start, end) for start, end in declared if any(start <= tile.start < end for tile in tiles)]
    spans = *merged([*usage.taken[buffer], *declared]), *merged(added)
    return sum(end - start for start, end in spans) <= buffer.usable


def double_buffers(recording: Playback, usage: Usage) -> Iterator[Suggestion]:
    """For all tiles at once; where that does not fit or is not safe, for those that each pipe fills in a buffer."""
    tiles = _Tiles(recording.tracks)
    by_space, by_filler = defaultdict(list), defaultdict(list)
    for tile in tiles.single():
        assert tile.filler
        by_space[tile.space].append(tile)
        by_filler[tile.space, tile.filler.pipe].append(tile)
    together = [tile for group in by_space.values() if _fits(recording, usage, group) for tile in group]
    found = list(_tried(recording, tiles, together))
    for group in () if found else by_filler.values():
        if group != together and _fits(recording, usage, group):
            found += _tried(recording, tiles, group)
    yield from sorted(found, key=lambda suggestion: suggestion.share or 0)[-1:]


def _tried(recording: Playback, tiles: _Tiles, chosen: list[ReusedTile]) -> Iterator[Suggestion]:
    if not chosen:
        return
    doubling = _Doubling(recording, tiles, chosen)
    blocks = [[doubling(track) for track in block] for block in recording.blocks]
    if doubling.safe and (doubling.waits or doubling.barriers):
        what = "this tile" if len(chosen) == 1 else f"these {len(chosen)} tiles"
        lines = list(_steps(recording, doubling).items())
        yield Suggestion("double-buffer", f"double-buffer {what}", lines, recording.saving(blocks))


def _steps(recording: Playback, doubling: _Doubling) -> dict[Line, list[str]]:
    steps: defaultdict[Line, list[str]] = defaultdict(list)
    queued = any(_allocates(call) for call, _, _ in doubling.waits)
    for tile in doubling.chosen:
        assert tile.filler
        label, call = recording.launch.target.buffers[tile.space].label, tile.filler.call
        where = f"{tile.end - tile.start:,} bytes at {label} {tile.start:#x}"
        buffers = _queue_buffers(recording, call) if queued and tile.space == "ubuf" else ()
        if made := next((line for start, end, line in buffers if start <= tile.start < end), None):
            steps[made] = ["give it a second buffer"]
        else:
            steps[call.line].append(f"fills {where}: use a second buffer in every other round")
    for call, source, waiter in doubling.waits:
        in_queue = "waits for the only buffer of its queue: let InitBuffer give that 2"
        by_hand = f"give each buffer its own flag from {PIPES[source]} to {PIPES[waiter]}, and set both before the loop"
        steps[call.line].append(in_queue if _allocates(call) else by_hand)
    flags = [f"{PIPES[source]} to {PIPES[waiter]}" for source, waiter in sorted(doubling.flags)]
    for n, call in enumerate(doubling.barriers):
        if flags and not n:
            steps[call.line].append(f"replace it; in place of the barriers, order each buffer from {listing(flags)}")
        else:
            steps[call.line].append("replace it likewise" if flags else "delete it")
    return steps
