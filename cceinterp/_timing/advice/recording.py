"""A launch's instructions, kept so that they can be changed and placed in time again."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from copy import copy
from functools import cached_property
from typing import NamedTuple

from cceinterp._checks.repairs.placement import through_ascendc
from cceinterp._diagnostics.sites import LibraryCall
from cceinterp._diagnostics.sources import Stack
from cceinterp._machine.state import Core, Instruction, Launch
from cceinterp._timing.advice.hazards import AccessedBytes, Predecessor
from cceinterp._timing.model.costs import ONE_CYCLE, Chip
from cceinterp._timing.model.prices import WORK, Price, Transfer
from cceinterp._timing.model.steps import Call, TimedStep
from cceinterp._timing.model.timeline import CoreRecord, Timeline

BUDGET = 40_000  # instructions: of a longer launch, the first blocks and the start of each are kept
_LEAST_OF_A_CORE = 800
_BARE_WRAPPERS = ("PipeBarrier", "SetFlag", "WaitFlag")
NOTHING = Price(WORK, ONE_CYCLE)


class RecordedInstruction(NamedTuple):
    """An instruction that has run. The records sort into issue order."""

    number: int
    call: Call
    pipe: int
    price: Price
    transfer: Transfer | None
    after: Sequence[int]  # the numbers of those that it waits for
    extents: Sequence[AccessedBytes]
    earlier: Sequence[Predecessor]


Track = list[RecordedInstruction]  # of one core in one block
Block = list[Track]


class Playback:
    def __init__(self, launch: Launch, chip: Chip) -> None:
        self.launch, self.chip = launch, chip
        self.stacks: dict[Call, Stack] = {}  # the first stack seen for each call
        self.whole = True  # whether every instruction is kept
        self.shares_gm = False  # whether a core comes back to bytes of GM that it writes, anywhere in the launch
        self._left_out: set[Call] = set()  # the calls with accesses that ran where they were not kept
        self._tracks: dict[Core, Track] = {}
        self._blocks: list[Block] = []
        self._room: dict[Core, int] = {}
        self._last: dict[Core, int] = {}  # the number of the last instruction to keep
        cores = min(launch.blocks, launch.capacity) * len(launch.block_cores)
        self._quota, self._kept = max(BUDGET // cores, _LEAST_OF_A_CORE), 0

    def issued(self, instruction: Instruction, step: TimedStep) -> None:
        core = instruction.core
        self.stacks.setdefault(step.call, instruction.stack)
        if core not in self._room:
            self._begin(core.peers)
        if self._room[core]:
            self._room[core] -= 1
            self._last[core] = step.number
            self._kept += 1
        else:
            self.whole = False

    def _begin(self, peers: Sequence[Core]) -> None:
        """Blocks are kept in whole rounds of the cores."""
        kept = self._kept < BUDGET // 2 or len(self._blocks) % self.launch.capacity
        self._room.update(dict.fromkeys(peers, self._quota if kept else 0))
        if kept:
            self._blocks.append([self._tracks.setdefault(peer, []) for peer in peers])

    def executed(
        self, instruction: Instruction, price: Price, extents: list[AccessedBytes], earlier: list[Predecessor]
    ) -> None:
        step = instruction.step
        self.shares_gm = self.shares_gm or any(other.extent and other.extent.space == "gm" for other in earlier)
        if step.number <= self._last.get(instruction.core, 0):
            after = [other.number for other in instruction.after]
            played = RecordedInstruction(
                step.number, step.call, step.pipe, price, step.transfer, after, extents, earlier
            )
            self._tracks[instruction.core].append(played)
        elif extents:
            self._left_out.add(step.call)

    def core_finished(self, core: Core) -> None:
        if all(peer.done for peer in core.peers):
            for table in (self._tracks, self._room, self._last):
                for peer in core.peers:
                    table.pop(peer, None)

    @cached_property
    def blocks(self) -> list[Block]:
        return [[sorted(track) for track in block] for block in self._blocks]

    @property
    def tracks(self) -> list[Track]:
        return [track for block in self.blocks for track in block]

    @property
    def typical(self) -> bool:
        """Whether the rest of the launch reaches memory only by lines that the kept part has too."""
        return not self._left_out or self._left_out <= {played.call for track in self.tracks for played in track}

    def own(self, call: Call) -> bool:
        """Whether the user's line asks for this very instruction, so that they can change it."""
        stack = self.stacks[call]
        in_library = stack and isinstance(stack[0], LibraryCall) and not stack[0].c_api
        return call.direct and not (in_library and stack[0].call not in _BARE_WRAPPERS)

    def in_ascendc(self, call: Call) -> bool:
        return through_ascendc(self.stacks[call])

    @cached_property
    def _time(self) -> int:
        return self._place(self.blocks)

    def saving(self, blocks: Sequence[Block]) -> float:
        """The share of the time that is saved if these run instead."""
        return 1 - self._place(blocks) / self._time if self._time else 0

    def saving_by(self, change: Callable[[Track], Track]) -> float:
        return self.saving([[change(track) for track in block] for block in self.blocks])

    def saving_with(self, change: Callable[[RecordedInstruction], RecordedInstruction], *calls: Call) -> float:
        return self.saving_by(lambda track: [change(played) if played.call in calls else played for played in track])

    def saving_without(self, calls: Iterable[Call]) -> float:
        gone = set(calls)
        return self.saving_by(lambda track: [played for played in track if played.call not in gone])

    def _place(self, blocks: Sequence[Block]) -> int:
        """An instruction may stand in several blocks. It waits for the one in its own block, if there is one."""
        launch = copy(self.launch)
        launch.chosen = range(len(blocks))
        timeline = Timeline(launch, self.chip, [])
        made = [{p.number: TimedStep(p.call, p.pipe, p.number) for track in block for p in track} for block in blocks]
        everywhere = {number: step for steps in made for number, step in steps.items()}
        signals = len(blocks) == len(self._blocks)  # else the work is dealt out anew, and no block waits for another
        for n, (block, steps) in enumerate(zip(blocks, made, strict=True)):
            known = everywhere if signals else steps
            records = [CoreRecord(n, kind, place) for place, kind in enumerate(launch.block_cores)]
            for record, track in zip(records, block, strict=True):
                for played in track:
                    record.steps.append(step := steps[played.number])
                    step.price, step.transfer = played.price, played.transfer
                    step.after = [known[number] for number in played.after if number in known]
            timeline.add_block(records)
        timeline.close()
        return timeline.end.time
